"""A deep index that would take too long is refused, with a list of what would work."""

import math
from collections.abc import Callable

from ogi.common.errors import OgiError
from ogi.core.indices.lookahead import UNDISCOUNTED, likely_depth

MOST_SECONDS = 120.0


def check(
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
