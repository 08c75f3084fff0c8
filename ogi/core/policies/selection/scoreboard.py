"""The plain way to play is to score every arm at every step, and pull the highest."""

import math
from typing import NamedTuple

import numpy as np

from ogi.common.types import Floats, Integers, Record
from ogi.core.compiler.intrinsics import rarely_called
from ogi.core.compiler.jit import compiled, compiled_methods, inlined, struct, unsigned
from ogi.core.indices.index import Formula, Scorer
from ogi.core.numerics.streams import pick
from ogi.core.posteriors import Posteriors
from ogi.core.problem import Problem

_MOST_ARMS_TO_GUESS = 6


@inlined
def highest(scores: Floats, stream: Record) -> int:
    """Return the arm with the highest score. Ties are broken uniformly at random."""
    best = -math.inf
    winner = 0
    maybe_tied = False
    for arm in range(len(scores)):
        winner = arm if scores[arm] > best else winner
        maybe_tied |= scores[arm] == best
        best = max(best, scores[arm])
    if maybe_tied:
        return any_equal_to(scores, winner, stream)
    return winner


@compiled
def any_equal_to(scores: Floats, first: int, stream: Record) -> int:
    """Draw one of the arms whose score is that of `first`, which is the first of them."""
    rarely_called()
    tied = 0
    for arm in range(len(scores)):
        tied += scores[arm] == scores[first]
    wanted = pick(stream, tied)
    # Count the arms before the wanted one, since no branch here could be predicted.
    winner = seen = 0
    for arm in range(len(scores)):
        seen += scores[arm] == scores[first]
        winner += seen <= wanted
    return winner


@inlined
def take_highest(scores: Floats, stream: Record) -> tuple[int, float]:
    """Return the best arm and its score, and strike it out, so that the next play takes another."""
    arm = unsigned(highest(scores, stream))
    score = scores[arm]
    scores[arm] = -math.inf
    return arm, score


@inlined
def _leads_alone(scores: Floats, leader: int) -> bool:
    not_lower = 0
    for arm in range(len(scores)):
        not_lower += scores[arm] >= scores[leader]
    return not_lower == 1


@inlined
def highest_among(scores: Floats, stream: Record, among: Integers) -> int:
    """Return the best of these arms, which are in rising order. It overwrites the scores."""
    for place in range(len(among)):
        scores[place] = scores[among[place]]
    return among[highest(scores[: len(among)], stream)]


@compiled_methods
class Scoreboard(NamedTuple):
    """Policy that scores the arms once a step, and gives each play the highest that is left."""

    scorer: Scorer
    scores: Floats
    plays: int
    state: Record
    winning_scores: Floats  # The scores of the step's plays, from the last backwards.

    def reset(self, posteriors: Posteriors) -> None:
        for arm in range(len(self.scores)):
            self.scorer.prepare(posteriors, arm)

    def choose(self, posteriors: Posteriors, t: int, stream: Record) -> int:
        if self.state.plays_left == 0:
            self.scorer.fill_scores(posteriors, t, stream, self.scores)
            self.state.plays_left = self.plays
        self.state.plays_left -= 1
        # The processor can guess this branch, and run ahead before the scores are known.
        arm = unsigned(self.state.last_arm)
        if len(self.scores) > _MOST_ARMS_TO_GUESS or not _leads_alone(self.scores, arm):
            arm = self.state.last_arm = unsigned(highest(self.scores, stream))
        self.winning_scores[unsigned(self.state.plays_left)] = self.scores[arm]
        self.scores[arm] = -math.inf
        return arm

    def choose_among(self, posteriors: Posteriors, t: int, stream: Record, among: Integers) -> int:
        self.scorer.fill_scores(posteriors, t, stream, self.scores)
        return highest_among(self.scores, stream, among)

    def update(self, posteriors: Posteriors, arm: int) -> None:
        self.scorer.prepare(posteriors, arm)


@compiled_methods
class EveryIndex(NamedTuple):
    formula: Formula

    def prepare(self, posteriors: Posteriors, arm: int) -> None:
        pass

    def fill_scores(self, posteriors: Posteriors, t: int, stream: Record, scores: Floats) -> None:
        for arm in range(len(scores)):
            scores[arm] = self.formula.index_of(posteriors, arm, t)


def scoreboard(problem: Problem, scorer: Scorer) -> Scoreboard:
    return Scoreboard(
        scorer=scorer,
        scores=np.zeros(problem.arms),
        plays=problem.plays,
        state=struct(plays_left="i8", last_arm="i8"),
        winning_scores=np.zeros(problem.plays),
    )
