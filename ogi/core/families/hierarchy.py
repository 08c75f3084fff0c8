"""Empirical Bayes: arms as draws from one distribution, which is fitted to their counts.

With few arms the spread is barely identified, and its likeliest value is often 0, which would stop
all learning. So it is averaged over a weak log-normal hyperprior.
"""

import math
from typing import Protocol

import numpy as np

from ogi.common.types import Floats
from ogi.core.compiler.jit import compiled
from ogi.core.families.distribution import Parameters
from ogi.core.posteriors import Totals


class Hierarchy(Protocol):
    """A family's prior as a function of its centre, and of its spread on the link's scale."""

    @property
    def median_spread(self) -> float:
        """The spread has a log-normal hyperprior, and this is its median."""

    @property
    def log_spread_sd(self) -> float:
        """The sd of the spread's logarithm under the hyperprior."""

    def prior_with(self, centre: float, spread: float) -> tuple[float, float]:
        """Return the parameters of the prior with this centre and spread."""

    def log_evidence(self, centre: float, spread: float, totals: Totals) -> float:
        """Return the log marginal likelihood of the totals under that prior, up to a constant."""

    def pooled(self, spread: float, totals: Totals) -> tuple[float, float]:
        """Return the likeliest centre at this spread, and its precision on the natural scale."""


@compiled
def pooled_counts(totals: Totals, prior_weight: float) -> tuple[float, float]:
    """Sum the arms' pulls and rewards, discounted for the variation between arms."""
    pulls = reward = 0.0
    for arm in range(len(totals.pulls)):
        worth = prior_weight / (prior_weight + totals.pulls[arm])
        pulls += worth * totals.pulls[arm]
        reward += worth * totals.reward[arm]
    return pulls, reward


@compiled
def total_of(values: Floats) -> float:
    """Sum the values. This compiles much sooner than the array's own method."""
    total = 0.0
    for k in range(len(values)):
        total += values[k]
    return total


HYPER_Z = np.linspace(-5.0, 7.0, 49)  # Where the hyperprior is weighed, in its own sds.


_CENTRE_WITHOUT_COUNTS = 0.5


@compiled
def fit(hierarchy: Hierarchy, totals: Totals) -> tuple[float, float]:
    """Return the parameters of the prior whose centre and spread are their posterior means."""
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


class Link(Protocol):
    """Each family's link is its natural parameter, so one Newton's method serves them all."""

    longest_step: float  # Newton's method goes no further than this at once.

    def of(self, means: Floats) -> Floats:
        """Return these means on the link's scale."""

    def mean_at(self, points: Floats) -> Floats:
        """Return the means at these points of the link's scale."""

    def of_counts(self, pulls: Floats, reward: Floats) -> Floats:
        """Estimate a point from counts, in a way that stays finite when there are few."""

    def cumulant(self, points: Floats) -> Floats:
        """Return the b with log likelihood = reward · point - pulls · b, at a noise sd of 1."""

    def variance(self, means: Floats) -> Floats:
        """Return the cumulant's second derivative, which is also a reward's variance."""

    def third_derivative(self, means: Floats) -> Floats: ...

    def distribution(self, means: Floats, weights: Floats, noise_sd: Floats) -> Parameters:
        """Return the conjugate priors that have these means and are worth this many pulls."""
