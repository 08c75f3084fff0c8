"""A *point* holds a Beta belief's upper tail and density at some x near its index.

Brackets are worked out from it. A whole pull changes both by an exact recurrence, and a short move
of x by a series. Either costs far less than a fresh tail does.
"""

import numpy as np

from ogi.common.types import Record
from ogi.core.compiler.jit import compiled, inlined
from ogi.core.numerics import beta as beta_dist

# `logit_density` is x(1 - x) times the density. `changes` counts those since the last fresh tail.
POINT_FIELDS = dict.fromkeys(
    ["alpha", "beta", "pulls", "reward", "x", "tail", "logit_density", "changes"], "f8"
)
_MOST_CHANGES = 2000.0
_LONGEST_RECURRENCE = 48.0  # Beyond this many pulls, a fresh tail costs less.
_NEAR_SHARE = 0.05  # Of the weight. After a smaller change of belief, x is still near the index.
_ENDS = 1e-100, 1.0 - 1e-12


@inlined
def tail_error(point: Record) -> float:
    """Bound the rounding that the changes have added to the tail. It stays near 1e-11 or below."""
    return 5e-15 * point.changes


@inlined
def has_belief(point: Record, belief: Record) -> bool:
    return (point.alpha == belief.alpha) & (point.beta == belief.beta)


@inlined
def follow_belief(point: Record, belief: Record) -> bool:
    """Give the point this belief. Return False if it must then be placed afresh."""
    pulls = belief.pulls - point.pulls
    successes = belief.reward - point.reward
    shift = abs(belief.alpha - point.alpha) + abs(belief.beta - point.beta)
    is_whole = successes == np.floor(successes) and pulls == np.floor(pulls)
    # The prior may have changed too, as when it is fitted.
    adds_up = abs(shift - pulls) < 1e-13 * belief.weight and 0.0 <= successes <= pulls
    is_short = pulls <= _LONGEST_RECURRENCE and point.changes < _MOST_CHANGES
    by_recurrence = is_whole and adds_up and is_short and point.x > 0.0
    if by_recurrence:
        _add_pulls(point, int(successes), int(pulls))
    point.alpha = belief.alpha
    point.beta = belief.beta
    point.pulls = belief.pulls
    point.reward = belief.reward
    if by_recurrence:
        return True
    is_near = shift < _NEAR_SHARE * belief.weight and point.x > 0.0
    if is_near:
        place_at(point, point.x)
    return is_near


@inlined
def _add_pulls(point: Record, successes: int, pulls: int) -> None:
    """Apply I(α + 1, β) = I(α, β) - x^α (1 - x)^β / (α B(α, β)) and its mirror image."""
    alpha = point.alpha
    beta = point.beta
    tail = point.tail
    logit_density = point.logit_density
    for pull in range(pulls):
        is_success = pull < successes
        inverse = 1.0 / (alpha if is_success else beta)
        tail += logit_density * (inverse if is_success else -inverse)
        logit_density *= (point.x if is_success else 1.0 - point.x) * (alpha + beta) * inverse
        alpha += is_success
        beta += not is_success
    point.tail = tail
    point.logit_density = logit_density
    point.changes += pulls


@compiled
def place_at(point: Record, x: float) -> None:
    point.x = min(max(x, _ENDS[0]), _ENDS[1])
    peak = beta_dist.peak(point.alpha, point.beta)
    tail, logit_density = beta_dist.tail_and_density(point.alpha, point.beta, peak, point.x)
    point.tail = tail
    point.logit_density = logit_density
    # A density that has underflowed could not grow back by the recurrence.
    point.changes = 0.0 if logit_density > 1e-100 else _MOST_CHANGES


@compiled
def move_to(point: Record, x: float) -> None:
    alpha, beta, move = point.alpha, point.beta, x - point.x
    is_near = beta_dist.is_near(alpha, beta, point.x, 1.0 - point.x, move)
    if not (is_near and point.changes < _MOST_CHANGES and x < _ENDS[1]):
        place_at(point, x)
        return
    tail, logit_density = beta_dist.moved(
        alpha, beta, point.x, 1.0 - point.x, point.tail, point.logit_density, move
    )
    point.x = x
    point.tail = tail
    point.logit_density = logit_density
    point.changes += 1.0
