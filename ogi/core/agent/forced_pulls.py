"""Pulls that take the arms in turn, whatever the policy would choose.

They give every arm a least share at the start of each batch. They also make all the pulls of an
agent that fits its noise sds, until it has an estimate of them.
"""

import math
from typing import NamedTuple

import numpy as np

from ogi.common.types import Integers
from ogi.core.batches import Batches
from ogi.core.compiler.jit import compiled_methods, inlined
from ogi.core.problem import Problem

NOT_FORCED = -1


@compiled_methods
class ForcedPulls(NamedTuple):
    is_used: bool
    turns: Integers  # For each lane, the next arm until its noise is estimated, then NOT_FORCED.
    arms: int
    min_share: float
    batches: Batches
    horizon: int  # It may cut the last batch short.

    def take_forced_arm(self, t: int, lane: int) -> int:
        """Return the arm that this pull of step t must take, or NOT_FORCED."""
        if not self.is_used:
            return NOT_FORCED
        turn = self.turns[lane]
        if turn != NOT_FORCED:
            self.turns[lane] = (turn + 1) % self.arms
            return turn
        before, last = self.batches.around(t)
        position = t - 1 - before
        size = min(last, self.horizon) - before
        if position < self.arms * _least_pulls(self.min_share, size, self.arms):
            return position % self.arms
        return NOT_FORCED

    def take_turn_among(self, among: Integers) -> int:
        """Return the first of these arms whose turn comes, or NOT_FORCED."""
        turn = self.turns[0]
        if turn == NOT_FORCED:
            return NOT_FORCED
        place = 0
        while place < len(among) and among[place] < turn:
            place += 1
        arm = among[place % len(among)]
        self.turns[0] = (arm + 1) % self.arms
        return arm


@inlined
def _least_pulls(min_share: float, batch: int, arms: int) -> int:
    return min(math.ceil(min_share * batch - 1e-9), batch // arms)


def least_pulls(problem: Problem, batch: int) -> int:
    """Return how many pulls each arm is sure of, in a batch of this size."""
    return _least_pulls(problem.min_share, batch, problem.arms)


def forced_pulls_of(problem: Problem, lanes: int) -> ForcedPulls:
    return ForcedPulls(
        is_used=problem.fits_noise or problem.min_share > 0.0,
        turns=np.full(lanes, 0 if problem.fits_noise else NOT_FORCED, np.int64),
        arms=problem.arms,
        min_share=float(problem.min_share),
        batches=problem.batches,
        horizon=problem.horizon,
    )


def is_taking_turns(forced: ForcedPulls) -> bool:
    """Tell whether any lane still awaits an estimate of its noise."""
    return forced.is_used and bool(forced.turns.max() != NOT_FORCED)


def is_forced(forced: ForcedPulls, t: int, lane: int) -> bool:
    """Tell whether step t will be forced, without taking a turn."""
    return forced._replace(turns=forced.turns.copy()).take_forced_arm(t, lane) != NOT_FORCED
