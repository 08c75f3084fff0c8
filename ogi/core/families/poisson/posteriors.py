"""A Poisson arm's posterior is a Gamma distribution.

A belief's `weight` is its rate, and `alpha` its shape.
"""

import math
from typing import NamedTuple

import numpy as np

from ogi.common.types import Floats, Records
from ogi.core.compiler.jit import compiled, compiled_methods, fields
from ogi.core.families.bernoulli.posteriors import distance_to_end
from ogi.core.families.poisson import TRIALS
from ogi.core.numerics import beta as beta_dist
from ogi.core.posteriors import COMMON_FIELDS, NEGLIGIBLE_FALL

BELIEF = fields(**COMMON_FIELDS, alpha="f8", prior_alpha="f8", prior_weight="f8")


class GammaParameters(NamedTuple):
    shape: Floats
    rate: Floats


@compiled_methods
class GammaPosteriors(NamedTuple):
    beliefs: Records

    def set_prior(self, arm: int, shape: float, rate: float) -> None:
        self.beliefs[arm].prior_alpha = shape
        self.beliefs[arm].prior_weight = rate

    def set_totals(self, arm: int, pulls: float, reward: float) -> None:
        belief = self.beliefs[arm]
        alpha = belief.prior_alpha + reward
        weight = belief.prior_weight + pulls
        belief.pulls = pulls
        belief.reward = reward
        belief.alpha = alpha
        belief.weight = weight
        belief.mean = alpha / weight

    def posterior_sd(self, arm: int) -> float:
        return math.sqrt(self.beliefs[arm].alpha) / self.beliefs[arm].weight

    def reward_variance(self, arm: int) -> float:
        return self.beliefs[arm].mean

    def reward_scale(self, arm: int) -> float:
        return 1.0

    def coordinates(self, arm: int) -> tuple[float, float]:
        return self.beliefs[arm].alpha, self.beliefs[arm].weight

    def one_step_gain(self, arm: int, rival: float, enough: float) -> float:
        return _one_step_gain(self.beliefs[arm].alpha, self.beliefs[arm].weight, rival)

    def bulk(self, arm: int) -> tuple[float, float]:
        alpha = self.beliefs[arm].alpha + 0.5
        return math.log(alpha / self.beliefs[arm].weight), 1.0 / math.sqrt(alpha + 0.5)

    def support(self, arm: int) -> tuple[float, float]:
        alpha = self.beliefs[arm].alpha
        centre = math.log(self.beliefs[arm].mean)
        return centre - distance_to_end(TRIALS, alpha), centre + _distance_above(alpha)

    def mean_at(self, point: float) -> float:
        return math.exp(point)

    def features(self, point: float, origin: float) -> tuple[float, float]:
        return point, math.exp(point)

    def log_density_terms(self, arm: int, origin: float) -> tuple[float, float, float]:
        belief = self.beliefs[arm]
        at_peak = belief.alpha * (math.log(belief.mean) - 1.0)
        return (
            math.log(beta_dist.peak(belief.alpha, TRIALS)) - at_peak,
            belief.alpha,
            -belief.weight,
        )

    def mass_below(self, arm: int, point: float, density: float) -> float:
        x = math.exp(point) * self.beliefs[arm].weight / TRIALS
        return beta_dist.tail(TRIALS, self.beliefs[arm].alpha, 1.0, x, density)

    def stein_factor(self, arm: int) -> float:
        return 1.0 / self.beliefs[arm].weight


@compiled
def _distance_above(alpha: float) -> float:
    """Return where alpha · (e^d - 1 - d) reaches the negligible fall, or a little beyond."""
    share = NEGLIGIBLE_FALL / alpha
    return math.log1p(share + math.sqrt(2.0 * share))


@compiled
def _one_step_gain(alpha: float, weight: float, rival: float) -> float:
    """The next reward is negative binomial, and its upper tail is a Beta tail."""
    # The reward that would bring the mean level with the rival's.
    needed = rival * (weight + 1.0) - alpha
    if needed <= 0.0:
        return 0.0
    count = np.floor(needed) + 1.0
    surplus = alpha / weight - needed
    x = 1.0 / (weight + 1.0)
    y = weight / (weight + 1.0)
    log_fall = beta_dist.log_fall(count, alpha, math.log(alpha / (weight * count)))
    density = beta_dist.peak(count, alpha) * math.exp(log_fall)
    if surplus > 0.0:
        crossing = beta_dist.tail(count, alpha, x, y, density)
    else:
        crossing = beta_dist.tail(alpha, count, y, x, density)
    return max(density / y - abs(surplus) * crossing, 0.0) * x
