"""Normal rewards of known sd, with normal beliefs."""

import math
from typing import NamedTuple

import numpy as np

from ogi.families.beliefs import BELIEF, NEGLIGIBLE_FALL
from ogi.families.setting import Setting
from ogi.numerics import normal as normal_law
from ogi.numerics.compilation import Record, Records, compiled_methods, records
from ogi.numerics.samplers import normal


@compiled_methods
class Gaussian(NamedTuple):
    beliefs: Records

    def learn(self, arm: int, pulls: float, reward: float) -> None:
        belief = self.beliefs[arm]
        weight = belief.prior_weight + pulls
        belief.pulls, belief.reward, belief.weight = pulls, reward, weight
        belief.mean = belief.prior_mean + (reward - pulls * belief.prior_mean) / weight

    def posterior_sd(self, arm: int) -> float:
        return self.beliefs[arm].noise_sd / math.sqrt(self.beliefs[arm].weight)

    def reward_variance(self, arm: int) -> float:
        return self.beliefs[arm].noise_sd ** 2

    def draw_mean(self, stream: Record, first: float, second: float) -> float:
        return first + second * normal(stream)

    def draw_reward(self, stream: Record, arm: int, mean: float) -> float:
        return mean + self.beliefs[arm].noise_sd * normal(stream)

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
        precision, centre = 1.0 / self.stein_factor(arm), self.beliefs[arm].mean - origin
        constant = 0.5 * (math.log(precision / (2.0 * math.pi)) - precision * centre * centre)
        return constant, precision * centre, -0.5 * precision

    def mass_below(self, arm: int, point: float, density: float) -> float:
        return normal_law.tail((self.beliefs[arm].mean - point) / self.posterior_sd(arm))

    def stein_factor(self, arm: int) -> float:
        return self.beliefs[arm].noise_sd ** 2 / self.beliefs[arm].weight


def gaussian_priors(setting: Setting) -> Gaussian:
    beliefs = records(setting.arms, BELIEF)
    beliefs.prior_mean, sd = setting.parameters(setting.prior)
    beliefs.noise_sd = np.broadcast_to(setting.noise_sd, setting.arms)
    beliefs.prior_weight = (beliefs.noise_sd / sd) ** 2
    return Gaussian(beliefs)
