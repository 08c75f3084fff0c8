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
from ogi.core.indices.schedule import DEFAULT_OFFSET, Offset, Schedule, rising
from ogi.core.policies.gittins import Discounted
from ogi.core.problem import Problem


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
