"""UCB1 is due to Auer, Cesa-Bianchi and Fischer (2002). It ignores the prior."""

from typing import Annotated

from pydantic import Field

from ogi.core.indices.confidence import hoeffding_index
from ogi.core.indices.schedule import KlBudget
from ogi.core.policies.config import Policy, PolicyConfig
from ogi.core.policies.selection.select import select
from ogi.core.problem import Problem


class Ucb1(PolicyConfig):
    """Each arm once, then the highest average reward + sqrt(scale · ln t / n) noise sds."""

    title = "UCB1"
    uses_prior = False
    stored_if_changed = ("scale",)
    scale: Annotated[float, Field(ge=0, le=1e12)] = 2.0

    def build(self, problem: Problem) -> Policy:
        return select(problem, hoeffding_index(self.scale, KlBudget(0.0)))
