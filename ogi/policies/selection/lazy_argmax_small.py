"""The index mean + sd · z_t in short runs on few Gaussian arms, where scoring all costs less than `race`'s bookkeeping.

The argument is the same: z_t never falls, so the other arms' indices at a later step bound them until then. While the
leader's floor is above that bound it is pulled again, and otherwise every arm is scored.
"""

import math
from typing import NamedTuple

import numpy as np

from ogi.families.beliefs import Posteriors
from ogi.families.setting import Setting
from ogi.numerics.compilation import Floats, Record, compiled_methods, fields, inlined, records
from ogi.policies.definition import Policy
from ogi.policies.selection.floors import ScoreFloor, score_floor
from ogi.policies.selection.lazy_argmax import race
from ogi.policies.selection.memo import ScoreMemo, ScoreSolver, score_memo
from ogi.policies.selection.scoreboard import highest

MOST_ARMS, LONGEST_HORIZON = 16, 2000  # Later, indices crowd together, and need the race's adaptive expiries.


@compiled_methods
class Sprint(NamedTuple):
    formula: ScoreMemo
    floor: ScoreFloor
    state: Record
    means: Floats  # Up to date for every arm but the leader.
    sds: Floats
    scores: Floats

    def restart(self, posteriors: Posteriors) -> None:
        self.state.leader, self.state.expiry = 0, 0
        for arm in range(len(self.sds)):
            self.means[arm], self.sds[arm] = posteriors.beliefs[arm].mean, posteriors.posterior_sd(arm)

    def choose(self, posteriors: Posteriors, t: int, stream: Record) -> int:
        state = self.state
        if t <= state.expiry and self.floor.stays_above(posteriors, state.leader, state.rival):
            return state.leader
        return _score_all(self, posteriors, t, stream)

    def notice(self, posteriors: Posteriors, arm: int) -> None:
        pass


@inlined
def _score_all(sprint: Sprint, posteriors: Posteriors, t: int, stream: Record) -> int:
    state, means, sds, scores = sprint.state, sprint.means, sprint.sds, sprint.scores
    means[state.leader], sds[state.leader] = (
        posteriors.beliefs[state.leader].mean,
        posteriors.posterior_sd(state.leader),
    )
    expiry = t + 4 + (t >> 4)
    now, later = sprint.formula.score_of_step(t), sprint.formula.score_of_step(expiry)
    for arm in range(len(scores)):
        scores[arm] = means[arm] + sds[arm] * now
    leader, rival = highest(scores, stream), -math.inf
    for arm in range(len(scores)):
        rival = max(rival, -math.inf if arm == leader else means[arm] + sds[arm] * later)
    state.leader, state.expiry, state.rival = leader, expiry, rival
    sprint.floor.anchor(posteriors, leader, t, scores[leader], rival)
    return leader


def score_policy(setting: Setting, solver: ScoreSolver) -> Policy:
    """The policy with the index mean + sd · z_t."""
    if setting.arms > MOST_ARMS or setting.horizon > LONGEST_HORIZON:
        return race(setting, score_memo(solver), score_floor())
    state = records(1, fields(leader="i8", expiry="i8", rival="f8"))[0]
    return Sprint(score_memo(solver), score_floor(), state, *np.zeros((3, setting.arms)))
