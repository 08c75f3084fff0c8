"""Amounts are compared by their differences."""

import math

import numpy as np

from ogi.common.types import Floats
from ogi.core.families.distribution import Parameters
from ogi.core.families.gaussian.posteriors import NormalParameters


class IdentityLink:
    """This is the `Link` of Gaussian arms."""

    longest_step = math.inf

    def of(self, means: Floats) -> Floats:
        return means

    def mean_at(self, points: Floats) -> Floats:
        return points

    def of_counts(self, pulls: Floats, reward: Floats) -> Floats:
        return reward / np.where(pulls > 0, pulls, 1.0)

    def cumulant(self, points: Floats) -> Floats:
        return 0.5 * points**2

    def slope(self, means: Floats) -> Floats:
        return np.ones_like(means)

    def bend(self, means: Floats) -> Floats:
        return np.zeros_like(means)

    def law(self, means: Floats, weights: Floats, noise_sd: Floats) -> Parameters:
        return NormalParameters(means, noise_sd / np.sqrt(weights))
