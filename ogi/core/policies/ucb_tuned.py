"""UCB1-Tuned is due to Auer, Cesa-Bianchi and Fischer (2002). It ignores the prior."""

import math
from typing import NamedTuple

from ogi.core.compiler.jit import compiled_methods
from ogi.core.indices.index import Index, Trend
from ogi.core.policies.config import Policy, PolicyConfig
from ogi.core.policies.selection.select import select
from ogi.core.posteriors import Posteriors
from ogi.core.problem import Problem


@compiled_methods
class TunedBound(NamedTuple):
    """This is UCB1's bound, narrowed by an upper bound on the variance."""

    unused: int = 0

    def index_of(self, posteriors: Posteriors, arm: int, t: int) -> float:
        belief = posteriors.beliefs[arm]
        if belief.pulls == 0.0:
            return math.inf
        average = belief.reward / belief.pulls
        budget = math.log(t) / belief.pulls
        variance_bound = max(average * (1.0 - average), 0.0) + math.sqrt(2.0 * budget)
        return average + math.sqrt(budget * min(0.25, variance_bound))


class UcbTuned(PolicyConfig):
    """Each arm once, then the highest average reward + a bonus that allows for its variance."""

    title = "UCB-Tuned"
    uses_prior = False

    def build(self, problem: Problem) -> Policy:
        return select(problem, Index(TunedBound(), Trend.RISING))

    def refusal(self, problem: Problem) -> str | None:
        if problem.family.is_binary:
            return None
        return (
            "its bound on the variance is for rewards of 0 or 1, "
            f"not for {problem.family.title} arms"
        )
