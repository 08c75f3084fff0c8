"""Bayes-UCB is due to Kaufmann, Cappé and Garivier (2012)."""

import math
from typing import Annotated, Any

from pydantic import Field

from ogi.common.types import Floats
from ogi.core.indices.schedule import TailChance
from ogi.core.policies.config import Policy, PolicyConfig
from ogi.core.policies.selection.select import large_batch_arms, select
from ogi.core.problem import Problem


class BayesUcb(PolicyConfig):
    """The highest posterior quantile of order 1 - 1/(max(t, 2) · ln(T)^c)."""

    title = "Bayes-UCB"
    needs = "quantile_index"
    stored_if_changed = ("c",)
    c: Annotated[float, Field(ge=0, le=10)] = 0.0

    @property
    def needs_horizon(self) -> bool:
        return self.c > 0

    def build(self, problem: Problem) -> Policy:
        chance = TailChance(max(math.log(problem.steps[-1]), 1.0) ** -self.c)
        return select(problem, problem.family.quantile_index(chance, large_batch_arms(problem)))

    def scores_as_means(self, policy: Any, problem: Problem, scores: Floats) -> Floats:
        return problem.family.quantile_index_as_means(scores)

    def nanoseconds_per_pull(self, problem: Problem) -> float:
        return 25.0
