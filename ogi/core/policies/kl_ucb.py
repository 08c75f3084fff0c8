"""KL-UCB is due to Garivier and Cappé (2011). It ignores the prior."""

from typing import Annotated

from pydantic import Field

from ogi.core.indices.schedule import KlBudget
from ogi.core.policies.config import Policy, PolicyConfig
from ogi.core.policies.selection.select import select
from ogi.core.problem import Problem


class KlUcb(PolicyConfig):
    """Each arm once, then the highest q with n · KL(average reward ‖ q) <= ln t + c · ln ln t."""

    title = "KL-UCB"
    needs = "kl_index"
    uses_prior = False
    stored_if_changed = ("c",)
    c: Annotated[float, Field(ge=0, le=10)] = 0.0

    def build(self, problem: Problem) -> Policy:
        return select(problem, problem.family.kl_index(KlBudget(self.c)))
