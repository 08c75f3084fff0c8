"""Forced pulls give every arm a least share of each batch.

Those pulls come first, in turn, and the policy chooses the rest.
"""

import math
from typing import NamedTuple

from ogi.core.compiler.jit import compiled_methods
from ogi.core.problem import Problem

NOT_FORCED = -1


@compiled_methods
class ForcedPulls(NamedTuple):
    """How many pulls at the start of a batch are forced."""

    arms: int
    batch: int
    in_whole_batch: int
    last_whole_step: int
    in_short_batch: int  # The horizon may cut the last batch short.

    def forced_arm(self, t: int) -> int:
        """Return the arm that must be pulled at step t, or NOT_FORCED."""
        if not self.in_whole_batch:
            return NOT_FORCED
        position = (t - 1) % self.batch
        if t <= self.last_whole_step:
            forced = self.in_whole_batch
        else:
            forced = self.in_short_batch
        if position < forced:
            return position % self.arms
        return NOT_FORCED


def least_pulls(problem: Problem, batch: int) -> int:
    """Return how many pulls each arm is sure of, in a batch of this size."""
    return min(math.ceil(problem.min_share * batch - 1e-9), batch // problem.arms)


def forced_pulls_of(problem: Problem) -> ForcedPulls:
    short_batch = problem.horizon % problem.batch
    return ForcedPulls(
        arms=problem.arms,
        batch=problem.batch,
        in_whole_batch=problem.arms * least_pulls(problem, problem.batch),
        last_whole_step=problem.horizon - short_batch,
        in_short_batch=problem.arms * least_pulls(problem, short_batch),
    )
