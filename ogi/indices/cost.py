"""Refusing a deep index that would take too long, and saying what would work."""

import math

import numpy as np

from ogi.errors import OgiError
from ogi.indices.gittins import likely_depth
from ogi.numerics.compilation import Floats

MOST_SECONDS = 120.0
# A layer's width grows as the root of the pulls, so an index costs about this many seconds times depth^1.5.
_SECONDS = {"bernoulli": 2.5e-8, "gaussian": 4e-7}
_ONE_PASS_SHARE = {"bernoulli": 1.0, "gaussian": 0.4}


def _seconds(family: str, weight: float, odds: float, lookahead: float, tolerance: float) -> float:
    if lookahead < math.inf:
        return _SECONDS[family] * _ONE_PASS_SHARE[family] * lookahead**1.5
    return _SECONDS[family] * likely_depth(weight, odds, tolerance) ** 1.5


def check(family: str, weights: Floats, odds: Floats, lookahead: float, tolerance: float) -> None:
    """The estimate is by formula, not by clock, so the same requests are refused on every machine."""
    if weights.size == 0:
        return
    weight, most_odds = float(weights.max()), float(odds.max())
    count = weights.size if family == "bernoulli" else len(np.unique(weights + 1j * odds))
    seconds = count * _seconds(family, weight, most_odds, lookahead, tolerance)
    if seconds <= MOST_SECONDS:
        return

    def affordable(odds: float, lookahead: float, tolerance: float) -> bool:
        return count * _seconds(family, weight, odds, lookahead, tolerance) <= MOST_SECONDS

    depth = next(depth for depth in (10_000, 1000, 100, 10, 1) if depth == 1 or affordable(most_odds, depth, 0.0))
    options = [f"lookahead {depth} (an upper bound)"]
    if lookahead == math.inf:
        looser = [width for width in (1e-5, 1e-4, 1e-3, 1e-2) if affordable(most_odds, lookahead, width)]
        lower = [nines for nines in range(1, 9) if affordable(10.0**nines, lookahead, tolerance)]
        options += [f"tolerance {looser[0]:g}"] if looser else []
        options += [f"discount 0.{'9' * lower[-1]}"] if lower else []
    options += [f"{int(count * MOST_SECONDS / seconds):,} states at a time"] if seconds / count < MOST_SECONDS else []
    raise OgiError(
        f"this would take about {seconds:,.0f} seconds, and the limit is {MOST_SECONDS:.0f}. "
        f"What would work: {', or '.join(options)}"
    )
