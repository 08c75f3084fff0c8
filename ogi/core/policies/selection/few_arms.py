"""On few arms, bracketing every index costs less than keeping a tree of ceilings.

The argument is `lazy_argmax`'s. The indices never fall as t rises, so the other arms' upper bounds
at a later step, the *expiry*, hold until then. While the leader's floor is above the highest of
them, it is pulled again. Otherwise every arm is bracketed. An index is solved only if the brackets
leave the highest in doubt.
"""

import math
from typing import NamedTuple

import numpy as np

from ogi.common.types import Floats, Record
from ogi.core.compiler.intrinsics import rarely_called
from ogi.core.compiler.jit import compiled, compiled_methods, inlined, struct, unsigned
from ogi.core.indices.brackets import Brackets
from ogi.core.indices.floors import Floor
from ogi.core.indices.index import Formula, Index
from ogi.core.policies.config import Streak
from ogi.core.policies.selection.scoreboard import any_equal_to, highest
from ogi.core.posteriors import Posteriors
from ogi.core.problem import Problem

# These steer the work, and never change a pull.
_SHARE_OF_LEAD = 0.5  # The rivals' rise until the expiry may use up this share of the lead.
_LOOSEST_SHARE = 0.25  # A rival's bracket is tightened if it is wider than this share of the lead.
_MOST_TIGHTENINGS = 3
_SHORTEST_STREAK = 2.0


@compiled_methods
class FewArms(NamedTuple):
    """Policy that keeps one bound on all the idle arms."""

    formula: Formula
    floor: Floor
    brackets: Brackets  # They are up to date for every arm but the leader.
    is_in_means: bool  # Whether the index is on the scale of the means.
    state: Record
    highs: Floats

    def reset(self, posteriors: Posteriors) -> None:
        self.state.leader = 0
        self.state.expiry = 0
        for arm in range(len(self.highs)):
            self.brackets.follow(posteriors, arm)

    def choose(self, posteriors: Posteriors, t: int, stream: Record) -> int:
        state = self.state
        leader = unsigned(state.leader)
        if t <= state.expiry and self.floor.stays_above(posteriors, leader, state.rival):
            return leader
        return _choose_afresh(self, posteriors, t, stream)

    def streak(self, posteriors: Posteriors, arm: int) -> Streak:
        if self.state.expiry == 0:
            return Streak(0, 0.0, 0.0)
        slack, cost = self.floor.line(posteriors, arm, self.state.rival)
        return Streak(self.state.expiry, slack, cost)

    def update(self, posteriors: Posteriors, arm: int) -> None:
        if arm != self.state.leader:
            self.state.expiry = 0
            self.brackets.follow(posteriors, arm)


@inlined
def _choose_afresh(policy: FewArms, posteriors: Posteriors, t: int, stream: Record) -> int:
    state = policy.state
    brackets = policy.brackets
    brackets.follow(posteriors, unsigned(state.leader))
    level = brackets.level_at(t)
    if brackets.are_exact():
        leader, low, rival = _score_all(policy, level, stream)
    else:
        leader, low, rival = _bracket_all(policy, level)
        if not rival < low:
            leader, low, rival = _settle_doubt(policy, posteriors, t, low, stream)
    leader = state.leader = unsigned(leader)

    state.expiry = 0
    if _may_lead_for_long(policy, posteriors.beliefs[leader], low, rival):
        state.expiry = _expiry(policy, leader, low - rival, t, level)
        state.rival = _ceiling_of_rivals(policy, leader, low, brackets.level_at(state.expiry))
        policy.floor.anchor(posteriors, leader, t, low, state.rival)
    return leader


@inlined
def _score_all(policy: FewArms, level: float, stream: Record) -> tuple[int, float, float]:
    """Return the arm with the highest index, that index, and the next highest."""
    leader = 0
    best = second = -math.inf
    for arm in range(len(policy.highs)):
        _, index = policy.brackets.bounds(arm, level)
        policy.highs[arm] = index
        leader = arm if index > best else leader
        second = max(second, min(best, index))
        best = max(best, index)
    if second == best:
        leader = any_equal_to(policy.highs, leader, stream)
    return leader, best, second


@inlined
def _bracket_all(policy: FewArms, level: float) -> tuple[int, float, float]:
    """Return the arm with the highest lower bound, that bound, and a bound on the others."""
    leader = 0
    best_low = leaders_high = rival = -math.inf
    for arm in range(len(policy.highs)):
        low, high = policy.brackets.bounds(arm, level)
        policy.highs[arm] = high
        leads = low > best_low
        rival = max(rival, leaders_high if leads else high)
        leader = arm if leads else leader
        leaders_high = high if leads else leaders_high
        best_low = max(best_low, low)
    return leader, best_low, rival


@compiled
def _settle_doubt(
    policy: FewArms, posteriors: Posteriors, t: int, low: float, stream: Record
) -> tuple[int, float, float]:
    """Return the arm with the highest index, a bound below it, and one above the others'."""
    rarely_called()
    highs = policy.highs
    level = policy.brackets.level_at(t)
    for _ in range(_MOST_TIGHTENINGS):
        policy.brackets.tighten(_widest_in_doubt(policy, level, low), level)
        leader, low, rival = _bracket_all(policy, level)
        if rival < low:
            return leader, low, rival
    for arm in range(len(highs)):
        if highs[arm] >= low:
            highs[arm] = policy.formula.index_of(posteriors, arm, t)
    leader = highest(highs, stream)
    return leader, highs[leader], highs[leader]


@inlined
def _widest_in_doubt(policy: FewArms, level: float, best_low: float) -> int:
    """Return the arm that may be highest and has the widest bracket."""
    widest = 0
    width = 0.0
    for arm in range(len(policy.highs)):
        low, high = policy.brackets.bounds(arm, level)
        if high >= best_low and high - low > width:
            widest = arm
            width = high - low
    return widest


@inlined
def _may_lead_for_long(policy: FewArms, belief: Record, index: float, rival: float) -> bool:
    """A usual pull lowers a floor by about (rival - mean) / weight, so a lead lasts that long."""
    cost = rival - belief.mean if policy.is_in_means else 0.0
    return (index - rival) * belief.weight > _SHORTEST_STREAK * cost


@inlined
def _expiry(policy: FewArms, leader: int, lead: float, t: int, level: float) -> int:
    """Return a step by which the rivals can have gained a share of the leader's lead."""
    pace = 0.0
    for arm in range(len(policy.highs)):
        pace = max(pace, 0.0 if arm == leader else policy.brackets.pace(arm, level))
    steps = _SHARE_OF_LEAD * lead / (pace * (policy.brackets.level_at(t + 1) - level))
    longest = 0.25 * t + 8.0
    return t + int(steps if 0.0 <= steps < longest else longest)


@inlined
def _ceiling_of_rivals(policy: FewArms, leader: int, leaders_low: float, level: float) -> float:
    ceiling = -math.inf
    for arm in range(len(policy.highs)):
        low, high = policy.brackets.bounds(arm, level)
        if high - low > _LOOSEST_SHARE * abs(leaders_low - low) and arm != leader:
            policy.brackets.tighten(arm, level)
            low, high = policy.brackets.bounds(arm, level)
        ceiling = max(ceiling, -math.inf if arm == leader else high)
    return ceiling


def few_arms(problem: Problem, index: Index, brackets: Brackets) -> FewArms:
    return FewArms(
        formula=index.formula,
        floor=index.floor,
        brackets=brackets,
        is_in_means=index.is_in_means,
        state=struct(leader="i8", expiry="i8", rival="f8"),
        highs=np.zeros(problem.arms),
    )
