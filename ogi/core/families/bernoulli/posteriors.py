"""A Bernoulli arm's posterior is a Beta distribution."""

import math
from typing import NamedTuple

from ogi.common.types import Floats, Records
from ogi.core.compiler.jit import compiled, compiled_methods, fields
from ogi.core.numerics import beta as beta_dist
from ogi.core.posteriors import COMMON_FIELDS, NEGLIGIBLE_FALL

BELIEF = fields(**COMMON_FIELDS, alpha="f8", beta="f8", prior_alpha="f8", prior_beta="f8")


class BetaParameters(NamedTuple):
    alpha: Floats
    beta: Floats


@compiled_methods
class BetaPosteriors(NamedTuple):
    beliefs: Records

    def set_prior(self, arm: int, alpha: float, beta: float) -> None:
        self.beliefs[arm].prior_alpha = alpha
        self.beliefs[arm].prior_beta = beta

    def set_totals(self, arm: int, pulls: float, reward: float) -> None:
        belief = self.beliefs[arm]
        alpha = belief.prior_alpha + reward
        beta = belief.prior_beta + max(pulls - reward, 0.0)
        belief.pulls = pulls
        belief.reward = reward
        belief.alpha = alpha
        belief.beta = beta
        belief.mean = alpha / (alpha + beta)
        belief.weight = alpha + beta

    def posterior_sd(self, arm: int) -> float:
        return beta_dist.sd(self.beliefs[arm].alpha, self.beliefs[arm].beta)

    def reward_variance(self, arm: int) -> float:
        belief = self.beliefs[arm]
        return belief.mean * belief.beta / belief.weight

    def reward_scale(self, arm: int) -> float:
        return 1.0

    def coordinates(self, arm: int) -> tuple[float, float]:
        return self.beliefs[arm].alpha, self.beliefs[arm].beta

    def one_step_gain(self, arm: int, rival: float, enough: float) -> float:
        belief = self.beliefs[arm]
        if belief.mean <= rival:
            return belief.mean * max((belief.alpha + 1.0) / (belief.weight + 1.0) - rival, 0.0)
        return (1.0 - belief.mean) * max(rival - belief.alpha / (belief.weight + 1.0), 0.0)

    def bulk(self, arm: int) -> tuple[float, float]:
        # A shape near 0 spreads the logit far, but the density still turns a corner about 1 wide.
        alpha = self.beliefs[arm].alpha + 0.5
        beta = self.beliefs[arm].beta + 0.5
        return math.log(alpha / beta), math.sqrt(1.0 / (alpha + 0.5) + 1.0 / (beta + 0.5))

    def support(self, arm: int) -> tuple[float, float]:
        alpha = self.beliefs[arm].alpha
        beta = self.beliefs[arm].beta
        centre = math.log(alpha / beta)
        return centre - distance_to_end(beta, alpha), centre + distance_to_end(alpha, beta)

    def mean_at(self, point: float) -> float:
        return beta_dist.logistic(point)[0]

    def features(self, point: float, origin: float) -> tuple[float, float]:
        shared = math.log1p(math.exp(-abs(point)))
        return min(point, 0.0) - shared, min(-point, 0.0) - shared

    def log_density_terms(self, arm: int, origin: float) -> tuple[float, float, float]:
        belief = self.beliefs[arm]
        return -beta_dist.log_beta(belief.alpha, belief.beta), belief.alpha, belief.beta

    def mass_below(self, arm: int, point: float, density: float) -> float:
        x, y = beta_dist.logistic(point)
        return beta_dist.tail(self.beliefs[arm].beta, self.beliefs[arm].alpha, y, x, density)

    def stein_factor(self, arm: int) -> float:
        return 1.0 / self.beliefs[arm].weight


@compiled
def distance_to_end(alpha: float, beta: float) -> float:
    """Return how far above its peak the support ends.

    Newton's method on a concave function stays on the far side.
    """
    distance = math.sqrt(2.0 * NEGLIGIBLE_FALL * (1.0 / alpha + 1.0 / beta))
    centre = math.log(alpha / beta)
    for _ in range(1000):
        x, y = beta_dist.logistic(centre + distance)
        surplus = beta_dist.log_fall(alpha, beta, distance) + NEGLIGIBLE_FALL
        if abs(surplus) < 3.0:
            break
        distance += surplus / (beta * x - alpha * y)
    return distance
