"""The sd of one amount, from a file's rows."""

from typing import Any

import numpy as np

from ogi.common.types import Floats, Integers
from ogi.core.posteriors import Totals
from ogi.counts.rows import Rows, sum_by

# Orders alone do not show how their values vary. The sd of a value is taken to be this many times
# its mean, and to be as uncertain as an estimate with these degrees of freedom.
_ORDER_VARIATION = 2.1
ORDER_DEGREES_OF_FREEDOM = 4.0


def sds_within(rows: Rows, arms: Integers, cells: Integers) -> Floats:
    """Return each arm's sd within its cells, or over them all if they hold too few pulls."""
    pulls = sum_by(arms, rows.totals).pulls
    periods = np.bincount(arms[np.unique(cells, return_index=True)[1]])
    within = np.bincount(arms, _squares(rows, cells)) / np.maximum(pulls - periods, 1.0)
    overall = np.bincount(arms, _squares(rows, arms)) / np.maximum(pulls - 1.0, 1.0)
    return np.sqrt(np.where(pulls >= 2 * periods, within, overall))


def sds_from_orders(totals: Totals, orders: Any) -> Floats:
    """Return the sd of a visitor's revenue, if orders vary as much as is assumed."""
    visitors = np.maximum(totals.pulls, 1.0)
    mean_order = totals.reward / np.where(orders > 0, orders, np.inf)
    buying = orders / visitors
    return abs(mean_order) * np.sqrt(buying * (_ORDER_VARIATION**2 + np.maximum(1.0 - buying, 0.0)))


def sds_of_rows(rows: Rows) -> Floats | None:
    """Return the sd of one amount in each row, if the rows show it."""
    if "orders" in rows.values:
        return sds_from_orders(rows.totals, rows.values["orders"])
    return rows.values.get("sd")


def _squares(rows: Rows, groups: Integers) -> Floats:
    """Return each row's squared deviations from the mean of its group."""
    pulls, reward = rows.totals
    by_group = sum_by(groups, rows.totals)
    group_means = by_group.reward / np.maximum(by_group.pulls, 1.0)
    gaps = reward / np.maximum(pulls, 1.0) - group_means[groups]
    within_rows = np.maximum(pulls - 1.0, 0.0) * rows.values.get("sd", 0.0) ** 2
    return within_rows + pulls * gaps**2
