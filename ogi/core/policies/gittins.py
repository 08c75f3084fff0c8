"""The Gittins index policy (Gittins 1979), which is OGI(∞) under other schedules of discounts.

A fixed discount is optimal for discounted rewards, but has linear regret. Doubling is the policy of
the paper's Proposition 3.1, whose Bayesian regret is O(log³ T).
"""

from typing import Annotated

from pydantic import Field

from ogi.core.indices.schedule import Schedule, doubling, fixed
from ogi.core.policies.config import PolicyConfig
from ogi.core.policies.ogi import Discounted
from ogi.core.problem import Problem


class Gittins(Discounted):
    """The highest Gittins index at a fixed discount, by default 1 - 1/horizon."""

    title = "Gittins"
    is_short_sighted = True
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


class GittinsDoubling(Discounted):
    """The highest Gittins index, at discount 1 - 1/2^k from step 2^k on."""

    title = "Gittins, doubling"

    def schedule(self, problem: Problem) -> Schedule:
        return doubling()
