"""A lookahead says how far an index looks, and what it supposes beyond that.

A state's *advantage* A at level λ is what one more pull gains over retiring on λ a step. With k
pulls to look at,

    A_k = mean - λ + γ · E[A_{k-1}(next state)+]
    A_1 = mean - λ + odds · E[(θ - λ)+]         optimistic: θ is revealed after the last pull
    A_1 = mean - λ + odds · (mean - λ)+         pessimistic: nothing more is learnt

The index is the λ at which the first state's advantage is zero. The advantage is convex in λ, and
minus its slope is the expected discounted *duration* of play, so each Newton step lands at or below
the index. For the finite-horizon index γ is 1, and the odds are the pulls left after the present
one.
"""

import math
from typing import NamedTuple

from ogi.core.compiler.jit import compiled, inlined

UNDISCOUNTED = 0.0  # In place of a lookahead, this asks a table for the finite-horizon index.


class Lookahead(NamedTuple):
    odds: float  # What all the pulls after the first are worth, in pulls.
    depth: int
    optimistic: bool = False
    discounted: bool = True


@inlined
def odds_after(lookahead: Lookahead, pulls: float) -> float:
    """Return what the future is worth after this many pulls."""
    if lookahead.discounted:
        return lookahead.odds
    return lookahead.odds - pulls


@inlined
def discount_of(lookahead: Lookahead) -> float:
    """Return γ, which is 1 for the finite-horizon index."""
    if lookahead.discounted:
        return lookahead.odds / (1.0 + lookahead.odds)
    return 1.0


@inlined
def over_span(lookahead: Lookahead, span: float) -> tuple[float, float]:
    """Return the discounted length of this many pulls, and the discount of the pull after them."""
    if not lookahead.discounted:
        return span, 1.0
    log_discount = -span * math.log1p(1.0 / lookahead.odds)
    return -math.expm1(log_discount) * (1.0 + lookahead.odds), math.exp(log_discount)


@compiled
def likely_depth(weight: float, odds: float, tolerance: float) -> int:
    """Guess the depth at which discounting and learning leave a gap of `tolerance` sds."""
    depth = 4.0
    discount = odds / (1.0 + odds)
    while discount**depth * (weight + 1.0) / (weight + 1.0 + depth) > 12.0 * tolerance:
        depth *= 1.1
    return int(depth)


@compiled
def node_lookahead(weight: float, odds: float, max_depth: float, tolerance: float) -> Lookahead:
    """Return the lookahead for a table's node. A lookahead too deep to matter is cut short."""
    if max_depth == UNDISCOUNTED:
        return Lookahead(odds, int(odds) + 1, False, False)
    depth = likely_depth(weight, odds, tolerance)
    return Lookahead(odds, int(min(depth, max_depth)), max_depth < depth, True)
