"""The highest index can mostly be found from bounds.

It pulls exactly the arms that scoring every arm would.

Each idle arm has a *ceiling*, which bounds its index until a later step, its *expiry*. For an index
that rises with t that is its value at the expiry, and for any other its present value. The arm just
pulled, the *leader*, has a *floor* that is cheap to keep. While the floor is above every ceiling,
the leader is pulled again and no index is computed. Otherwise indices are computed, for the arms
whose bounds overlap. A *bounder* may give brackets in their place, and then an index is solved only
if brackets overlap too.

Arms with the same belief need only one ceiling. So all but one of them, its *duplicates*, wait
outside the tree of ceilings, and name that one as their *representative*.
"""

import math
from typing import NamedTuple

import numpy as np

from ogi.common.types import Floats, Integers, Record, Records
from ogi.core.compiler.intrinsics import rarely_called
from ogi.core.compiler.jit import (
    compiled,
    compiled_methods,
    fields,
    inlined,
    records,
    struct,
    unsigned,
)
from ogi.core.indices.floors import Floor
from ogi.core.indices.index import Formula, Index, Trend
from ogi.core.numerics.streams import pick
from ogi.core.policies.config import Streak
from ogi.core.policies.selection.bounders import Bounder
from ogi.core.policies.selection.ceilings import (
    empty_tree,
    expire_all,
    expiry_of,
    set_ceiling,
    withdraw,
)
from ogi.core.policies.selection.scoreboard import highest_among
from ogi.core.posteriors import Posteriors, are_alike
from ogi.core.problem import Problem

_ARM_STATE = fields(
    span="i8",
    low="f8",
    high="f8",
    indexed_at="i8",
    representative="i4",
    has_duplicates="?",
    is_tied="?",
)
# `span` is about how many steps a rising index's ceiling is set to last. It grows by this factor
# whenever a ceiling expires without having been in the way, up to a length that no horizon reaches.
_FIRST_SPAN = 32
_SPAN_GROWTH = 4
_LONGEST_SPAN = 2**40
_NOBODY = -1


@compiled_methods
class LazyArgmax(NamedTuple):
    """Policy that pulls the highest index, and computes as few indices as it can."""

    formula: Formula
    bounder: Bounder
    floor: Floor
    rises: bool
    slack: float
    last_step: int
    state: Record
    tree: Records
    arms: Records
    tied: Integers
    scores: Floats

    def reset(self, posteriors: Posteriors) -> None:
        self.state.leader = _NOBODY
        self.state.best = math.inf
        expire_all(self.tree)
        for arm in range(len(self.arms)):
            arm_state = self.arms[arm]
            arm_state.span = _FIRST_SPAN
            arm_state.indexed_at = 0
            arm_state.representative = arm
            arm_state.has_duplicates = False

    def choose(self, posteriors: Posteriors, t: int, stream: Record) -> int:
        # With no leader, a ceiling has expired.
        root = self.tree[1]
        leader = unsigned(self.state.leader)
        if t <= root.expiry and self.floor.stays_above(posteriors, leader, root.ceiling):
            return leader
        return _resolve(self, posteriors, t, stream)

    def streak(self, posteriors: Posteriors, arm: int) -> Streak:
        root = self.tree[1]
        slack, cost = self.floor.line(posteriors, arm, root.ceiling)
        return Streak(root.expiry, slack, cost)

    def choose_among(self, posteriors: Posteriors, t: int, stream: Record, among: Integers) -> int:
        for place in range(len(among)):
            self.scores[among[place]] = self.formula.index_of(posteriors, among[place], t)
        return highest_among(self.scores, stream, among)

    def update(self, posteriors: Posteriors, arm: int) -> None:
        if arm != self.state.leader:  # The leader has no ceiling.
            _forget_bounds(self.tree, self.arms, arm)


def lazy_argmax(problem: Problem, index: Index, bounder: Bounder) -> LazyArgmax:
    assert index.trend is not Trend.NONE, "an index with no trend has no ceiling"
    return LazyArgmax(
        formula=index.formula,
        bounder=bounder,
        floor=index.floor,
        rises=index.trend is Trend.RISING,
        slack=0.0 if index.trend is Trend.STEADY else index.slack,
        last_step=problem.steps[-1],
        state=struct(leader="i8", best="f8"),
        tree=empty_tree(problem.arms),
        arms=records(problem.arms, _ARM_STATE),
        tied=np.zeros(problem.arms, np.int64),
        scores=np.zeros(problem.arms),
    )


@compiled
def _forget_bounds(tree: Records, arms: Records, arm: int) -> None:
    """The arm's belief has changed unforeseen, so it and its duplicates need new ceilings."""
    rarely_called()
    suspects = range(arm, arm + 1)
    if arms[arm].has_duplicates:
        suspects = range(len(arms))
    for other in suspects:
        arm_state = arms[other]
        if other == arm or arm_state.representative == arm:
            arm_state.indexed_at = 0
            arm_state.representative = other
            arm_state.has_duplicates = False
            set_ceiling(tree, other, -math.inf, 0)


