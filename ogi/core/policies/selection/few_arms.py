"""In short runs on few arms, scoring every centre + width · z_t costs less than keeping a tree.

The argument is `lazy_argmax`'s: z_t never falls, so the other arms' indices at a later step bound
them until then. While the leader's floor is above that bound it is pulled again, and otherwise
every arm is scored.
"""

import math
from typing import NamedTuple

import numpy as np

from ogi.common.types import Floats, Record
from ogi.core.compiler.jit import compiled_methods, inlined, struct, unsigned
from ogi.core.indices.floors import Floor
from ogi.core.indices.memo import LinearInZ
from ogi.core.policies.selection.scoreboard import highest
from ogi.core.posteriors import Posteriors
from ogi.core.problem import Problem

# Later, indices crowd together, and each arm needs its own expiry.
MOST_ARMS = 16
LAST_STEP = 2000
# A bound lasts a few steps, and a sixteenth of the steps so far.
_LEAST_SPAN = 4
_SPAN_SHIFT = 4


@compiled_methods
class SmallLazyArgmax(NamedTuple):
    """Policy that keeps one bound on all the idle arms."""

    formula: LinearInZ
    floor: Floor
    state: Record
    centres: Floats  # Up to date for every arm but the leader.
    widths: Floats
    scores: Floats

    def reset(self, posteriors: Posteriors) -> None:
        self.state.leader = 0
        self.state.expiry = 0
        for arm in range(len(self.widths)):
            _copy_terms(self, posteriors, arm)

    def choose(self, posteriors: Posteriors, t: int, stream: Record) -> int:
        state = self.state
        leader = unsigned(self.state.leader)
        if t <= state.expiry and self.floor.stays_above(posteriors, leader, state.rival):
            return leader
        return _score_all(self, posteriors, t, stream)

    def update(self, posteriors: Posteriors, arm: int) -> None:
        if arm != self.state.leader:
            self.state.expiry = 0
            _copy_terms(self, posteriors, arm)


@inlined
def _copy_terms(lazy: SmallLazyArgmax, posteriors: Posteriors, arm: int) -> None:
    lazy.centres[arm], lazy.widths[arm] = lazy.formula.centre_and_width(posteriors, arm)


@inlined
def _score_all(lazy: SmallLazyArgmax, posteriors: Posteriors, t: int, stream: Record) -> int:
    state = lazy.state
    centres = lazy.centres
    widths = lazy.widths
    scores = lazy.scores
    _copy_terms(lazy, posteriors, unsigned(state.leader))
    expiry = t + _LEAST_SPAN + (t >> _SPAN_SHIFT)
    now = lazy.formula.z.recall(t)
    later = lazy.formula.z.recall(expiry)
    for arm in range(len(scores)):
        scores[arm] = centres[arm] + widths[arm] * now
    leader = unsigned(highest(scores, stream))
    rival = -math.inf
    for arm in range(len(scores)):
        rival = max(rival, -math.inf if arm == leader else centres[arm] + widths[arm] * later)
    state.leader = leader
    state.expiry = expiry
    state.rival = rival
    lazy.floor.anchor(posteriors, leader, t, scores[leader], rival)
    return leader


def lazy_argmax_small(problem: Problem, formula: LinearInZ, floor: Floor) -> SmallLazyArgmax:
    return SmallLazyArgmax(
        formula=formula,
        floor=floor,
        state=struct(leader="i8", expiry="i8", rival="f8"),
        centres=np.zeros(problem.arms),
        widths=np.zeros(problem.arms),
        scores=np.zeros(problem.arms),
    )
