"""Gaussian arms as draws from one normal distribution, compared by their differences.

The spread is in sds of one reward, so that units do not matter.
"""

import math
from typing import NamedTuple

import numpy as np

from ogi.common.types import Floats
from ogi.core.compiler.jit import compiled_methods
from ogi.core.families.distribution import Parameters
from ogi.core.families.gaussian.posteriors import NormalParameters
from ogi.core.families.hierarchy import total_of
from ogi.core.posteriors import Totals


@compiled_methods
class NormalHierarchy(NamedTuple):
    noise_variance: Floats
    typical_sd: Floats  # One value, in an array so that it can change.
    median_spread: float = 0.15
    log_spread_sd: float = 1.5

    def set_noise(self, sds: Floats) -> None:
        for arm in range(len(sds)):
            self.noise_variance[arm] = sds[arm] * sds[arm]
        self.typical_sd[0] = math.sqrt(total_of(self.noise_variance) / len(sds))

    def prior_with(self, centre: float, spread: float) -> tuple[float, float]:
        return centre, spread * self.typical_sd[0]

    def variance_per_pull(self, spread: float, arm: int, pulls: float) -> float:
        """Return the variance of the arm's summed reward, divided by its pulls."""
        prior_sd = spread * self.typical_sd[0]
        return self.noise_variance[arm] + pulls * prior_sd * prior_sd

    def log_evidence(self, centre: float, spread: float, totals: Totals) -> float:
        evidence = 0.0
        for arm in range(len(totals.pulls)):
            pulls = totals.pulls[arm]
            variance = self.variance_per_pull(spread, arm, pulls)
            surplus = totals.reward[arm] - pulls * centre
            squared_z = surplus * surplus / (max(pulls, 1e-200) * variance)
            evidence -= 0.5 * (math.log(variance) + squared_z)
        return evidence

    def pooled(self, spread: float, totals: Totals) -> tuple[float, float]:
        precision = weighted_reward = 0.0
        for arm in range(len(totals.pulls)):
            variance = self.variance_per_pull(spread, arm, totals.pulls[arm])
            precision += totals.pulls[arm] / variance
            weighted_reward += totals.reward[arm] / variance
        return weighted_reward / precision, precision


class IdentityLink:
    longest_step = math.inf

    def of(self, means: Floats) -> Floats:
        return means

    def mean_at(self, points: Floats) -> Floats:
        return points

    def of_counts(self, pulls: Floats, reward: Floats) -> Floats:
        return reward / np.where(pulls > 0, pulls, 1.0)

    def cumulant(self, points: Floats) -> Floats:
        return 0.5 * points**2

    def variance(self, means: Floats) -> Floats:
        return np.ones_like(means)

    def third_derivative(self, means: Floats) -> Floats:
        return np.zeros_like(means)

    def distribution(self, means: Floats, weights: Floats, noise_sd: Floats) -> Parameters:
        return NormalParameters(means, noise_sd / np.sqrt(weights))
