"""Draw Bernoulli arms' true means, their rewards, and posterior samples."""

from typing import NamedTuple

from ogi.common.types import Floats, Record
from ogi.core.compiler.intrinsics import local_copy
from ogi.core.compiler.jit import compiled_methods
from ogi.core.numerics.beta import logistic
from ogi.core.numerics.samplers import beta_logit, gamma, gamma_spread
from ogi.core.numerics.streams import copy_stream, uniform
from ogi.core.posteriors import Posteriors


@compiled_methods
class BernoulliDraws(NamedTuple):
    """Sampler of a mean from a Beta distribution, and a reward of 0 or 1."""

    def draw_mean(self, stream: Record, alpha: float, beta: float) -> float:
        return logistic(beta_logit(stream, alpha, beta))[0]

    def draw_reward(self, stream: Record, arm: int, mean: float) -> float:
        return 1.0 * (uniform(stream) < mean)


@compiled_methods
class OddsSampler(NamedTuple):
    """Sampler of the odds θ / (1 - θ), a ratio of two gammas, which rank the arms as θ does."""

    in_logs: bool  # Needed for shapes below 1, whose draws underflow.
    spreads: Floats

    def prepare(self, posteriors: Posteriors, arm: int) -> None:
        self.spreads[arm, 0] = gamma_spread(posteriors.beliefs[arm].alpha)
        self.spreads[arm, 1] = gamma_spread(posteriors.beliefs[arm].beta)

    def fill_scores(self, posteriors: Posteriors, t: int, stream: Record, scores: Floats) -> None:
        beliefs = posteriors.beliefs
        if self.in_logs:
            for arm in range(len(scores)):
                scores[arm] = beta_logit(stream, beliefs[arm].alpha, beliefs[arm].beta)
            return
        local = local_copy(stream)
        for arm in range(len(scores)):
            of_successes = gamma(local, beliefs[arm].alpha, self.spreads[arm, 0])
            of_failures = gamma(local, beliefs[arm].beta, self.spreads[arm, 1])
            scores[arm] = of_successes / of_failures
        copy_stream(local, stream)

    def as_mean(self, score: float) -> float:
        return logistic(score)[0] if self.in_logs else score / (1.0 + score)
