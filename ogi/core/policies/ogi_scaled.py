"""Pull the arm with the highest scaled OGI, which `indices/scaled.py` defines."""

from typing import Annotated

from pydantic import Field

from ogi.core.indices.schedule import DEFAULT_OFFSET, Offset, Schedule
from ogi.core.policies.config import Policy, PolicyConfig
from ogi.core.policies.selection.select import select
from ogi.core.problem import Problem


class OgiScaled(PolicyConfig):
    """Nearly the highest Gittins index, at discount 1 - 1/(reach · (t + offset))."""

    title = "Scaled OGI"
    reach: Annotated[float, Field(ge=1, le=10**6)] = 10.0
    offset: Offset = DEFAULT_OFFSET

    def build(self, problem: Problem) -> Policy:
        schedule = Schedule(start=self.reach * (1.0 + self.offset) - 1.0, rate=self.reach)
        return select(problem, problem.family.scaled_index(schedule))

    def nanoseconds_per_pull(self, problem: Problem) -> float:
        return 30.0
