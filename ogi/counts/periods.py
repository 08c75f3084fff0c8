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
from ogi.inference.counts import Periods

_RUNNING_GROWTH = 1.5  # Running totals end at least this many times as high as they start.


def with_times(rows: Rows, date_order: str | None) -> Rows:
    """Return the rows with their places in time, if they have a column of periods."""
    if "period" not in rows.roles.positions:
        return rows
    times, days = times_of(rows.column("period"), date_order)
    columns = list(rows.sheet.columns)
    columns[rows.roles.positions["period"]] = days
    return replace(rows, sheet=rows.sheet._replace(columns=columns), times=times)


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


def look_like_running_totals(rows: Rows) -> bool:
    """Tell whether every arm's counts only grow, from its first period or row to its last."""
    if rows.roles.layout.is_raw or not rows.roles.layout.totals or rows.arms.max() + 1 == len(rows):
        return False
    times = np.arange(len(rows)) if rows.times is None else rows.times
    _, periods = np.unique(times, return_inverse=True)
    cells, places = np.unique(rows.arms * len(rows) + periods, return_inverse=True)
    pulls, reward = sum_by(places, rows.totals)
    continues = np.diff(cells // len(rows)) == 0  # The next cell is a later one of the same arm.
    falls = (np.diff(pulls) < 0) | (np.diff(reward) < 0)
    if not continues.any() or (falls & continues).any():
        return False
    firsts = np.flatnonzero(np.r_[True, ~continues])
    lasts = np.flatnonzero(np.r_[~continues, True])
    return bool(((pulls[lasts] >= _RUNNING_GROWTH * pulls[firsts]) | (firsts == lasts)).all())
