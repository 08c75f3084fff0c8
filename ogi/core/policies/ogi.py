"""The policy of Gutin and Farias (2016): pull the arm with the highest optimistic Gittins index.

At step t the discount is γ = 1 - 1/(t + offset). For an arm whose mean θ has some posterior, OGI(1)
is the λ that solves the paper's equation (19),

    λ = E[θ] + γ · E[(λ - θ)⁺].

OGI(K) supposes that θ is revealed after K pulls instead of one. `indices/lookahead.py` states its
recursion. The solvers are in `families/`:

    Family       OGI(1)                   OGI(K)
    Bernoulli    bernoulli/one_step.py    bernoulli/lookahead.py
    Gaussian     gaussian/one_step.py     gaussian/lookahead.py
    Poisson      poisson/formulas.py      poisson/solver.py
"""

import math
from collections.abc import Iterable
from typing import Annotated, Any, Literal

from pydantic import PlainValidator

from ogi.core.indices.exact import parse_lookahead
from ogi.core.indices.index import Index
from ogi.core.indices.interpolation import interpolated_index
from ogi.core.indices.schedule import DEFAULT_OFFSET, Offset, Schedule, rising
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


def _stored_lookahead(value: Any) -> int | Literal["inf"]:
    lookahead = parse_lookahead(value)
    if lookahead == math.inf:
        return "inf"
    return int(lookahead)


class Ogi(Discounted):
    """The highest optimistic Gittins index, at discount 1 - 1/(t + offset)."""

    title = "OGI"
    lookahead: Annotated[int | Literal["inf"], PlainValidator(_stored_lookahead)] = 1
    offset: Offset = DEFAULT_OFFSET

    @property
    def depth(self) -> float:
        return float(self.lookahead)

    def schedule(self, problem: Problem) -> Schedule:
        return rising(self.offset)

    def label(self, hidden: Iterable[str] = ()) -> str:
        depth = str(self.lookahead).replace("inf", "∞")
        if "lookahead" in hidden:
            depth = "K"
        return super().label([*hidden, "lookahead"]).replace(self.title, f"OGI({depth})", 1)
