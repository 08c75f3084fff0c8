"""The Gittins index is found by bracketing it.

By Lemma 3.2 it lies between the pessimistic and the optimistic index of any depth.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ogi.common.errors import OgiError
from ogi.core.indices.lookahead import Lookahead, likely_depth


class Bounds(NamedTuple):
    """An estimate of the Gittins index, which lies in [lower, upper].

    They are numbers, or arrays of them.
    """

    estimate: Any
    lower: Any
    upper: Any


def deepening(weight: float, odds: float, tolerance: float) -> Iterator[Lookahead]:
    """Yield pessimistic lookaheads to try in turn, until one is deep enough."""
    depth = likely_depth(weight, odds, tolerance)
    for _ in range(6):
        yield Lookahead(odds, depth)
        depth += depth // 2
    raise OgiError(
        f"the Gittins index cannot be bracketed to {tolerance:g} sd here; "
        "ask for a looser tolerance"
    )


def bracket(
    lookaheads: Iterator[Lookahead],
    solve: Callable[[Lookahead], float],
    advantage: Callable[[Lookahead, float], float],
    width: float,
) -> Bounds:
    """Bound the index, for a level in [0, 1].

    The lower bound converges far sooner, so it is also the estimate.
    """
    for lookahead in lookaheads:
        lower = solve(lookahead)
        upper = min(lower + width, 1.0)
        if upper == 1.0 or advantage(lookahead._replace(optimistic=True), upper) <= 0.0:
            break
    return Bounds(lower, lower, upper)
