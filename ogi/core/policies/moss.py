"""MOSS is due to Audibert and Bubeck (2009). It ignores the prior."""

import math
from typing import NamedTuple

from ogi.core.compiler.jit import compiled_methods
from ogi.core.indices.index import Index, Trend
from ogi.core.policies.config import Policy, PolicyConfig
from ogi.core.policies.selection.select import select
from ogi.core.posteriors import Posteriors
from ogi.core.problem import Problem


@compiled_methods
class MinimaxBound(NamedTuple):
    """This is MOSS's index, which does not depend on the step."""

    steps_per_arm: float

    def index_of(self, posteriors: Posteriors, arm: int, t: int) -> float:
        belief = posteriors.beliefs[arm]
        if belief.pulls == 0.0:
            return math.inf
        bonus = math.sqrt(max(0.0, math.log(self.steps_per_arm / belief.pulls)) / belief.pulls)
        return belief.reward / belief.pulls + posteriors.reward_scale(arm) * bonus


class Moss(PolicyConfig):
    """Each arm once, then the highest average reward + sqrt(max(0, ln(T / (arms · n))) / n)."""

    title = "MOSS"
    uses_prior = False

    @property
    def needs_horizon(self) -> bool:
        return True

    def build(self, problem: Problem) -> Policy:
        return select(problem, Index(MinimaxBound(problem.steps[-1] / problem.arms), Trend.STEADY))
