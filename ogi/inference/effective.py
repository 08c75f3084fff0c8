"""Turn a test's counts into *effective* ones: independent pulls that carry as much information."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ogi.common.types import Floats
from ogi.core.families.family import Family
from ogi.core.posteriors import Totals
from ogi.inference.breakdowns import Doubt, Weigher
from ogi.inference.clusters import design_effects
from ogi.inference.contrasts import Contraster
from ogi.inference.counts import Counts, crossed
from ogi.inference.segments import standardised

# No design effect leaves an arm fewer events, or failures, than this. With fewer, the posterior is
# so skewed that its mean lies far from the arm's own rate.
_FEWEST_EVENTS = 4.0
# The errors of segments' offsets last through all the periods. Fewer counts would stand for errors
# of each period, and hide its noise. So up to this much is applied to the posterior instead.
_MOST_INFLATION = 2.0


class Effective(NamedTuple):
    counts: Counts
    of_clusters: Floats  # Each arm's design effect.
    of_breakdowns: dict[str, Floats]  # By heading: how it inflates each arm's variance.
    doubts: list[Doubt]
    inflation: Floats | None = (
        None  # Of each arm's posterior variance, beyond what the counts show.
    )


def effective_counts(counts: Counts, noise_sd: Floats, lower_is_better: bool) -> Effective:
    """Allow for segments, for clusters, and for what the other breakdowns leave uncertain."""
    units = counts.units
    reading = counts.reading
    of_clusters = np.ones(len(noise_sd))
    if units is None or not counts.totals.pulls.any():
        return Effective(counts, of_clusters, {}, [])
    if reading.has_clusters:
        of_clusters = design_effects(counts.family, units, noise_sd)

    weighed = {}
    if units.breakdowns and not reading.pools_plainly and len(noise_sd) > 1:
        contraster = Contraster(counts.family, units, noise_sd, of_clusters)
        strata = crossed(units.periods, units.strata(reading.segments))
        weigher = Weigher(contraster, strata, lower_is_better)
        weighed = {heading: weigher.weigh(heading, reading) for heading in units.breakdowns}
    of_breakdowns = {heading: one.inflation for heading, one in weighed.items()}
    doubts = [one.doubt for one in weighed.values() if one.doubt]

    effects = of_clusters * np.max([np.ones(len(noise_sd)), *of_breakdowns.values()], axis=0)
    inflation = None
    if reading.segments or (effects > 1.0).any():
        table = Totals(*np.atleast_2d(*(counts.periods or counts).totals))
        if reading.segments:
            strata = units.strata(reading.segments)
            table, of_offsets = standardised(counts.family, table, units, strata)
            if counts.periods:
                inflation = np.minimum(of_offsets, _MOST_INFLATION)
                of_offsets = of_offsets / inflation
            table = Totals(table.pulls / of_offsets, table.reward / of_offsets)
        counts = _with_table(counts, table, np.minimum(effects, _most_effect(counts.family, table)))
    return Effective(counts, of_clusters, of_breakdowns, doubts, inflation)


def _most_effect(family: Family, table: Totals) -> Floats:
    low, high = family.reward_range
    pulls, reward = (values.sum(axis=0) for values in table)
    if family.has_noise_sd:
        return np.full(len(pulls), np.inf)
    events = np.minimum(reward - low * pulls, high * pulls - reward)
    # An arm with few events of its own is judged by those that it would have at the common rate.
    expected = pulls * events.sum() / max(pulls.sum(), 1e-300)
    return np.maximum(np.maximum(events, expected) / _FEWEST_EVENTS, 1.0)


def _with_table(counts: Counts, table: Totals, effects: Floats) -> Counts:
    table = Totals(table.pulls / effects, table.reward / effects)
    periods = counts.periods._replace(totals=table) if counts.periods else None
    totals = Totals(table.pulls.sum(axis=0), table.reward.sum(axis=0))
    return replace(counts, totals=totals, periods=periods)
