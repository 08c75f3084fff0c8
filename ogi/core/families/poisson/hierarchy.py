"""Poisson arms as draws from one Gamma distribution, compared by their logarithms."""

import math
from typing import NamedTuple

import numpy as np

from ogi.common import limits
from ogi.common.types import Floats
from ogi.core.compiler.jit import compiled_methods
from ogi.core.families.distribution import Parameters
from ogi.core.families.hierarchy import pooled_counts, total_of
from ogi.core.families.poisson.posteriors import GammaParameters
from ogi.core.posteriors import Totals


@compiled_methods
class GammaHierarchy(NamedTuple):
    median_spread: float = 0.3
    log_spread_sd: float = 1.0
    smallest_shape: float = limits.SMALLEST_SHAPE

    def prior_with(self, centre: float, spread: float) -> tuple[float, float]:
        shape = max(1.0 / (spread * spread), self.smallest_shape)
        return shape, shape / centre

    def log_evidence(self, centre: float, spread: float, totals: Totals) -> float:
        shape, rate = self.prior_with(centre, spread)
        of_prior = math.lgamma(shape)
        evidence = 0.0
        for arm in range(len(totals.pulls)):
            pulls = totals.pulls[arm]
            events = totals.reward[arm]
            evidence += math.lgamma(shape + events) - of_prior
            evidence -= shape * math.log1p(pulls / rate) + events * math.log(rate + pulls)
        return evidence

    def pooled(self, spread: float, totals: Totals) -> tuple[float, float]:
        all_pulls = total_of(totals.pulls)
        centre = (total_of(totals.reward) + 0.5) / all_pulls  # Half an event keeps it off 0.
        exposure = 0.0
        for _ in range(2):
            exposure, events = pooled_counts(totals, 1.0 / (centre * (spread * spread)))
            centre = events / exposure + 0.5 / all_pulls
        return centre, exposure * centre


class LogLink:
    longest_step = 2.0

    def of(self, means: Floats) -> Floats:
        return np.log(np.maximum(means, 1e-30))

    def mean_at(self, points: Floats) -> Floats:
        return np.exp(np.minimum(points, 50.0))

    def of_counts(self, pulls: Floats, reward: Floats) -> Floats:
        return np.log((reward + 0.5) / np.where(pulls > 0, pulls, 1.0))

    def cumulant(self, points: Floats) -> Floats:
        return self.mean_at(points)

    def variance(self, means: Floats) -> Floats:
        return means

    def third_derivative(self, means: Floats) -> Floats:
        return means

    def distribution(self, means: Floats, weights: Floats, noise_sd: Floats) -> Parameters:
        return GammaParameters(means * weights, weights)
