"""The Gaussian indices that policies solve at each step, and the random draws."""

from typing import NamedTuple

from ogi.common.types import Floats, Record
from ogi.core.compiler.intrinsics import local_copy
from ogi.core.compiler.jit import compiled_methods
from ogi.core.families.gaussian.one_step import gaussian_one_step
from ogi.core.indices.memo import StateMemo
from ogi.core.indices.scaled import scaled_odds
from ogi.core.indices.schedule import Schedule, TailChance
from ogi.core.numerics.normal import tail_point
from ogi.core.numerics.samplers import normal
from ogi.core.numerics.streams import copy_stream
from ogi.core.posteriors import Posteriors


@compiled_methods
class NormalZ(NamedTuple):
    """OGI(1)'s z, or a quantile's.

    They share a type, so that their loop is compiled once.
    """

    is_quantile: bool
    schedule: Schedule = Schedule(0.0, 0.0)
    chance: TailChance = TailChance(1.0)

    def z_at(self, t: int) -> float:
        if self.is_quantile:
            return tail_point(self.chance.chance_at(t))
        return gaussian_one_step(self.schedule.odds_at(t))


@compiled_methods
class ScaledZ(NamedTuple):
    schedule: Schedule

    def solve(self, weight: float, unused: float, t: int) -> float:
        return gaussian_one_step(scaled_odds(self.schedule.odds_at(t), weight))


@compiled_methods
class ScaledIndex(NamedTuple):
    """Scaled OGI: mean + sd · z, where z is OGI(1)'s at the arm's own odds."""

    memo: StateMemo

    def index_of(self, posteriors: Posteriors, arm: int, t: int) -> float:
        belief = posteriors.beliefs[arm]
        return belief.mean + posteriors.posterior_sd(arm) * self.memo.recall(belief.weight, 0.0, t)


@compiled_methods
class NormalMeans(NamedTuple):
    def draw_mean(self, stream: Record, mean: float, sd: float) -> float:
        return mean + sd * normal(stream)


@compiled_methods
class NormalRewards(NamedTuple):
    noise_sd: Floats

    def draw_reward(self, stream: Record, arm: int, mean: float) -> float:
        return mean + self.noise_sd[arm] * normal(stream)


@compiled_methods
class NormalSampler(NamedTuple):
    """Sampler of normal posteriors, whose moments it keeps in plain arrays."""

    means: Floats
    sds: Floats

    def prepare(self, posteriors: Posteriors, arm: int) -> None:
        self.means[arm] = posteriors.beliefs[arm].mean
        self.sds[arm] = posteriors.posterior_sd(arm)

    def fill_scores(self, posteriors: Posteriors, t: int, stream: Record, scores: Floats) -> None:
        local = local_copy(stream)
        for arm in range(len(scores)):
            scores[arm] = self.means[arm] + self.sds[arm] * normal(local)
        copy_stream(local, stream)

    def as_mean(self, score: float) -> float:
        return score
