"""The Gittins index at one discount is optimal for discounted rewards, but has linear regret."""

from typing import Annotated

from pydantic import Field

from ogi.core.indices.schedule import Schedule, fixed
from ogi.core.policies.config import PolicyConfig
from ogi.core.policies.discounted import Discounted
from ogi.core.problem import Problem


class Gittins(Discounted):
    """The highest Gittins index at a fixed discount, by default 1 - 1/horizon."""

    title = "Gittins"
    discount: Annotated[float, Field(ge=0, le=1 - 1e-12)] | None = None

    @property
    def needs_horizon(self) -> bool:
        return self.discount is None

    def _discount(self, problem: Problem) -> float:
        if self.discount is None:
            return 1.0 - 1.0 / problem.horizon
        return self.discount

    def resolved(self, problem: Problem) -> PolicyConfig:
        return Gittins(discount=self._discount(problem))

    def schedule(self, problem: Problem) -> Schedule:
        return fixed(self._discount(problem))
