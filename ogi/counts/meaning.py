"""Refuse rows that fit a layout, but that seem to mean something else.

Naming the column in doubt settles each of these, since a column that the user names is trusted.
"""

from collections.abc import Mapping

import numpy as np

from ogi.common.errors import OgiError
from ogi.common.words import option
from ogi.counts.columns import RESHAPING
from ogi.counts.rows import Rows, combined, sum_by
from ogi.counts.sheet import folded, words_of

_PLAIN_COUNTS = {"n", "count", "observations", "samples", "sample size"}
_MOST_REPEATED_SHARE = 0.1
_FEW_PULLS = 10  # Rows this small may be equal by chance.
_MANY_OUTCOMES = 1000  # Fewer may split into equal halves by chance.


def check_meaning(rows: Rows, named: Mapping[str, str]) -> None:
    outcome = rows.roles.layout.roles[0]
    if "arm" not in named:
        _check_arms_are_no_ids(rows)
    if outcome not in named and _counts_each_outcome(rows):
        raise OgiError(
            f"'{rows.column(outcome).heading}' may not be what ogi took it for. Name the counts "
            f"with {option('successes_column')} and {option('trials_column')}. "
            f"If each outcome has its own row, see {RESHAPING}"
        )
    if "mean" in rows.values and "n" not in named:
        mean = rows.column("mean").heading
        count = rows.column("n").heading
        if {"order", "aov"} & set(words_of(mean)) and folded(count) not in _PLAIN_COUNTS:
            raise OgiError(
                f"'{mean}' is a mean for each order, but '{count}' does not count orders; "
                f"name their column with {option('n_column')}, or give the total revenue instead"
            )


def _check_arms_are_no_ids(rows: Rows) -> None:
    arm = rows.column("arm")
    may_be_ids = rows.roles.layout.is_raw or folded(arm.heading) == "id"
    if may_be_ids and len(arm.cells.unique()) == len(rows):
        for column in rows.roles.unused(rows.sheet):
            if 1 < len(column.cells.unique()) < len(rows):
                raise OgiError(
                    f"'{arm.heading}' differs in every row, while other columns group the rows; "
                    f"name the arms' column with {option('arm_column')}"
                )


def _counts_each_outcome(rows: Rows) -> bool:
    if rows.roles.layout.is_raw:
        return any(folded(one.heading) in ("sum", "count") for one in rows.roles.unused(rows.sheet))
    if "successes" not in rows.values or not np.isin(rows.values["successes"], (0, 1)).all():
        return False
    cells = rows.groups("arm", "period")
    has_both = (np.bincount(cells) == 2) & (np.bincount(cells, rows.totals.reward) == 1)
    return bool(has_both.all() and rows.totals.pulls.max() >= _FEW_PULLS)


def check_no_arm_is_a_total(rows: Rows) -> None:
    """A control may have half of the traffic, but hardly by chance half of the outcomes too."""
    arms = rows.column("arm").codes()
    pulls, reward = sum_by(arms, rows.totals)
    is_sum = (2.0 * pulls == pulls.sum()) & np.isclose(reward.sum(), 2.0 * reward, 5e-4, 0)
    if len(pulls) < 3 or not pulls.all() or not (is_sum & (reward != 0.0)).any():
        return
    is_designed = np.ptp(pulls[~is_sum]) == 0 and abs(reward.sum()) < 2 * _MANY_OUTCOMES
    if not (is_designed and rows.roles.family.whole_rewards):
        name = rows.column("arm").at((arms == is_sum.argmax()).argmax())
        raise OgiError(
            f"{name!r} equals the sum of the other arms; if it is a total, use "
            f"{option('skip', name)}, and if not, name the arms' column with {option('arm_column')}"
        )


def check_no_rows_repeat(rows: Rows) -> None:
    """Refuse dated counts that were pasted in twice."""
    if "period" not in rows.roles.positions or not np.median(rows.totals.pulls) >= _FEW_PULLS:
        return
    kinds = combined(rows.arms, *(one.codes() for one in rows.sheet.columns if one.heading))
    is_repeat = np.ones(len(rows), bool)
    is_repeat[np.unique(kinds, return_index=True)[1]] = False
    outcome = rows.column(rows.roles.layout.roles[0])
    others = (one.codes() for one in rows.sheet.columns if one.heading and one is not outcome)
    if combined(rows.arms, *others).max() < kinds.max():
        # Some rows differ in their outcomes alone, so others may be equal by chance.
        periods = rows.groups("period")
        has_single_row = np.bincount(periods, np.bincount(kinds)[kinds] == 1) > 0
        is_repeat &= ~has_single_row[periods]
    if rows.share_of(is_repeat) > _MOST_REPEATED_SHARE:
        raise OgiError(
            f"these repeat earlier rows: {rows.named(is_repeat)}; "
            "delete them, or add a column that tells them apart"
        )
