"""Tell how a file was read, and what in it may mislead."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import special

from ogi.common.types import Integers
from ogi.common.words import counted, listed, option
from ogi.core.posteriors import Totals
from ogi.counts.columns import numeric_headings
from ogi.counts.evidence import is_id, looks_like, says
from ogi.counts.numerals import is_numeric
from ogi.counts.rows import Rows
from ogi.counts.sheet import Column, folded
from ogi.counts.sums import ORDER_VARIATION
from ogi.inference.counts import Counts

_FEWEST_TO_COMPARE = 5
_HUGE = 100
_OVERDISPERSED = 3.0
_MOST_SEGMENTS = 50
_MOST_LISTED_COLUMNS = 100


def columns_used(rows: Rows) -> str:
    """Name the family, the sheet, and the column of each role."""
    used = [
        f"{role} from '{rows.column(role).heading}'"
        for role in rows.roles.positions
        if role != "by"
    ]
    place = f" in the sheet '{rows.sheet.name}'" if rows.sheet.name else ""
    return f"{rows.roles.family.title} arms{place}, with {', '.join(used)}"


def remarks_on(rows: Rows, are_running_totals: bool) -> list[str]:
    """Say whether rows were summed, and which columns were not used."""
    remarks = []
    arms = rows.arms.max() + 1
    if are_running_totals:
        remarks.append("the rows were read as running totals")
    elif arms < len(rows):
        remarks.append(f"{len(rows):,} rows were summed into {counted(arms, 'arm')}")
    if "orders" in rows.values:
        remarks.append(
            f"the sd of an order's value is assumed to be {ORDER_VARIATION:g} times its mean"
        )
    unused = [column for column in rows.roles.unused(rows.sheet) if column.heading]
    numeric = numeric_headings(unused)
    others = [column.heading for column in unused if column.heading not in numeric]
    if numeric:
        remarks.append(
            f"these columns of numbers were not used: {listed(numeric, _MOST_LISTED_COLUMNS)}"
        )
    if others:
        remarks.append(f"these columns were not used: {listed(others, _MOST_LISTED_COLUMNS)}")
    return remarks


def segments_of(rows: Rows) -> list[Column]:
    """Return the unused columns that split an arm's rows in one period, as a device does."""
    cells = rows.groups("arm", "by", "period")
    return [
        column
        for column in rows.roles.unused(rows.sheet)
        if column.heading
        and _divides(column, cells, rows.arms.max() + 1)
        and not (is_id(column) or says(column, "successes"))
        and looks_like(column) in ("text", "ids", "numbers")
    ]


def doubts_about_rows(rows: Rows) -> Iterator[str]:
    """Point out rows that were summed, but perhaps should not have been."""
    if rows.groups("arm", "by", "period").max() + 1 == len(rows):
        return
    for column in filter(is_id, rows.roles.unused(rows.sheet)):
        yield from _repeated_ids(rows, column)
    varying = [column.heading for column in segments_of(rows)]
    if varying:
        yield (
            f"{listed([repr(heading) for heading in varying])} varies within the rows that were "
            f"summed; if it tells different tests or metrics apart, use {option('by', varying[0])}"
        )
    if _counts_each_outcome(rows):
        yield (
            f"'{rows.column('successes').heading}' is 0 in one row of each arm and 1 in the other; "
            "if those rows count the failures and the successes, give each a column of its own"
        )


