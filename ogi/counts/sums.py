"""Sum the rows of one test into its arms."""

import math

import numpy as np

from ogi.common import limits
from ogi.common.errors import OgiError
from ogi.common.option_groups import FileOptions
from ogi.common.types import Integers
from ogi.core.posteriors import no_totals
from ogi.counts.measure import counts_people, is_lower_better, measure_of
from ogi.counts.periods import by_period, increments, with_possible_counts
from ogi.counts.rows import Rows, combined, sum_by
from ogi.counts.spreads import ORDER_DEGREES_OF_FREEDOM, sds_from_orders, sds_of_rows, sds_within
from ogi.counts.strata import Strata
from ogi.inference.counts import Breakdown, Counts, Reading, Units


def summed(rows: Rows, strata: Strata, moments: Integers, options: FileOptions) -> Counts:
    """Sum the rows of each arm, and of each arm in each period. `moments` numbers their times."""
    names, arms = rows.column("arm").distinct()
    family = rows.roles.family
    if len(names) > limits.ARMS_IN_A_FILE:
        raise OgiError(f"there are {len(names):,} arms, and the limit is {limits.ARMS_IN_A_FILE:,}")
    if not rows.roles.layout.totals:
        return _posteriors(rows, names, arms)

    breakdowns = {column.heading: Breakdown(*column.distinct()) for column in strata.breakdowns}
    series = combined(arms, *(one.values for one in breakdowns.values()))
    clusters = combined(arms, strata.clusters.numbers if strata.clusters else np.arange(len(rows)))
    added = rows.totals
    is_last = np.ones(len(rows), bool)
    if options.cumulative:
        added, is_last = increments(rows, combined(series, clusters * bool(strata.clusters)))
        clusters = clusters if strata.clusters else arms

    periods = days = None
    places = 0 * arms
    if rows.times is not None:
        days = int(np.ptp(rows.times)) + 1 if rows.are_days else None
        if not options.no_periods:
            periods, places = by_period(rows, arms, added)
            periods, places = with_possible_counts(periods, places, family)
    segments = tuple(rows.column(role).heading for role in rows.roles.segments)
    units = None
    # Rows of one pull each can vary no more than their family allows, unless they count events.
    if segments or strata.clusters or added.pulls.max() > 1.0 or "events" in rows.values:
        peers = combined(series, moments)
        units = Units(added, arms, places, peers, clusters, breakdowns, sds_of_rows(rows))

    final = rows.where(is_last)
    totals = sum_by(arms[is_last], final.totals)
    sds = None
    if "orders" in rows.values:
        sds = sds_from_orders(totals, np.bincount(arms[is_last], final.values["orders"]))
    elif family.has_noise_sd and (rows.roles.layout.is_raw or "sd" in rows.values):
        cells = combined(arms, places, *(breakdowns[heading].values for heading in segments))
        sds = sds_within(final, arms[is_last], combined(arms[is_last], cells[is_last]))
    return Counts(
        family=family,
        names=names,
        totals=totals,
        sds=sds,
        sd_degrees_of_freedom=ORDER_DEGREES_OF_FREEDOM if "orders" in rows.values else math.inf,
        days=days,
        periods=periods if periods and periods.labels else None,
        units=units,
        reading=Reading(segments, options.no_segments, not options.no_clusters),
        cluster_heading=strata.clusters.heading if strata.clusters else None,
        measure=measure_of(rows),
        lower_is_better=is_lower_better(rows),
        counts_people=counts_people(rows),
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
