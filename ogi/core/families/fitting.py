"""A fitted prior treats the arms as draws from one law, and learns that law from their counts.

With few arms the spread is barely identified, and its likeliest value is often 0, which would stop
all learning. So it is averaged over a weak log-normal hyperprior, which each family's hierarchy
states.
"""

import math

import numpy as np

from ogi.common.types import Floats
from ogi.core.compiler.jit import call, compiled
from ogi.core.families.distribution import Parameters, for_each_arm
from ogi.core.families.family import Family
from ogi.core.families.hierarchy import Hierarchy, total_of
from ogi.core.families.registry import hierarchy_of
from ogi.core.posteriors import Totals

HYPER_Z = np.linspace(-5.0, 7.0, 49)  # Where the hyperprior is weighed, in its own sds.
_CENTRE_WITHOUT_COUNTS = 0.5


@compiled
def fit(hierarchy: Hierarchy, totals: Totals) -> tuple[float, float]:
    """Return the parameters of the law whose centre and spread are their posterior means."""
    if total_of(totals.pulls) == 0.0:
        return hierarchy.prior_with(_CENTRE_WITHOUT_COUNTS, hierarchy.median_spread)
    # The sums are in units of the greatest weight so far, so that none overflows.
    greatest = -math.inf
    weights = centres = spreads = 0.0
    for k in range(len(HYPER_Z)):
        spread = hierarchy.median_spread * math.exp(hierarchy.log_spread_sd * HYPER_Z[k])
        centre, precision = hierarchy.pooled(spread, totals)
        # The centre has a flat prior, and is integrated out by Laplace's method.
        log_evidence = hierarchy.log_evidence(centre, spread, totals) - 0.5 * math.log(precision)
        log_weight = log_evidence - 0.5 * HYPER_Z[k] * HYPER_Z[k]
        new_greatest = max(greatest, log_weight)
        rescale = math.exp(greatest - new_greatest)
        weight = math.exp(log_weight - new_greatest)
        weights = rescale * weights + weight
        centres = rescale * centres + weight * centre
        spreads = rescale * spreads + weight * spread
        greatest = new_greatest
    return hierarchy.prior_with(centres / weights, spreads / weights)


def fitted_prior(family: Family, totals: Totals, noise_sd: Floats) -> Parameters:
    """Return the fitted prior, which is the same for every arm."""
    hierarchy = hierarchy_of(family, noise_sd)
    totals = Totals(np.array(totals.pulls, float), np.array(totals.reward, float))
    # With no counts there is nothing to compute, and so no need to wait for the compiler.
    if totals.pulls.any():
        parameters = call(fit, hierarchy, totals)
    else:
        parameters = fit(hierarchy, totals)
    return for_each_arm(family.law.parameters(*parameters), len(noise_sd))