def doubts_about_spread(rows: Rows, counts: Counts) -> Iterator[str]:
    """Point out a row that is out of all scale, and rows that vary more than chance allows."""
    pulls, reward = rows.totals
    sizes = abs(reward) / np.maximum(pulls, 1.0)
    if not counts.family.is_binary and np.count_nonzero(sizes) >= _FEWEST_TO_COMPARE:
        is_huge = sizes > _HUGE * np.quantile(sizes[sizes > 0], 0.9, method="lower")
        if is_huge.any():
            yield (
                f"{rows.named(is_huge)} holds a value of {sizes.max():.4g}, over {_HUGE} times the "
                "usual large one, and so decides its arm's mean; check that it is right"
            )
    degrees_of_freedom = np.count_nonzero(pulls) - np.count_nonzero(counts.totals.pulls)
    if counts.periods or not degrees_of_freedom or "orders" in rows.values:
        return
    _, arms = rows.column("arm").distinct()
    means = (counts.totals.reward / np.maximum(counts.totals.pulls, 1e-300))[arms]
    variances = pulls * counts.family.link.variance(means) * rows.values.get("sd", 1.0) ** 2
    if counts.family.has_noise_sd and not ("sd" in rows.values and variances.all()):
        return
    pearson = ((reward - pulls * means) ** 2 / np.maximum(variances, 1e-300)).sum()
    ratio = pearson / degrees_of_freedom
    if ratio > _OVERDISPERSED and special.chdtrc(degrees_of_freedom, pearson) < 1e-4:
        yield (
            f"an arm's rows vary far more than chance allows ({ratio:.0f} times the variance). If "
            "whole rows, such as posts or shops, were assigned to the arms, the intervals are "
            f"about {ratio**0.5:.0f} times too narrow; give each row's rate as one value instead"
        )


def _divides(column: Column, cells: Integers, arms: int) -> bool:
    """Tell whether the column has a few values, which differ among the rows of one cell."""
    values = len(column.cells.unique())
    if values > _MOST_SEGMENTS or (is_numeric(column) and values * arms > len(cells)):
        return False
    _, codes = column.distinct()
    return bool(len(pd.unique(cells * values + codes)) > cells.max() + 1)


def _repeated_ids(rows: Rows, column: Column) -> Iterator[str]:
    codes = np.asarray(column.cells.dictionary_encode().indices, np.int64)
    ids = pd.DataFrame({"id": codes + len(rows) * rows.groups("by"), "arm": rows.arms})
    ids = ids[column.filled()]
    repeats = ids[ids.duplicated("id", keep=False)]
    if repeats.empty:
        return
    sizes = repeats.groupby("id")["id"].transform("size")
    doubt = (
        f"'{column.heading}' repeats: {column.at(sizes.idxmax())!r} has {sizes.max():,} rows, "
        "and each row counts as independent pulls, which overstates the certainty"
    )
    in_several = repeats[repeats.groupby("id")["arm"].transform("nunique") > 1]
    if not in_several.empty:
        doubt += f"; {column.at(in_several.index[0])!r} is under more than one arm"
    yield doubt


def _counts_each_outcome(rows: Rows) -> bool:
    if "successes" not in rows.values or rows.roles.layout.is_raw:
        return False
    successes = rows.values["successes"]
    has_two_rows = np.bincount(rows.arms) == 2
    has_one_success = np.bincount(rows.arms, successes) == 1
    return bool(np.isin(successes, (0, 1)).all() and (has_two_rows & has_one_success).all())


def doubts_about_arms(names: list[str], totals: Totals) -> Iterator[str]:
    """Point out an arm that may be a total, and names that may be the same arm."""
    pulls, reward = totals
    is_sum = (2.0 * pulls == pulls.sum()) & np.isclose(reward.sum(), 2.0 * reward, 5e-4, 0)
    if np.count_nonzero(pulls) > 2:
        for arm in np.flatnonzero(is_sum):
            yield (
                f"{names[arm]!r} equals the sum of the other arms; "
                f"if it is a total, use {option('skip', names[arm])}"
            )
    spellings = defaultdict(list)
    for name in names:
        spellings[folded(name)].append(name)
    for name in spellings.get("total", []):
        yield (
            f"{name!r} is no sum of other rows, so it is an arm; if not, use {option('skip', name)}"
        )
    alike = [group for group in spellings.values() if len(group) > 1]
    for group in alike[:3]:
        yield f"{' and '.join(map(repr, group))} are counted as different arms"
