"""The indices that users ask for: checked, broadcast over arrays, and solved in full."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from ogi.common import limits
from ogi.common.errors import OgiError
from ogi.common.types import Floats
from ogi.common.validation import between, checked, validated, whole
from ogi.core.compiler.jit import call
from ogi.core.indices.gittins import Bounds
from ogi.core.indices.lookahead import UNDISCOUNTED, Lookahead, likely_depth

_CHUNK = 100_000  # Ctrl-C waits for a compiled call.


class Solver(Protocol):
    """A solver finds a family's indices, as functions of a posterior's two coordinates."""

    tolerances: tuple[float, float]  # Of the Gittins index, in sds: the default, and the least.

    def one_step(self, first: Floats, second: Floats, odds: Floats) -> Floats:
        """Return OGI(1) of many states."""

    def solve(self, first: float, second: float, lookahead: Lookahead) -> float:
        """Return the index of one state, at this lookahead."""

    def bounds(self, first: float, second: float, odds: float, tolerance: float) -> Bounds:
        """Bracket the Gittins index of one state."""

    def unit_seconds(self, first: Floats, second: Floats, bracketed: bool) -> float:
        """Return what the hardest of these states costs, for each unit of depth^1.5."""


@dataclass(frozen=True)
class ExactIndices:
    """Posteriors whose indices are shift + scale · what the solver finds."""

    solver: Solver
    first: Floats
    second: Floats
    weight: Floats
    shift: Any = 0.0
    scale: Any = 1.0

    def index(
        self, discount: ArrayLike | None, max_depth: float = 1, remaining: ArrayLike | None = None
    ) -> Any:
        odds, depth = odds_and_lookahead(discount, max_depth, remaining)
        if depth == math.inf:
            return self.bounds(discount).estimate  # type: ignore[arg-type]
        if depth == 1:
            states = np.broadcast_arrays(self.first, self.second, odds)
            return self.shift + self.scale * self.solver.one_step(*states)

        def solve(first: float, second: float, odds: float) -> tuple[float]:
            if depth == UNDISCOUNTED:
                lookahead = Lookahead(odds, int(odds + 1), discounted=False)
            else:
                lookahead = Lookahead(odds, int(depth), optimistic=True)
            return (self.solver.solve(first, second, lookahead),)

        return self._each_distinct(solve, 1, odds, depth, 0.0)[0]

    def bounds(self, discount: ArrayLike, tolerance: float | None = None) -> Bounds:
        """Bracket the Gittins index, to within this many posterior sds."""
        width, least = self.solver.tolerances
        if tolerance is not None:
            width = validated(tolerance, between(least, 1.0), "tolerance")
        odds, _ = odds_and_lookahead(discount, math.inf, None)
        solve = partial(self.solver.bounds, tolerance=width)
        return Bounds(*self._each_distinct(solve, 3, odds, math.inf, width))

    def _each_distinct(
        self,
        solve: Callable[..., tuple[float, ...]],
        outputs: int,
        odds: Floats,
        max_depth: float,
        tolerance: float,
    ) -> list[Any]:
        stacked = np.stack(np.broadcast_arrays(self.first, self.second, odds), axis=-1)
        distinct, inverse = np.unique(stacked.reshape(-1, 3), axis=0, return_inverse=True)
        if len(distinct):
            unit = partial(self.solver.unit_seconds, distinct[:, 0], distinct[:, 1])
            weight = float(np.max(self.weight))
            _check_cost(unit, len(distinct), weight, float(odds.max()), max_depth, tolerance)
        solved = np.array([solve(*state) for state in distinct.tolist()]).reshape(-1, outputs)
        return [
            self.shift + self.scale * column[inverse.ravel()].reshape(stacked.shape[:-1])
            for column in solved.T
        ]


def odds_and_lookahead(
    discount: ArrayLike | None, max_depth: Any, remaining: ArrayLike | None
) -> tuple[Floats, float]:
    """Check a discount or the pulls remaining, and return the odds and the depth."""
    if (discount is None) == (remaining is None):
        ending = "" if discount is None else ", not both"
        raise OgiError(f"give either a discount or the pulls remaining{ending}")
    depth = parse_lookahead(max_depth)
    if discount is not None:
        discounts = checked("discount", discount, 0.0, 1.0 - 1e-14, "at least 0 and below 1")
        return discounts / (1.0 - discounts), depth
    if depth not in (1, math.inf):
        raise OgiError(
            "a lookahead goes with a discount; "
            "the finite-horizon index looks at every pull that remains"
        )
    assert remaining is not None
    return whole("remaining", remaining, 1, limits.HORIZON) - 1.0, UNDISCOUNTED


def parse_lookahead(value: Any) -> float:
    try:
        if value in ("∞", ".inf"):
            max_depth = math.inf
        else:
            max_depth = float(value)
    except (TypeError, ValueError):
        max_depth = math.nan
    is_finite_depth = 1 <= max_depth <= limits.LOOKAHEAD and max_depth.is_integer()
    if max_depth != math.inf and not is_finite_depth:
        raise OgiError(
            f"lookahead must be a whole number from 1 to {limits.LOOKAHEAD:,}, or inf, not {value}"
        )
    return max_depth


def in_chunks(fill: Callable[..., None], *arrays: Floats) -> Floats:
    """Return what the compiled `fill(out, *columns)` makes of arrays of one shape."""
    columns = [np.empty(arrays[0].size), *(array.flatten() for array in arrays)]
    for start in range(0, arrays[0].size, _CHUNK):
        call(fill, *(column[start : start + _CHUNK] for column in columns))
    return columns[0].reshape(arrays[0].shape)


MOST_SECONDS = 120.0


def _check_cost(
    unit: Callable[[bool], float],
    count: int,
    weight: float,
    odds: float,
    max_depth: float,
    tolerance: float,
) -> None:
    """Refuse a request that would take too long.

    A layer's width grows as the root of the pulls, so an index costs `unit(bracketed)` seconds
    times depth^1.5.

    The estimate is by formula, not by clock, so the same requests are refused on every machine.
    """

    def seconds(odds: float, max_depth: float, tolerance: float) -> float:
        if max_depth == math.inf:
            return count * unit(True) * likely_depth(weight, odds, tolerance) ** 1.5
        depth = odds + 1.0 if max_depth == UNDISCOUNTED else max_depth
        return count * unit(False) * depth**1.5

    def affordable(odds: float, max_depth: float, tolerance: float) -> bool:
        return seconds(odds, max_depth, tolerance) <= MOST_SECONDS

    needed = seconds(odds, max_depth, tolerance)
    if needed <= MOST_SECONDS:
        return
    if max_depth == UNDISCOUNTED:
        options = [f"remaining {int((odds + 1.0) * (MOST_SECONDS / needed) ** (2 / 3)):,}"]
    else:
        depths = [depth for depth in (10_000, 1000, 100, 10) if affordable(odds, depth, 0.0)]
        options = [f"lookahead {max(depths, default=1)} (an upper bound)"]
    if max_depth == math.inf:
        looser = [width for width in (1e-5, 1e-4, 1e-3, 1e-2) if affordable(odds, max_depth, width)]
        lower = [nines for nines in range(1, 9) if affordable(10.0**nines, max_depth, tolerance)]
        if looser:
            options.append(f"tolerance {looser[0]:g}")
        if lower:
            options.append(f"discount 0.{'9' * lower[-1]}")
    if needed / count < MOST_SECONDS:
        options.append(f"{int(count * MOST_SECONDS / needed):,} states at a time")
    raise OgiError(
        f"this would take about {needed:,.0f} seconds, and the limit is {MOST_SECONDS:.0f}. "
        f"What would work: {', or '.join(options)}"
    )
