"""Find the columns that tell tests apart, that break the arms down, or that name clusters."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ogi.common.errors import OgiError
from ogi.common.types import Integers, Mask
from ogi.counts.columns import candidates, is_id
from ogi.counts.numerals import is_numeric
from ogi.counts.rows import Rows, combined
from ogi.counts.sheet import Column, folded

_TESTS = re.compile("(experiment|test|metric) ?(name|id)?")
_WHOLE_OR_WORDS = r"[+-]?\d*([.,]0+)?|\D*"
_FEW_FRACTIONS = 12  # So few, such as prices, may be labels. More are measurements.


def with_tests_found(rows: Rows) -> Rows:
    """Give the role `by` to a column that is headed as tests are, unless it names the arms."""
    positions = dict(rows.roles.positions)
    for at, column in enumerate(rows.sheet.columns):
        is_free = at not in positions.values() and _TESTS.fullmatch(folded(column.heading))
        if is_free and _is_shared(column.codes(), rows.arms).sum() > 1:
            positions[f"by {column.heading}"] = at
    return replace(rows, roles=rows.roles._replace(positions=positions))


class Clusters(NamedTuple):
    """A column whose values each belong to one arm, as a visitor or a shop does."""

    heading: str
    numbers: Integers  # Of each row's cluster. A row with no id is a cluster of its own.


class Strata(NamedTuple):
    breakdowns: list[Column]  # Their values are shared by the arms, as devices are.
    clusters: Clusters | None

    def taken(self, positions: Integers) -> "Strata":
        breakdowns = [column.taken(positions) for column in self.breakdowns]
        clusters = self.clusters and self.clusters._replace(
            numbers=self.clusters.numbers[positions]
        )
        return Strata(breakdowns, clusters)


def strata_of(rows: Rows) -> Strata:
    """In a row for each visitor, text may record what came after the assignment. Only ids count."""
    are_counts = bool(rows.totals.pulls.max() > 1.0)
    breakdowns = [_segment(rows, role) for role in rows.roles.segments]
    nested = []
    for column in rows.roles.unused(rows.sheet):
        if not (are_counts or is_id(column)):
            continue
        breakdown = _breakdown(rows, column) if are_counts else None
        may_be_ids = is_id(column) or not (breakdown or is_numeric(column))
        if may_be_ids and (clusters := _clusters(rows, column)):
            nested.append(clusters)
        elif breakdown:
            breakdowns.append(breakdown)
    coarsest = min(nested, key=lambda clusters: clusters.numbers.max(), default=None)
    return Strata(breakdowns, coarsest)


def _labels(column: Column) -> Column:
    """Give each value one spelling, except in a column of ids, whose letter case may matter."""
    return column if is_id(column) else column.with_one_spelling()


def _segment(rows: Rows, role: str) -> Column:
    column = _labels(rows.column(role))
    has_rivals = rows.arms.max() > rows.groups().max()
    if has_rivals and not _is_shared(_values(rows, column), rows.arms).any():
        raise OgiError(
            f"no two arms share a value of '{column.heading}', so they cannot be compared within it"
        )
    return column


def _breakdown(rows: Rows, column: Column) -> Column | None:
    """Return its labels, if it splits the arms' rows into values that they mostly share."""
    if _is_measurement(column):
        return None
    labels = _labels(column)
    values = _values(rows, labels)
    is_shared = _is_shared(values, rows.arms)
    if is_shared.sum() < 2 or rows.share_of(is_shared[values]) < 0.5:
        return None
    cells = rows.groups("arm", "period")
    return labels if combined(cells, values).max() > cells.max() else None


def _is_measurement(column: Column) -> bool:
    """Tell whether it holds another count of the same rows, or a figure such as their rate."""
    if not is_numeric(column):
        return False
    has_fractions = not column.matches(_WHOLE_OR_WORDS).all()
    is_count = candidates([column.heading], {}).keys() & {"successes", "failures", "trials"}
    return bool(is_count) or (has_fractions and len(column.cells.unique()) > _FEW_FRACTIONS)


def _clusters(rows: Rows, column: Column) -> Clusters | None:
    """A value that is seen in several arms is no unit's id, but a placeholder such as NULL."""
    values = _values(rows, column)
    is_shared = _is_shared(values, rows.arms)
    has_id = column.filled() & ~is_shared[values]
    ids = len(np.unique(values[has_id]))
    if ids <= max(rows.arms.max() + 1, is_shared.sum()) or ids == has_id.sum():
        return None
    return Clusters(column.heading, combined(values, np.where(has_id, 0, np.arange(len(rows)) + 1)))


def _values(rows: Rows, column: Column) -> Integers:
    """Number the rows by their test and their cell."""
    return combined(column.codes(), *(rows.column(role).codes() for role in rows.roles.by))


def _is_shared(codes: Integers, arms: Integers) -> Mask:
    """Tell which values are seen in more than one arm."""
    some_arm = np.zeros(codes.max() + 1, np.int64)
    some_arm[codes] = arms
    return np.bincount(codes, arms != some_arm[codes]) > 0
