"""Keep each arm's counts by period, and turn running totals into such counts."""

import math
from dataclasses import replace

import numpy as np

from ogi.common import limits
from ogi.common.types import Integers
from ogi.common.words import option
from ogi.core.families.family import Family
from ogi.core.posteriors import Totals
from ogi.counts.dates import times_of
from ogi.counts.refusal import Refusal
from ogi.counts.rows import Rows, sum_by
from ogi.counts.sheet import Column
from ogi.inference.counts import Periods


def with_times(rows: Rows, date_order: str | None) -> Rows:
    """Return the rows with their places in time, if they have a column of periods."""
    if "period" not in rows.roles.positions:
        return rows
    times, labels, are_days = times_of(rows.column("period"), date_order)
    columns = list(rows.sheet.columns)
    columns[rows.roles.positions["period"]] = labels
    return replace(rows, sheet=rows.sheet._replace(columns=columns), times=times, are_days=are_days)


def last_of_each_period(rows: Rows, segments: list[Column]) -> Rows:
    """Keep each running total's last row in a period, which is the one with the most pulls.

    An arm has one running total, or one for each value of a column such as the device.
    """
    series = [rows.arms, *(column.distinct()[1] for column in segments)]
    keys = np.array([*series, np.zeros(len(rows)) if rows.times is None else rows.times])
    order = np.lexsort([abs(rows.totals.reward), rows.totals.pulls, *keys])
    is_last = np.r_[np.diff(keys[:, order]).any(axis=0), True]
    return rows.taken(np.sort(order[is_last]))


def by_period(rows: Rows, arms: Integers) -> tuple[Periods, Integers]:
    """Return the periods, and the number of each row's cell in their table."""
    assert rows.times is not None
    times, first_rows, periods = np.unique(rows.times, return_index=True, return_inverse=True)
    shape = len(times), arms.max() + 1
    if len(times) > limits.PERIODS or math.prod(shape) > limits.ARM_PERIODS:
        raise Refusal(
            f"'{rows.column('period').heading}' gives {len(times):,} periods of {shape[1]:,} arms, "
            f"and the limits are {limits.PERIODS:,} periods, "
            f"and {limits.ARM_PERIODS:,} for periods times arms; use longer periods, such as weeks",
            [{"no_periods": True}],
        )
    cells = periods * shape[1] + arms
    pulls, reward = sum_by(cells, rows.totals, math.prod(shape))
    labels = rows.column("period").cells.take(first_rows).to_pylist()
    return Periods(labels, times, Totals(pulls.reshape(shape), reward.reshape(shape))), cells


def increments(periods: Periods, cells: Integers, names: list[str]) -> Periods:
    """Turn running totals into what each period added. An arm with no row added nothing."""
    shape = periods.totals.pulls.shape
    has_row = np.bincount(cells, minlength=math.prod(shape)).reshape(shape) > 0
    latest = np.maximum.accumulate(has_row * np.arange(shape[0])[:, None])
    pulls, reward = (
        np.diff(np.take_along_axis(values, latest, 0), axis=0, prepend=0.0)
        for values in periods.totals
    )
    if (pulls < 0).any():
        period, arm = np.argwhere(pulls < 0)[0]
        raise Refusal(
            f"the pulls of {names[arm]!r} fall in the period {periods.labels[period]!r}, "
            f"so they are not running totals; leave out {option('cumulative', True)}"
        )
    return periods._replace(totals=Totals(pulls, reward))


def with_possible_counts(periods: Periods, family: Family) -> Periods:
    """Move outcomes that a period cannot hold to earlier ones, and drop periods with no pulls."""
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
    return Periods(labels, periods.times[kept], Totals(pulls[kept], reward[kept]))


def look_like_running_totals(rows: Rows, moments: Integers) -> bool:
    """Tell whether every arm's counts grow as a sum of similar periods does.

    Rows of one arm at one time have the same number in `moments`.
    """
    firsts = np.unique(moments, return_index=True)[1]
    pulls, reward = sum_by(moments, rows.totals)
    times = firsts if rows.times is None else rows.times[firsts]
    order = np.lexsort([pulls, times, rows.arms[firsts]])
    by_arm = np.split(order, np.flatnonzero(np.diff(rows.arms[firsts][order])) + 1)
    for own in by_arm:
        steps = np.diff(pulls[own], prepend=0.0)
        if (steps < 0).any() or (np.diff(reward[own]) < 0).any():
            return False
        # Chance alone seldom makes many rows rise, but a few must rise in similar steps.
        is_steady = steps.max() <= 0.5 * len(own) * steps.min()
        if len(own) > 2 and not (is_steady or (len(own) > 7 and steps.sum() >= 1.5 * steps[0])):
            return False
    return max(map(len, by_arm)) > 2
