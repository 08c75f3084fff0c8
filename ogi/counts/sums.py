"""Sum the rows of one test into its arms."""

import math
import re
from typing import Any

import numpy as np

from ogi.common import limits
from ogi.common.errors import OgiError
from ogi.common.option_groups import FileOptions
from ogi.common.types import Floats, Integers
from ogi.core.posteriors import Totals, no_totals
from ogi.counts.periods import by_period, increments, with_possible_counts
from ogi.counts.rows import Rows, combined, sum_by
from ogi.counts.sheet import folded
from ogi.counts.strata import Strata
from ogi.inference.counts import Counts, Units

# Orders alone do not show how their values vary. The sd of a value is taken to be this many times
# its mean, and to be as uncertain as an estimate with these degrees of freedom.
_ORDER_VARIATION = 2.1
_ORDER_DEGREES_OF_FREEDOM = 4.0
_WORSE_IF_MORE = re.compile("(defect|error|incident)s?")


def summed(rows: Rows, strata: Strata, moments: Integers, options: FileOptions) -> Counts:
    """Sum the rows of each arm, and of each arm in each period. `moments` numbers their times."""
    names, arms = rows.column("arm").distinct()
    family = rows.roles.family
    if len(names) > limits.ARMS_IN_A_FILE:
        raise OgiError(f"there are {len(names):,} arms, and the limit is {limits.ARMS_IN_A_FILE:,}")
    if not rows.roles.layout.totals:
        return _posteriors(rows, names, arms)

    segments = combined(0 * arms, *(column.codes() for column in strata.segments))
    clusters = np.arange(len(rows))
    if strata.clusters:  # A row with no id is a cluster of its own.
        unnamed = np.where(strata.clusters.filled(), 0, clusters + 1)
        clusters = combined(arms, strata.clusters.codes(), unnamed)
    added = rows.totals
    is_last = np.ones(len(rows), bool)
    if options.cumulative:
        added, is_last = increments(
            rows, combined(arms, segments, clusters * bool(strata.clusters))
        )
        clusters = clusters if strata.clusters else arms

    periods = days = None
    places = 0 * arms
    if rows.times is not None:
        days = int(np.ptp(rows.times)) + 1 if rows.are_days else None
        if not options.no_periods:
            periods, places = by_period(rows, arms, added)
            periods, places = with_possible_counts(periods, places, family)
    outcome = rows.roles.layout.roles[0]
    units = None
    # Rows of one pull each can vary no more than their family allows, unless they count events.
    if strata.clusters or added.pulls.max() > 1.0 or outcome == "events":
        peers = combined(arms, segments, moments)
        if options.no_segments:
            segments = 0 * arms
        units = Units(added, arms, places, segments, peers, clusters)

    final = rows.where(is_last)
    totals = sum_by(arms[is_last], final.totals)
    sds = None
    if "orders" in rows.values:
        sds = _sds_from_orders(totals, np.bincount(arms[is_last], final.values["orders"]))
    elif family.has_noise_sd and (rows.roles.layout.is_raw or "sd" in rows.values):
        sds = _sds(
            final, arms[is_last], combined(arms[is_last], places[is_last], segments[is_last])
        )
    return Counts(
        family=family,
        names=names,
        totals=totals,
        sds=sds,
        sd_degrees_of_freedom=_ORDER_DEGREES_OF_FREEDOM if "orders" in rows.values else math.inf,
        days=days,
        periods=periods if periods and periods.labels else None,
        units=units,
        segment_headings=[column.heading for column in strata.segments if segments.any()],
        cluster_heading=strata.clusters.heading if strata.clusters else None,
        measure=_measure_of(rows),
        lower_is_better=outcome != "failures"
        and bool(_WORSE_IF_MORE.fullmatch(folded(rows.column(outcome).heading))),
    )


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
    """Return each arm's sd within its cells, or over them all if they hold too few pulls."""
    pulls = sum_by(arms, rows.totals).pulls
    periods = np.bincount(arms[np.unique(cells, return_index=True)[1]])
    within = np.bincount(arms, _squares(rows, cells)) / np.maximum(pulls - periods, 1.0)
    overall = np.bincount(arms, _squares(rows, arms)) / np.maximum(pulls - 1.0, 1.0)
    return np.sqrt(np.where(pulls >= 2 * periods, within, overall))


def _sds_from_orders(totals: Totals, orders: Any) -> Floats:
    """Return the sd of a visitor's revenue, if orders vary as much as is assumed."""
    visitors = np.maximum(totals.pulls, 1.0)
    mean_order = totals.reward / np.where(orders > 0, orders, np.inf)
    buying = orders / visitors
    return abs(mean_order) * np.sqrt(buying * (_ORDER_VARIATION**2 + np.maximum(1.0 - buying, 0.0)))


def _squares(rows: Rows, groups: Integers) -> Floats:
    """Return each row's squared deviations from the mean of its group."""
    pulls, reward = rows.totals
    by_group = sum_by(groups, rows.totals)
    group_means = by_group.reward / np.maximum(by_group.pulls, 1.0)
    gaps = reward / np.maximum(pulls, 1.0) - group_means[groups]
    within_rows = np.maximum(pulls - 1.0, 0.0) * rows.values.get("sd", 0.0) ** 2
    return within_rows + pulls * gaps**2


def _measure_of(rows: Rows) -> str:
    layout = rows.roles.layout
    outcome, *pulls = (rows.column(role).heading for role in layout.roles)
    if not layout.totals:
        return "the mean"
    if layout.roles[0] == "failures":
        return f"the share without {outcome}"
    if layout.is_raw or layout.roles[0] == "mean":
        return outcome
    unit = "pull" if "failures" in layout.roles or len(pulls[0]) == 1 else pulls[0]
    return f"{outcome} per {unit.removesuffix('s')}"