@inlined
def _bounds_now(lazy: LazyArgmax, posteriors: Posteriors, arm: int, t: int) -> tuple[float, float]:
    arm_state = lazy.arms[arm]
    if arm_state.indexed_at != t:
        arm_state.low, arm_state.high = lazy.bounder.bounds_of(posteriors, arm, t)
        arm_state.indexed_at = t
    return arm_state.low, arm_state.high


@inlined
def _round_step_after(t: int, span: int) -> int:
    """Return a step about `span` after t, which is round so that many runs ask for the same one.

    The span is a power of 2, and the step is the last before a multiple of half of it.
    """
    half_span = span >> 1
    return (t + half_span) | max(half_span - 1, 0)


@inlined
def _bound(lazy: LazyArgmax, posteriors: Posteriors, arm: int, t: int) -> None:
    expiry = max(lazy.last_step, t)  # Past the horizon, a ceiling lasts for one step.
    if lazy.rises:
        expiry = min(_round_step_after(t, lazy.arms[arm].span), expiry)
    slack = ceiling = 0.0
    if lazy.slack or expiry == t or not lazy.rises:
        _, ceiling = _bounds_now(lazy, posteriors, arm, t)
    if lazy.slack:
        slack = lazy.slack * posteriors.posterior_sd(arm)
        if slack and ceiling + slack >= lazy.state.best:
            expiry = t  # The slack alone would put the arm in the way.
    if expiry > t:
        if lazy.rises:
            ceiling = lazy.bounder.ceiling_of(posteriors, arm, expiry)
        ceiling += slack
    set_ceiling(lazy.tree, arm, ceiling, expiry)


@inlined
def _shorten(lazy: LazyArgmax, arm: int, t: int, share: float) -> None:
    """Shorten the arm's span.

    Its ceiling would have been low enough with about this share of its life.
    """
    arm_state = lazy.arms[arm]
    life = expiry_of(lazy.tree, arm) - t
    arm_state.span >>= 1
    while arm_state.span > 1 and arm_state.span > share * life:
        arm_state.span >>= 1


@inlined
def _resolve(lazy: LazyArgmax, posteriors: Posteriors, t: int, stream: Record) -> int:
    root = lazy.tree[1]
    leader = lazy.state.leader
    tied = lazy.tied
    while root.expiry < t:
        arm_state = lazy.arms[root.earliest]
        arm_state.span = min(max(arm_state.span, 1) * _SPAN_GROWTH, _LONGEST_SPAN)
        _bound(lazy, posteriors, unsigned(root.earliest), t)
    best = -math.inf
    count = 0
    if leader != _NOBODY:
        if lazy.floor.stays_above(posteriors, leader, root.ceiling):
            return leader
        best, _ = _bounds_now(lazy, posteriors, leader, t)
        tied[0] = leader
        count = 1

    # The arms that may be highest are out of the tree, and one of them has an index of at least
    # `best`. When the loop ends, every other arm is surely lower.
    while root.ceiling >= best:
        arm = unsigned(root.highest)
        low, high = _bounds_now(lazy, posteriors, arm, t)
        lazy.state.best = max(low, best)
        if high < best:
            _shorten(lazy, arm, t, (best - high) / (root.ceiling - high))
            _bound(lazy, posteriors, arm, t)
            continue
        withdraw(lazy.tree, arm)
        while count > 0 and lazy.arms[tied[count - 1]].high < low:
            count -= 1
            _bound(lazy, posteriors, tied[count], t)
        best = max(low, best)
        tied[count] = arm
        count += 1

    leader = tied[0]
    if count > 1 or lazy.arms[leader].has_duplicates:
        leader = _break_tie(lazy, posteriors, t, count, stream)
    lazy.state.leader = leader
    lazy.floor.anchor(posteriors, leader, t, best, root.ceiling)
    return leader


@compiled
def _break_tie(lazy: LazyArgmax, posteriors: Posteriors, t: int, count: int, stream: Record) -> int:
    """Draw one of the highest arms and their duplicates, in the arms' order, and bound the rest."""
    rarely_called()
    arms = lazy.arms
    best = -math.inf
    for k in range(count):
        arm_state = arms[lazy.tied[k]]
        if arm_state.low < arm_state.high:
            arm_state.low = arm_state.high = lazy.formula.index_of(posteriors, lazy.tied[k], t)
        best = max(best, arm_state.low)
    for k in range(count):
        if arms[lazy.tied[k]].low == best:
            arms[lazy.tied[k]].is_tied = True
        else:
            set_ceiling(lazy.tree, lazy.tied[k], arms[lazy.tied[k]].high, t)
    size = 0
    for arm in range(len(arms)):
        if arms[arms[arm].representative].is_tied:
            lazy.tied[size] = arm
            size += 1
    winner = lazy.tied[pick(stream, size)]
    representative = _NOBODY
    for k in range(size):
        arm = lazy.tied[k]
        arms[arm].representative = arm
        arms[arm].has_duplicates = False
        arms[arm].is_tied = False
        if arm == winner:
            continue
        if representative != _NOBODY and are_alike(posteriors, arm, representative):
            arms[arm].representative = representative
            arms[representative].has_duplicates = True
        else:
            representative = arm
            _bound(lazy, posteriors, arm, t)
    return winner
