"""Rates are compared by their log odds."""

import numpy as np
from scipy import special

from ogi.common.types import Floats
from ogi.core.families.bernoulli.posteriors import BetaParameters
from ogi.core.families.distribution import Parameters


class LogitLink:
    """This is the `Link` of Bernoulli arms."""

    longest_step = 2.0

    def of(self, means: Floats) -> Floats:
        return special.logit(np.clip(means, 1e-15, 1.0 - 1e-15))

    def mean_at(self, points: Floats) -> Floats:
        return 1.0 / (1.0 + np.exp(-np.maximum(points, -700.0)))

    def of_counts(self, pulls: Floats, reward: Floats) -> Floats:
        return np.log((reward + 0.5) / (np.maximum(pulls - reward, 0.0) + 0.5))

    def cumulant(self, points: Floats) -> Floats:
        return np.logaddexp(0.0, points)

    def slope(self, means: Floats) -> Floats:
        return means * (1.0 - means)

    def bend(self, means: Floats) -> Floats:
        return means * (1.0 - means) * (1.0 - 2.0 * means)

    def law(self, means: Floats, weights: Floats, noise_sd: Floats) -> Parameters:
        return BetaParameters(means * weights, (1.0 - means) * weights)
