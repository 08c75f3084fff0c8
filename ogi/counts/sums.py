"""Sum the rows of one test into its arms."""

import math

import numpy as np

from ogi.common import limits
from ogi.common.errors import OgiError
from ogi.common.option_groups import FileOptions
from ogi.common.types import Integers
from ogi.core.posteriors import no_totals
from ogi.counts.measure import is_lower_better, measure_of
from ogi.counts.periods import by_period, increments, with_possible_counts
from ogi.counts.rows import Rows, combined, sum_by
from ogi.counts.spreads import ORDER_DEGREES_OF_FREEDOM, sds_from_orders, sds_within
from ogi.counts.strata import Strata
from ogi.inference.counts import Counts, Units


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
        sds = sds_from_orders(totals, np.bincount(arms[is_last], final.values["orders"]))
    elif family.has_noise_sd and (rows.roles.layout.is_raw or "sd" in rows.values):
        sds = sds_within(
            final, arms[is_last], combined(arms[is_last], places[is_last], segments[is_last])
        )
    return Counts(
        family=family,
        names=names,
        totals=totals,
        sds=sds,
        sd_degrees_of_freedom=ORDER_DEGREES_OF_FREEDOM if "orders" in rows.values else math.inf,
        days=days,
        periods=periods if periods and periods.labels else None,
        units=units,
        segment_headings=[column.heading for column in strata.segments if segments.any()],
        cluster_heading=strata.clusters.heading if strata.clusters else None,
        measure=measure_of(rows),
        lower_is_better=is_lower_better(rows),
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
