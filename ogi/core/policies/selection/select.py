"""`select` turns an index into the policy that pulls the highest of it."""

from ogi.core.indices.index import Index, Trend
from ogi.core.policies.config import Policy
from ogi.core.policies.selection.bounders import Bracketed, Solved
from ogi.core.policies.selection.few_arms import few_arms
from ogi.core.policies.selection.lazy_argmax import lazy_argmax
from ogi.core.policies.selection.scoreboard import EveryIndex, scoreboard
from ogi.core.problem import Problem

_FEW_ARMS = 16
_LAST_STEP = 8000  # Later, indices crowd together, and each arm needs its own expiry.
# On more arms or fewer steps, states recur so often that a memo beats a dear index's brackets.
_FEW_ARMS_FOR_DEAR_INDEX = 6
_FEWEST_STEPS = 2000


def select(problem: Problem, index: Index) -> Policy:
    """Return the policy that pulls the highest index.

    All the ways pull the same arms. The index's trend decides which of them may be used.
    """
    if index.trend is Trend.NONE or problem.plays > 1:
        return scoreboard(problem, EveryIndex(index.formula))
    if index.brackets and not problem.is_live:
        brackets = index.brackets(problem.arms)
        if _suits_few_arms(problem, index):
            return few_arms(problem, index, brackets)
        if index.is_dear and problem.shows_pending and not problem.forgetting:
            return lazy_argmax(problem, index, Bracketed(index.formula, brackets))
    return lazy_argmax(problem, index, Solved(index.formula))


def _suits_few_arms(problem: Problem, index: Index) -> bool:
    if problem.steps[-1] > _LAST_STEP:
        return False
    if not index.is_dear:
        return problem.arms <= _FEW_ARMS and not problem.has_late_rewards
    is_long = problem.horizon >= _FEWEST_STEPS or problem.shows_pending
    return problem.arms <= _FEW_ARMS_FOR_DEAR_INDEX and is_long and not problem.forgetting
