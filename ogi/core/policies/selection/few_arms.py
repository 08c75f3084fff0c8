"""On few arms, an index that is centre + width · z costs less to compute than a tree of ceilings.

The argument is `lazy_argmax`'s. z never falls as t rises, so the other arms' indices at a later
step, the *expiry*, bound them until then. While the leader's floor is above the highest of those,
it is pulled again. Otherwise every arm is scored.
"""

import math
from typing import NamedTuple

import numpy as np

from ogi.common.types import Floats, Record
from ogi.core.compiler.jit import compiled_methods, inlined, struct, unsigned
from ogi.core.indices.floors import Floor
from ogi.core.indices.linear import LinearInZ
from ogi.core.policies.config import Streak
from ogi.core.policies.selection.scoreboard import highest
from ogi.core.posteriors import Posteriors
from ogi.core.problem import Problem

MOST_ARMS = 16
LAST_STEP = 8000  # Later, indices crowd together, and each arm needs its own expiry.
# The rivals' rise until the expiry may use up this share of the leader's lead.
_SHARE_OF_LEAD = 0.5


@compiled_methods
class FewArms(NamedTuple):
    """Policy that keeps one bound on all the idle arms."""

    formula: LinearInZ
    floor: Floor
    state: Record
    centres: Floats  # These two are up to date for every arm but the leader.
    widths: Floats
    scores: Floats

    def reset(self, posteriors: Posteriors) -> None:
        self.state.leader = 0
        self.state.expiry = 0
        for arm in range(len(self.scores)):
            self.follow(posteriors, arm)

    def choose(self, posteriors: Posteriors, t: int, stream: Record) -> int:
        state = self.state
        leader = unsigned(state.leader)
        if t <= state.expiry and self.floor.stays_above(posteriors, leader, state.rival):
            return leader
        return _choose_afresh(self, posteriors, t, stream)

    def streak(self, posteriors: Posteriors, arm: int) -> Streak:
        slack, cost = self.floor.line(posteriors, arm, self.state.rival)
        return Streak(self.state.expiry, slack, cost)

    def update(self, posteriors: Posteriors, arm: int) -> None:
        if arm != self.state.leader:
            self.state.expiry = 0
            self.follow(posteriors, arm)

    def follow(self, posteriors: Posteriors, arm: int) -> None:
        self.centres[arm], self.widths[arm] = self.formula.centre_and_width(posteriors, arm)


@inlined
def _choose_afresh(policy: FewArms, posteriors: Posteriors, t: int, stream: Record) -> int:
    formula, floor, state, centres, widths, scores = policy
    policy.follow(posteriors, unsigned(state.leader))
    z = formula.z.recall(t)
    for arm in range(len(scores)):
        scores[arm] = centres[arm] + widths[arm] * z
    leader = state.leader = unsigned(highest(scores, stream))

    rival, width = _of_rivals(policy, leader, z)
    steps = _SHARE_OF_LEAD * (scores[leader] - rival) / (width * (formula.z.recall(t + 1) - z))
    longest = 0.25 * t + 8.0
    state.expiry = t + int(steps if 0.0 <= steps < longest else longest)
    state.rival, _ = _of_rivals(policy, leader, formula.z.recall(state.expiry))
    floor.anchor(posteriors, leader, t, scores[leader], state.rival)
    return leader


@inlined
def _of_rivals(policy: FewArms, leader: int, z: float) -> tuple[float, float]:
    """Return the other arms' highest index at this z, and their greatest width."""
    index = -math.inf
    width = 0.0
    for arm in range(len(policy.scores)):
        if arm != leader:
            index = max(index, policy.centres[arm] + policy.widths[arm] * z)
            width = max(width, policy.widths[arm])
    return index, width


def few_arms(problem: Problem, formula: LinearInZ, floor: Floor) -> FewArms:
    state = struct(leader="i8", expiry="i8", rival="f8")
    return FewArms(formula, floor, state, *np.zeros((3, problem.arms)))
