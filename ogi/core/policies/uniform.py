"""Uniform is the baseline that never learns."""

from typing import NamedTuple

from ogi.common.types import Floats, Record
from ogi.core.compiler.jit import compiled_methods
from ogi.core.numerics.streams import pick
from ogi.core.policies.config import Policy, PolicyConfig
from ogi.core.policies.selection.scoreboard import scoreboard
from ogi.core.posteriors import Posteriors
from ogi.core.problem import Problem


@compiled_methods
class AnyArm(NamedTuple):
    """Policy that draws one arm, without scoring any."""

    arm_count: int

    def reset(self, posteriors: Posteriors) -> None:
        pass

    def choose(self, posteriors: Posteriors, t: int, stream: Record) -> int:
        return pick(stream, self.arm_count)

    def update(self, posteriors: Posteriors, arm: int) -> None:
        pass


@compiled_methods
class EqualScores(NamedTuple):
    """Scores that all tie, so that several plays take different arms at random."""

    unused: int = 0

    def fill_scores(self, posteriors: Posteriors, t: int, stream: Record, scores: Floats) -> None:
        for arm in range(len(scores)):
            scores[arm] = 0.0


class Uniform(PolicyConfig):
    """An arm drawn uniformly at random."""

    title = "Uniform"
    has_scores = False
    counts_pending = False
    uses_prior = False

    def build(self, problem: Problem) -> Policy:
        if problem.plays == 1:
            return AnyArm(problem.arms)
        return scoreboard(problem, EqualScores())

    def nanoseconds_per_pull(self, problem: Problem) -> float:
        return 10.0
