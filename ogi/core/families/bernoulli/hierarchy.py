"""Bernoulli arms as draws from one Beta distribution, compared by their log odds."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from ogi.common import limits
from ogi.common.types import Floats
from ogi.core.compiler.jit import compiled, compiled_methods
from ogi.core.families.bernoulli.posteriors import BetaParameters
from ogi.core.families.distribution import Parameters
from ogi.core.families.hierarchy import pooled_counts, total_of
from ogi.core.posteriors import Totals


@compiled
def _log_beta(alpha: float, beta: float) -> float:
    return math.lgamma(alpha) + math.lgamma(beta) - math.lgamma(alpha + beta)


@compiled_methods
class BetaHierarchy(NamedTuple):
    median_spread: float = 0.3
    log_spread_sd: float = 1.0
    smallest_shape: float = limits.SMALLEST_SHAPE
    largest_shape: float = limits.LARGEST_SHAPE

    def prior_with(self, centre: float, spread: float) -> tuple[float, float]:
        # The log odds have a variance of about 1/alpha + 1/beta.
        alpha = 1.0 / (1.0 - centre) / (spread * spread)
        beta = 1.0 / centre / (spread * spread)
        return self.within_limits(alpha), self.within_limits(beta)

    def within_limits(self, shape: float) -> float:
        return min(max(shape, self.smallest_shape), self.largest_shape)

    def log_evidence(self, centre: float, spread: float, totals: Totals) -> float:
        alpha, beta = self.prior_with(centre, spread)
        of_prior = _log_beta(alpha, beta)
        evidence = 0.0
        for arm in range(len(totals.pulls)):
            failures = max(totals.pulls[arm] - totals.reward[arm], 0.0)
            evidence += _log_beta(alpha + totals.reward[arm], beta + failures) - of_prior
        return evidence

    def pooled(self, spread: float, totals: Totals) -> tuple[float, float]:
        all_pulls = total_of(totals.pulls)
        # Half a success and half a failure keep the centre off 0 and 1.
        centre = (total_of(totals.reward) + 0.5) / (all_pulls + 1.0)
        trials = 0.0
        for _ in range(2):
            prior_weight = 1.0 / (centre * (1.0 - centre) * (spread * spread))
            trials, successes = pooled_counts(totals, prior_weight)
            added = trials / all_pulls
            centre = (successes + 0.5 * added) / (trials + added)
        return centre, trials * centre * (1.0 - centre)


class LogitLink:
    longest_step = 2.0

    def of(self, means: Floats) -> Floats:
        return special.logit(np.clip(means, 1e-15, 1.0 - 1e-15))

    def mean_at(self, points: Floats) -> Floats:
        return 1.0 / (1.0 + np.exp(-np.maximum(points, -700.0)))

    def of_counts(self, pulls: Floats, reward: Floats) -> Floats:
        return np.log((reward + 0.5) / (np.maximum(pulls - reward, 0.0) + 0.5))

    def cumulant(self, points: Floats) -> Floats:
        return np.logaddexp(0.0, points)

    def variance(self, means: Floats) -> Floats:
        return means * (1.0 - means)

    def third_derivative(self, means: Floats) -> Floats:
        return means * (1.0 - means) * (1.0 - 2.0 * means)

    def distribution(self, means: Floats, weights: Floats, noise_sd: Floats) -> Parameters:
        return BetaParameters(means * weights, (1.0 - means) * weights)
