"""Policies that pull the highest discounted index, and the Gittins index policy (Gittins 1979).

A fixed discount is optimal for discounted rewards, but has linear regret. Doubling is the policy of
the paper's Proposition 3.1, whose Bayesian regret is O(log³ T).
"""

import math
from typing import Annotated

from pydantic import Field

from ogi.core.indices.index import Index
from ogi.core.indices.interpolation import interpolated_index
from ogi.core.indices.schedule import Schedule, doubling, fixed
from ogi.core.indices.table import highest_slice
from ogi.core.policies.config import Policy, PolicyConfig, revision_of_solved_index
from ogi.core.policies.selection.select import select
from ogi.core.problem import Problem


def discounted_index(problem: Problem, lookahead: float, schedule: Schedule) -> Index:
    """Return OGI(lookahead), solved at each step if that is cheap and read from a table if not."""
    solved = problem.family.solved_index(schedule, lookahead)
    table_spec = problem.family.table_spec
    return solved or interpolated_index(
        table_spec, lookahead, schedule, problem.arms, problem.steps
    )


class Discounted(PolicyConfig):
    """A discounted policy pulls the highest index under its schedule of discounts."""

    @property
    def depth(self) -> float:
        return math.inf

    def schedule(self, problem: Problem) -> Schedule:
        raise NotImplementedError

    def build(self, problem: Problem) -> Policy:
        return select(problem, discounted_index(problem, self.depth, self.schedule(problem)))

    def revision(self, problem: Problem) -> int:
        if self.depth == 1:
            return revision_of_solved_index(problem)
        most_odds = highest_slice(self.schedule(problem), problem.steps[-1])
        return problem.family.table_revision(self.depth, most_odds)

    def nanoseconds_per_pull(self, problem: Problem) -> float:
        if self.depth == 1:
            return 15.0
        return 200.0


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
