"""Sum the rows of one test into its arms."""

from typing import Any

import numpy as np

from ogi.common import limits
from ogi.common.errors import OgiError
from ogi.common.option_groups import FileOptions
from ogi.common.types import Floats, Integers
from ogi.core.posteriors import Totals, no_totals
from ogi.counts.periods import by_period, increments, with_possible_counts
from ogi.counts.rows import Rows, sum_by
from ogi.inference.counts import Counts

ORDER_VARIATION = 1.5  # The assumed sd of an order's value, over its mean.


def summed(rows: Rows, options: FileOptions) -> Counts:
    """Sum the rows of each arm, and of each arm in each period."""
    names, arms = rows.column("arm").distinct()
    family = rows.roles.family
    if len(names) > limits.ARMS_IN_A_FILE:
        raise OgiError(f"there are {len(names):,} arms, and the limit is {limits.ARMS_IN_A_FILE:,}")
    if not rows.roles.layout.totals:
        return _posteriors(rows, names, arms)

    periods = days = None
    cells = arms
    if rows.times is not None:
        days = int(np.ptp(rows.times)) + 1 if rows.are_days else None
        periods, cells = by_period(rows, arms)
        if options.cumulative:
            periods = increments(periods, cells, names)
        periods = with_possible_counts(periods, family)
        if options.no_periods or len(periods.labels) < 2:
            periods = None
    if options.cumulative and rows.times is not None:
        last_times = np.full(len(names), -np.inf)
        np.maximum.at(last_times, arms, rows.times)
        latest = np.flatnonzero(rows.times == last_times[arms])
        rows = rows.taken(latest)
        arms = cells = arms[latest]

    totals = sum_by(arms, rows.totals)
    sds = None
    if "orders" in rows.values:
        sds = _sds_from_orders(totals, np.bincount(arms, rows.values["orders"]))
    elif family.has_noise_sd and (rows.roles.layout.is_raw or "sd" in rows.values):
        sds = _sds(rows, arms, cells)
    return Counts(family=family, names=names, totals=totals, sds=sds, days=days, periods=periods)


def _posteriors(rows: Rows, names: list[str], arms: Integers) -> Counts:
    if len(names) < len(rows):
        repeated = names[np.bincount(arms).argmax()]
        raise OgiError(f"the arm {repeated!r} is repeated, but posteriors cannot be summed")
    family = rows.roles.family
    posteriors = family.distribution.parameters(
        *(rows.values[role] for role in rows.roles.layout.roles)
    )
    return Counts(family=family, names=names, totals=no_totals(len(names)), posteriors=posteriors)


def _sds(rows: Rows, arms: Integers, cells: Integers) -> Floats:
    """Return each arm's sd within its periods, or over them all if they hold too few pulls."""
    pulls = sum_by(arms, rows.totals).pulls
    periods = np.bincount(arms[np.unique(cells, return_index=True)[1]])
    within = np.bincount(arms, _squares(rows, cells)) / np.maximum(pulls - periods, 1.0)
    overall = np.bincount(arms, _squares(rows, arms)) / np.maximum(pulls - 1.0, 1.0)
    return np.sqrt(np.where(pulls >= 2 * periods, within, overall))


def _sds_from_orders(totals: Totals, orders: Any) -> Floats:
    """Return the sd of a visitor's revenue, if orders vary as much as ORDER_VARIATION says."""
    visitors = np.maximum(totals.pulls, 1.0)
    mean_order = totals.reward / np.where(orders > 0, orders, np.inf)
    buying = orders / visitors
    return abs(mean_order) * np.sqrt(buying * (ORDER_VARIATION**2 + np.maximum(1.0 - buying, 0.0)))


def _squares(rows: Rows, groups: Integers) -> Floats:
    """Return each row's squared deviations from the mean of its group."""
    pulls, reward = rows.totals
    by_group = sum_by(groups, rows.totals)
    group_means = by_group.reward / np.maximum(by_group.pulls, 1.0)
    gaps = reward / np.maximum(pulls, 1.0) - group_means[groups]
    within_rows = np.maximum(pulls - 1.0, 0.0) * rows.values.get("sd", 0.0) ** 2
    return within_rows + pulls * gaps**2
