"""Leave out the rows that are not arms, where the file itself shows that."""

from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from ogi.common.errors import OgiError
from ogi.common.types import Integers, Mask
from ogi.common.words import option
from ogi.counts.rows import Rows
from ogi.counts.sheet import TOTAL, Column

_LABELLED_TOTAL = r"(grand |sub-?)totals?|totals?\s*:.+"
_PERHAPS_TOTAL = rf"{TOTAL}|.+ total|\(?all( \w+)?\)?"
_NO_NAME = r"[-–— ]*|\$multiple\w*|__multiple__|\((not set|blank|null|unassigned)\)|#n/a"
_MOST_UNNAMED_SHARE = 0.1
_REWARD_ROUNDING = 5e-3  # A report may round a mean, or fractional conversions.


def without_totals(rows: Rows) -> tuple[Rows, list[str]]:
    """Leave out totals, repeated headers and a few unnamed rows, with a note on each kind."""
    columns = [rows.column(role) for role in rows.values]
    is_header = np.all([pc.equal(column.cells, column.heading) for column in columns], axis=0)
    is_total = _is_total(rows)
    has_no_name = rows.column("arm").matches(_NO_NAME)
    is_unnamed = has_no_name & ~is_total
    kinds = {
        "as totals": is_total & ~has_no_name,
        "as unnamed totals": is_total & has_no_name,
        "as unnamed": is_unnamed,
        "as repeats of the header": is_header,
    }
    notes = [
        f"left out {kind}: {rows.named(wanted)}" for kind, wanted in kinds.items() if wanted.any()
    ]

    share = rows.where(~is_total).share_of(is_unnamed[~is_total]) if is_unnamed.any() else 0.0
    if share > _MOST_UNNAMED_SHARE or (rows.sheet.hides_merges and is_unnamed.any()):
        names = rows.where(is_unnamed).column("arm").distinct()[0]
        advice = f". If those rows belong to no arm, leave them out with {option('skip', names)}"
        raise OgiError(
            f"the arms were taken from '{rows.column('arm').heading}', but it names no arm for "
            f"{share:.0%} of the pulls, in {rows.named(is_unnamed)}; "
            "every row needs its own name, "
            f"from this column or from {option('arm_column')}{advice if all(names) else ''}"
        )
    return rows.where(~(is_total | is_unnamed | is_header)), notes


def _is_total(rows: Rows) -> Mask:
    """A row is a total if it is marked as one, or has no name, and its numbers bear that out."""
    arm = rows.column("arm")
    is_unnamed = arm.matches(_NO_NAME)
    words = [column for column in rows.sheet.columns if column is arm or not _is_all_digits(column)]

    def marked(pattern: str) -> Mask:
        return np.any([column.matches(pattern) for column in words], axis=0)

    is_suspect = is_unnamed | marked(_PERHAPS_TOTAL)
    if not is_suspect.any():
        return is_suspect
    is_called_total = arm.matches(TOTAL) | (is_unnamed & marked(TOTAL))
    if rows.roles.layout.is_raw:
        # A pivot table has its totals in a last row, and in a last column that is read as an arm.
        reward = np.nan_to_num(rows.totals.reward)
        adds_up = np.isclose(2.0 * reward[is_called_total].sum(), reward.sum(), _REWARD_ROUNDING, 0)
        is_total = is_called_total & (adds_up | (_arm_sizes(rows) == 1) | is_unnamed)
        has_periods = "period" in rows.roles.positions
        return is_total | (has_periods and rows.column("period").matches(TOTAL))

    # A report's total may cover rows that it does not list, or count each person only once.
    pulls = rows.totals.pulls
    largest_row = np.nan_to_num(pulls[~is_suspect]).max(initial=0.0)
    is_too_small = (pulls > 0) & (pulls <= largest_row) & ~marked(_LABELLED_TOTAL)
    is_sum = is_suspect & _equals_a_sum(rows, is_suspect)
    by_name = is_unnamed | arm.matches(_PERHAPS_TOTAL)  # The other suspects may well be arms.
    is_sum |= by_name & _equals_a_sum(rows, by_name)
    if rows.sheet.hides_merges:  # An unnamed row that repeats the one above may be its arm's.
        is_sum &= ~is_unnamed | (pulls > largest_row)
    return is_sum | (is_called_total & ~is_too_small)


def _is_all_digits(column: Column) -> bool:
    return bool(pc.all(pc.ascii_is_decimal(column.cells)).as_py())


def _arm_sizes(rows: Rows) -> Integers:
    return np.bincount(rows.arms)[rows.arms]


def _equals_a_sum(rows: Rows, is_suspect: Mask) -> Mask:
    """Tell which rows equal the sum of a group of the rows that are not suspect."""
    pulls, reward = rows.totals
    is_sum = np.zeros(len(rows), bool)
    for groups in _groupings(rows, is_suspect):
        sum_of_pulls, sum_of_reward = (
            np.bincount(groups, np.where(is_suspect, 0.0, np.nan_to_num(values)))[groups]
            for values in rows.totals
        )
        is_sum |= (
            (pulls > 0)
            & np.isclose(pulls, sum_of_pulls, 1e-9, 0)
            & np.isclose(reward, sum_of_reward, _REWARD_ROUNDING, 0)
        )
    return is_sum


def _groupings(rows: Rows, is_suspect: Mask) -> Iterator[Integers]:
    """Yield the ways in which a report may group its rows, as a number for each row."""
    yield np.zeros(len(rows), np.int64)
    yield np.cumsum(is_suspect)  # The total stands above its rows.
    yield np.cumsum(is_suspect) - is_suspect  # It stands below them.
    yield rows.groups("arm")
    yield rows.groups("arm", "period")
    for position, column in enumerate(rows.sheet.columns):
        if position not in [rows.roles.positions[role] for role in rows.values]:
            stems = pc.replace_substring_regex(column.cells, "(?i) total$", "")
            yield Column("", stems).codes()
