"""A new bandit's arms, started from a file or a DataFrame of earlier counts."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ogi.common.errors import OgiError
from ogi.common.words import listed
from ogi.core.families.family import Family
from ogi.core.posteriors import Totals
from ogi.counts.prior_file import PriorFile, posteriors_of, read_prior_counts, warn_of
from ogi.counts.sheet import name_key
from ogi.inference.counts import Counts
from ogi.live.state import ArmState, SpreadState


def arms_from_file(
    arms: list[ArmState], source: Any, family: Family, *, counts_are_data: bool, are_numbered: bool
) -> list[ArmState]:
    """Give each arm the posterior of its row as a prior, or else the row's counts as its own."""
    file = read_prior_counts(source, family, Path(), ("prior",))
    rows = _rows_of(file, [arm.name for arm in arms], are_numbered)
    started = [
        arm.model_copy(update={"prior": dict(file.base or family.distribution())}) for arm in arms
    ]
    matched = [started[place] for place in rows]
    counts = _of_rows(file.counts, list(rows.values()))
    if counts_are_data and counts.posteriors is None:
        for row, arm in enumerate(matched):
            _add_counts(arm, counts, row)
        return started
    noise_sds = [arm.noise_sd for arm in matched]
    posteriors = posteriors_of(file._replace(counts=counts), noise_sds, ("prior",))
    for arm, posterior in zip(matched, posteriors, strict=True):
        arm.prior = dict(posterior)
        arm.has_own_prior = True
    return started


def _rows_of(file: PriorFile, names: list[str | int], are_numbered: bool) -> dict[int, int]:
    """Return the file's row for each place among the arms that has one."""
    row_named = {name_key(name): row for row, name in enumerate(file.counts.names)}
    keys = list(map(name_key, names))
    rows = {place: row_named[key] for place, key in enumerate(keys) if key in row_named}
    if len(set(rows.values())) < len(rows):
        raise OgiError(
            f"a row of {file.name} fits two arms, whose names differ only in letter case"
        )
    # The arms 0, 1, 2 of Bandit(3) are not the arms 1 and 2 of a file that counts from 1.
    if are_numbered and len(rows) < len(names) == len(row_named):
        return {place: place for place in range(len(names))}
    if not rows:
        raise OgiError(
            f"{file.name} names none of the bandit's arms; it has {listed(file.counts.names)}"
        )
    used = set(rows.values())
    unused = [repr(name) for row, name in enumerate(file.counts.names) if row not in used]
    lacking = [repr(name) for place, name in enumerate(names) if place not in rows]
    if unused and lacking:
        warn_of(
            file,
            f"it has no row for {listed(lacking)}, and the bandit has no arm {listed(unused)}; "
            "check their spelling",
        )
    return rows


def _of_rows(counts: Counts, rows: list[int]) -> Counts:
    posteriors = counts.posteriors
    return replace(
        counts,
        names=[counts.names[row] for row in rows],
        totals=Totals(counts.totals.pulls[rows], counts.totals.reward[rows]),
        posteriors=posteriors and posteriors._make(np.array(posteriors)[:, rows]),
        sds=None if counts.sds is None else counts.sds[rows],
    )


def _add_counts(arm: ArmState, counts: Counts, row: int) -> None:
    arm.pulls = float(counts.totals.pulls[row])
    arm.reward = float(counts.totals.reward[row])
    if counts.family.has_noise_sd and arm.pulls:
        sd = 0.0 if counts.sds is None else float(counts.sds[row])
        degrees_of_freedom = max(arm.pulls - 1.0, 0.0) if sd else 0.0
        arm.spread = SpreadState(
            origin=arm.reward / arm.pulls,
            pulls=arm.pulls,
            total=0.0,
            squares=degrees_of_freedom * sd**2,
            degrees_of_freedom=degrees_of_freedom,
            reports=degrees_of_freedom + 1.0,
        )
