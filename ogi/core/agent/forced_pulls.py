"""Pulls that take the arms in turn, whatever the policy would choose.

They give every arm a least share at the start of each batch. They also make all the pulls of an
agent that fits its noise sds, until it has an estimate of them.
"""

import math
from typing import NamedTuple

import numpy as np

from ogi.common.types import Integers
from ogi.core.compiler.jit import compiled_methods
from ogi.core.problem import Problem

NOT_FORCED = -1


@compiled_methods
class ForcedPulls(NamedTuple):
    is_used: bool
    turns: Integers  # For each lane, the next arm until its noise is estimated, then NOT_FORCED.
    arms: int
    batch: int
    in_whole_batch: int
    last_whole_step: int
    in_short_batch: int  # The horizon may cut the last batch short.

    def take_forced_arm(self, t: int, lane: int) -> int:
        """Return the arm that this pull of step t must take, or NOT_FORCED."""
        if not self.is_used:
            return NOT_FORCED
        turn = self.turns[lane]
        if turn != NOT_FORCED:
            self.turns[lane] = (turn + 1) % self.arms
            return turn
        position = (t - 1) % self.batch
        if t <= self.last_whole_step:
            forced = self.in_whole_batch
        else:
            forced = self.in_short_batch
        if position < forced:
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


def least_pulls(problem: Problem, batch: int) -> int:
    """Return how many pulls each arm is sure of, in a batch of this size."""
    return min(math.ceil(problem.min_share * batch - 1e-9), batch // problem.arms)


def forced_pulls_of(problem: Problem, lanes: int) -> ForcedPulls:
    short_batch = problem.horizon % problem.batch
    return ForcedPulls(
        is_used=problem.fits_noise or problem.min_share > 0.0,
        turns=np.full(lanes, 0 if problem.fits_noise else NOT_FORCED, np.int64),
        arms=problem.arms,
        batch=problem.batch,
        in_whole_batch=problem.arms * least_pulls(problem, problem.batch),
        last_whole_step=problem.horizon - short_batch,
        in_short_batch=problem.arms * least_pulls(problem, short_batch),
    )


def is_taking_turns(forced: ForcedPulls) -> bool:
    """Tell whether any lane still awaits an estimate of its noise."""
    return forced.is_used and bool(forced.turns.max() != NOT_FORCED)


def is_forced(forced: ForcedPulls, t: int, lane: int) -> bool:
    """Tell whether step t will be forced, without taking a turn."""
    return forced._replace(turns=forced.turns.copy()).take_forced_arm(t, lane) != NOT_FORCED
