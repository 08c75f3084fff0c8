"""A Gaussian arm's posterior is a normal distribution."""

import math
from typing import NamedTuple

from ogi.common.types import Floats, Records
from ogi.core.compiler.jit import compiled_methods, fields
from ogi.core.numerics import normal as normal_dist
from ogi.core.posteriors import COMMON_FIELDS, NEGLIGIBLE_FALL

BELIEF = fields(**COMMON_FIELDS, prior_mean="f8", prior_weight="f8", noise_sd="f8")
_UNDERFLOW_Z = 35.0


class NormalParameters(NamedTuple):
    mean: Floats
    sd: Floats


@compiled_methods
class NormalPosteriors(NamedTuple):
    beliefs: Records

    def set_noise(self, arm: int, sd: float) -> None:
        """Give the arm another noise sd. Its prior must then be set again."""
        self.beliefs[arm].noise_sd = sd

    def set_prior(self, arm: int, mean: float, sd: float) -> None:
        belief = self.beliefs[arm]
        belief.prior_mean = mean
        belief.prior_weight = (belief.noise_sd / sd) ** 2

    def set_totals(self, arm: int, pulls: float, reward: float) -> None:
        belief = self.beliefs[arm]
        weight = belief.prior_weight + pulls
        belief.pulls = pulls
        belief.reward = reward
        belief.weight = weight
        belief.mean = belief.prior_mean + (reward - pulls * belief.prior_mean) / weight

    def posterior_sd(self, arm: int) -> float:
        return self.beliefs[arm].noise_sd / math.sqrt(self.beliefs[arm].weight)

    def reward_variance(self, arm: int) -> float:
        return self.beliefs[arm].noise_sd ** 2

    def reward_scale(self, arm: int) -> float:
        return self.beliefs[arm].noise_sd

    def coordinates(self, arm: int) -> tuple[float, float]:
        return self.beliefs[arm].weight, 1.0

    def one_step_gain(self, arm: int, rival: float, enough: float) -> float:
        belief = self.beliefs[arm]
        precision = belief.weight * (belief.weight + 1.0) / (belief.noise_sd * belief.noise_sd)
        half = 0.5 * (belief.mean - rival) ** 2 * precision
        # E[(Z - z)+] is below the density over 1 + z², and the exponential is above the start of
        # its series.
        exponential = 1.0 + half * (1.0 + half * (1 / 2 + half * (1 / 6 + half * (1 / 24))))
        fall = (1.0 + 2.0 * half) * exponential
        if (enough * fall) ** 2 * precision > 0.16:
            return 0.0
        drift = belief.noise_sd / math.sqrt(belief.weight * (belief.weight + 1.0))
        return drift * normal_dist.excess(min(abs(belief.mean - rival) / drift, _UNDERFLOW_Z))

    def bulk(self, arm: int) -> tuple[float, float]:
        return self.beliefs[arm].mean, self.posterior_sd(arm)

    def support(self, arm: int) -> tuple[float, float]:
        reach = math.sqrt(2.0 * NEGLIGIBLE_FALL) * self.posterior_sd(arm)
        return self.beliefs[arm].mean - reach, self.beliefs[arm].mean + reach

    def mean_at(self, point: float) -> float:
        return point

    def features(self, point: float, origin: float) -> tuple[float, float]:
        return point - origin, (point - origin) ** 2

    def log_density_terms(self, arm: int, origin: float) -> tuple[float, float, float]:
        precision = 1.0 / self.stein_factor(arm)
        centre = self.beliefs[arm].mean - origin
        constant = 0.5 * (math.log(precision / (2.0 * math.pi)) - precision * centre * centre)
        return constant, precision * centre, -0.5 * precision

    def mass_below(self, arm: int, point: float, density: float) -> float:
        return normal_dist.tail((self.beliefs[arm].mean - point) / self.posterior_sd(arm))

    def stein_factor(self, arm: int) -> float:
        return self.beliefs[arm].noise_sd ** 2 / self.beliefs[arm].weight
