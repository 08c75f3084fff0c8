"""A request says which index a user has asked for."""

import math
from dataclasses import dataclass, replace

from ogi.common import limits
from ogi.common.errors import OgiError
from ogi.common.option_groups import IndexOptions
from ogi.common.tables import Columns
from ogi.common.validation import checked
from ogi.common.words import counted, option
from ogi.core.indices.exact import ExactIndices, odds_and_lookahead, parse_lookahead
from ogi.core.indices.schedule import DEFAULT_OFFSET, Schedule, fixed, rising


@dataclass(frozen=True)
class IndexRequest:
    discount: float | None = None
    lookahead: float = 1.0
    tolerance: float | None = None
    remaining: int | None = None
    step: int | None = None
    schedule: Schedule | None = None  # Of discounts, from the coming pull on.

    def indices(self, states: ExactIndices) -> Columns:
        """Return the states' indices, with bounds if they are Gittins indices."""
        if self.discount is None or self.lookahead < math.inf:
            return {"index": states.index(self.discount, self.lookahead, self.remaining)}
        index, lower, upper = states.bounds(self.discount, self.tolerance)
        return {"index": index, "lower": lower, "upper": upper}

    def columns(self) -> Columns:
        if self.remaining:
            return {"remaining": self.remaining}
        return {
            "discount": self.discount,
            "lookahead": "inf" if self.lookahead == math.inf else int(self.lookahead),
        }

    def __str__(self) -> str:
        if self.remaining:
            return f"Finite-horizon index with {counted(self.remaining, 'pull')} left"
        if self.lookahead == math.inf:
            name = "Gittins index"
        else:
            name = f"OGI({self.lookahead:.0f})"
        words = f"{name} at discount {self.discount:.12g}"
        if self.step:
            words += f" (step {self.step:,})"
        return words


def index_request(options: IndexOptions) -> IndexRequest:
    kinds = ("discount", "step", "remaining")
    given = [option(name) for name in kinds if getattr(options, name) is not None]
    if len(given) != 1:
        message = f"give either {' or '.join(map(option, kinds))}"
        if given:
            message += f", not both {given[0]} and {given[1]}"
        raise OgiError(message)

    depth = parse_lookahead(options.lookahead)
    if options.tolerance is not None and (depth < math.inf or options.remaining is not None):
        raise OgiError(
            f"{option('tolerance')} is for {option('lookahead', 'inf')}, with a discount; "
            "other indices are solved in full"
        )
    request = IndexRequest(lookahead=depth, tolerance=options.tolerance)
    if options.step is not None:
        return _at_step(request, options.step, options.offset)
    if options.offset is not None:
        raise OgiError(f"{option('offset')} goes with {option('step')}, not with {given[0]}")
    odds_and_lookahead(options.discount, depth, options.remaining)
    if options.discount is None:
        return replace(request, remaining=options.remaining)
    return replace(request, discount=options.discount, schedule=fixed(options.discount))


def _at_step(request: IndexRequest, step: int, offset: float | None) -> IndexRequest:
    if offset is None:
        offset = DEFAULT_OFFSET
    start = float(checked("step", step, 1, 1e13) + checked("offset", offset, 0, limits.OFFSET))
    return replace(request, discount=1.0 - 1.0 / start, step=step, schedule=rising(start - 1.0))
