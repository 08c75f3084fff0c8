"""Greedy, uniform, and their mixture ε-greedy (Sutton and Barto 2018)."""

import math
from typing import NamedTuple

from ogi.common.types import Floats, Integers, Record
from ogi.common.validation import Share
from ogi.core.compiler.jit import compiled_methods
from ogi.core.indices.floors import bonus_floor
from ogi.core.indices.index import Index, Trend
from ogi.core.numerics.streams import pick, uniform
from ogi.core.policies.config import Policy, PolicyConfig
from ogi.core.policies.selection.scoreboard import scoreboard
from ogi.core.policies.selection.select import select
from ogi.core.posteriors import Posteriors
from ogi.core.problem import Problem


@compiled_methods
class PosteriorMean(NamedTuple):
    def index_of(self, posteriors: Posteriors, arm: int, t: int) -> float:
        return posteriors.beliefs[arm].mean


class Greedy(PolicyConfig):
    """The highest posterior mean."""

    title = "Greedy"
    is_short_sighted = True
    ignores_step_in_batch = True
    counts_pending = False  # A reward equal to the mean leaves the mean as it is.

    def build(self, problem: Problem) -> Policy:
        return select(problem, Index(PosteriorMean(), Trend.STEADY, bonus_floor(0.0)))

    def nanoseconds_per_pull(self, problem: Problem) -> float:
        return 10.0


@compiled_methods
class EpsilonGreedyScores(NamedTuple):
    """The average rewards, or a tie on the steps that explore."""

    epsilon: float

    def prepare(self, posteriors: Posteriors, arm: int) -> None:
        pass

    def fill_scores(self, posteriors: Posteriors, t: int, stream: Record, scores: Floats) -> None:
        explores = uniform(stream) < self.epsilon  # Then the arms that have been tried all tie.
        for arm in range(len(scores)):
            belief = posteriors.beliefs[arm]
            if not belief.pulls:
                scores[arm] = math.inf
            elif explores:
                scores[arm] = 0.0
            else:
                scores[arm] = belief.reward / belief.pulls


class EpsilonGreedy(PolicyConfig):
    """Each arm once, then the highest average reward, or with chance epsilon any arm."""

    title = "ε-greedy"
    uses_prior = False
    epsilon: Share = 0.1

    def build(self, problem: Problem) -> Policy:
        return scoreboard(problem, EpsilonGreedyScores(self.epsilon))


@compiled_methods
class AnyArm(NamedTuple):
    """Policy that draws one arm as a tie of all the arms would, without scoring any."""

    arms: int

    def reset(self, posteriors: Posteriors) -> None:
        pass

    def choose(self, posteriors: Posteriors, t: int, stream: Record) -> int:
        return pick(stream, self.arms)

    def choose_among(self, posteriors: Posteriors, t: int, stream: Record, among: Integers) -> int:
        return among[pick(stream, len(among))]

    def update(self, posteriors: Posteriors, arm: int) -> None:
        pass


@compiled_methods
class EqualScores(NamedTuple):
    """Scores that all tie, so that several plays take different arms at random."""

    def prepare(self, posteriors: Posteriors, arm: int) -> None:
        pass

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
        return 10.0 if problem.plays == 1 else super().nanoseconds_per_pull(problem)
