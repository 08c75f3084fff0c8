"""Draw Poisson arms' true means, their rewards, and posterior samples."""

import math
from typing import NamedTuple

import numpy as np

from ogi.common.types import Floats, Record
from ogi.core.compiler.jit import compiled, compiled_methods, inlined
from ogi.core.families.poisson import TRIALS
from ogi.core.numerics.beta import peak
from ogi.core.numerics.samplers import gamma, gamma_spread, log_gamma_draw
from ogi.core.numerics.streams import uniform
from ogi.core.posteriors import Posteriors

_LEAST_FOR_REJECTION = 10.0


@inlined
def _by_inversion(u: float, mean: float) -> float:
    count = 0.0
    chance = math.exp(-mean)
    while u >= chance > 0.0:
        u = u - chance
        count = count + 1.0
        chance *= mean / count
    return count


@compiled
def _log_chance(count: float, mean: float) -> float:
    """Return the log chance of the count, in a form that keeps its digits at any mean."""
    if count == 0.0:
        return -mean
    return (
        math.log(peak(count, TRIALS) / count)
        + count * math.log1p((mean - count) / count)
        + (count - mean)
    )


@compiled
def _by_rejection(stream: Record, mean: float) -> float:
    """Draw by Hörmann's (1993) transformed rejection with squeeze. The constants are his."""
    b = 0.931 + 2.53 * math.sqrt(mean)
    a = -0.059 + 0.02483 * b
    while True:
        u = uniform(stream) - 0.5
        v = uniform(stream)
        edge = 0.5 - abs(u)
        count = np.floor((2.0 * a / edge + b) * u + mean + 0.43)
        if edge >= 0.07 and v <= 0.9277 - 3.6224 / (b - 2.0):
            return count
        height = v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (edge * edge) + b)
        if count >= 0.0 and math.log(height) <= _log_chance(count, mean):
            return count


@compiled_methods
class PoissonDraws(NamedTuple):
    def draw_mean(self, stream: Record, shape: float, rate: float) -> float:
        return math.exp(log_gamma_draw(stream, shape)) / rate

    def draw_reward(self, stream: Record, arm: int, mean: float) -> float:
        if mean >= _LEAST_FOR_REJECTION:
            return _by_rejection(stream, mean)
        return _by_inversion(uniform(stream), mean)


@compiled_methods
class GammaSampler(NamedTuple):
    in_logs: bool  # Needed for shapes below 1, whose draws underflow.
    spreads: Floats

    def prepare(self, posteriors: Posteriors, arm: int) -> None:
        self.spreads[arm] = gamma_spread(posteriors.beliefs[arm].alpha)

    def fill_scores(self, posteriors: Posteriors, t: int, stream: Record, scores: Floats) -> None:
        for arm in range(len(scores)):
            belief = posteriors.beliefs[arm]
            if self.in_logs:
                scores[arm] = log_gamma_draw(stream, belief.alpha) - math.log(belief.weight)
            else:
                scores[arm] = gamma(stream, belief.alpha, self.spreads[arm]) / belief.weight

    def as_mean(self, score: float) -> float:
        return math.exp(score) if self.in_logs else score
