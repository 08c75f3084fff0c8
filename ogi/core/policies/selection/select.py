"""`select` turns an index into the policy that pulls the highest of it."""

from ogi.core.indices.index import Index, Trend
from ogi.core.indices.linear import LinearInZ
from ogi.core.policies.config import Policy
from ogi.core.policies.selection.few_arms import LAST_STEP, MOST_ARMS, few_arms
from ogi.core.policies.selection.lazy_argmax import lazy_argmax
from ogi.core.policies.selection.scoreboard import EveryIndex, scoreboard
from ogi.core.problem import Problem


def select(problem: Problem, index: Index) -> Policy:
    """Return the quickest policy that is exact for the index's trend. All pull the same arms."""
    if index.trend is Trend.NONE or problem.plays > 1:
        return scoreboard(problem, EveryIndex(index.formula))
    is_small = problem.arms <= MOST_ARMS and problem.steps[-1] <= LAST_STEP
    if isinstance(index.formula, LinearInZ) and is_small and not problem.is_live:
        return few_arms(problem, index.formula, index.floor)
    return lazy_argmax(problem, index)
