"""Counts per exposure are compared by their logarithms."""

import numpy as np

from ogi.common.types import Floats
from ogi.core.families.distribution import Parameters
from ogi.core.families.poisson.posteriors import GammaParameters


class LogLink:
    """This is the `Link` of Poisson arms."""

    longest_step = 2.0

    def of(self, means: Floats) -> Floats:
        return np.log(np.maximum(means, 1e-30))

    def mean_at(self, points: Floats) -> Floats:
        return np.exp(np.minimum(points, 50.0))

    def of_counts(self, pulls: Floats, reward: Floats) -> Floats:
        return np.log((reward + 0.5) / np.where(pulls > 0, pulls, 1.0))

    def cumulant(self, points: Floats) -> Floats:
        return self.mean_at(points)

    def slope(self, means: Floats) -> Floats:
        return means

    def bend(self, means: Floats) -> Floats:
        return means

    def law(self, means: Floats, weights: Floats, noise_sd: Floats) -> Parameters:
        return GammaParameters(means * weights, weights)
