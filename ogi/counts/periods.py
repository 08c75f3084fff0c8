"""Keep each arm's counts by period, and turn running totals into such counts."""

import math
from dataclasses import replace

import numpy as np

from ogi.common import limits
from ogi.common.errors import OgiError
from ogi.common.types import Integers, Mask
from ogi.common.words import option
from ogi.core.families.family import Family
from ogi.core.posteriors import Totals
from ogi.counts.dates import times_of
from ogi.counts.rows import Rows, sum_by
from ogi.inference.counts import Periods


def with_times(rows: Rows, date_order: str | None) -> Rows:
    """Return the rows with their places in time, if they have a column of periods."""
    if not rows.has_periods:
        return rows
    times, labels, are_days = times_of(rows.column("period"), date_order)
    columns = list(rows.sheet.columns)
    columns[rows.roles.positions["period"]] = labels
    return replace(rows, sheet=rows.sheet._replace(columns=columns), times=times, are_days=are_days)


def increments(rows: Rows, series: Integers) -> tuple[Totals, Mask]:
    """Return what each row adds to its running total, and which rows end one.

    An arm has one running total, or one for each value of a column such as the device. Within a
    period, the row with the most pulls is the last.
    """
    pulls, reward = rows.totals
    times = np.zeros(len(rows)) if rows.times is None else rows.times
    order = np.lexsort([abs(reward), pulls, times, series])
    continues = np.diff(series[order], prepend=-1) == 0
    added = np.empty((2, len(rows)))
    ordered = np.array([pulls[order], reward[order]])
    added[:, order] = ordered - continues * np.roll(ordered, 1, axis=1)
    if (added[0] < 0).any():
        raise OgiError(
            f"the pulls fall in {rows.named(added[0] < 0)}, so they are not running totals; "
            f"leave out {option('cumulative', True)}"
        )
    is_last = np.empty(len(rows), bool)
    is_last[order] = ~np.roll(continues, -1)
    return Totals(*added), is_last


def by_period(rows: Rows, arms: Integers, totals: Totals) -> tuple[Periods, Integers]:
    """Return the periods, and the number of each row's period."""
    assert rows.times is not None
    times, first_rows, periods = np.unique(rows.times, return_index=True, return_inverse=True)
    shape = len(times), arms.max() + 1
    if len(times) > limits.PERIODS or math.prod(shape) > limits.ARM_PERIODS:
        raise OgiError(
            f"'{rows.column('period').heading}' gives {len(times):,} periods of {shape[1]:,} arms, "
            f"and the limits are {limits.PERIODS:,} periods, "
            f"and {limits.ARM_PERIODS:,} for periods times arms; "
            f"use longer periods, such as weeks, or {option('no_periods', True)}"
        )
    cells = periods * shape[1] + arms
    pulls, reward = sum_by(cells, totals, math.prod(shape))
    labels = rows.column("period").cells.take(first_rows).to_pylist()
    return Periods(labels, times, Totals(pulls.reshape(shape), reward.reshape(shape))), periods


def with_possible_counts(
    periods: Periods, places: Integers, family: Family
) -> tuple[Periods, Integers]:
    """Move outcomes that a period cannot hold to earlier ones, and drop periods with no pulls.

    `places` has each row's period, and is numbered anew.
    """
    low, high = family.reward_range
    pulls = periods.totals.pulls
    reward = periods.totals.reward.copy()
    if ((reward < low * pulls) | (reward > high * pulls)).any():
        carried = np.zeros(pulls.shape[1])
        # What the earliest period cannot hold is carried forwards again.
        for period in [*reversed(range(len(pulls))), *range(len(pulls))]:
            wanted = reward[period] + carried
            reward[period] = wanted.clip(low * pulls[period], high * pulls[period])
            carried = wanted - reward[period]
    kept = np.flatnonzero(pulls.any(axis=1))
    labels = [periods.labels[period] for period in kept]
    places = np.maximum(kept.searchsorted(places, "right") - 1, 0)
    return Periods(labels, periods.times[kept], Totals(pulls[kept], reward[kept])), places
