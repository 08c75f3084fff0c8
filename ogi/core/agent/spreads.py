"""How widely each arm's rewards vary, for fitted noise sds.

The sums are of rewards less the arm's first one, its *origin*. So a large common offset costs no
digits, and equal rewards have a variance of exactly 0.
"""

from typing import Any

import numpy as np

from ogi.common.types import Floats, Record
from ogi.core.compiler.jit import fields, inlined

# Forgetting shrinks every sum but `reports`.
SPREAD = fields(
    origin="f8",
    pulls="f8",
    total="f8",
    squares="f8",
    degrees_of_freedom="f8",
    reports="f8",
)
_POOLED_PULLS = 1000  # The pooled variance counts for this many of an arm's own pulls.


@inlined
def add_to_spread(spread: Record, pulls: float, reward: float) -> None:
    """Add the total reward of some pulls. It says as much of the variance as one reward does."""
    average = reward / pulls
    if spread.pulls == 0.0:
        spread.origin = average
    deviation = average - spread.origin
    spread.degrees_of_freedom += min(spread.pulls, 1.0)
    spread.pulls += pulls
    spread.total += pulls * deviation
    spread.squares += pulls * deviation * deviation
    spread.reports += 1.0


@inlined
def replace_zero_in_spread(spread: Record, reward: float) -> None:
    """Turn one reward of 0 into this reward."""
    if spread.pulls:
        spread.total += reward
        spread.squares = max(spread.squares + reward * (reward - 2.0 * spread.origin), 0.0)


@inlined
def shrink_spread(spread: Record, share: float) -> None:
    spread.pulls *= share
    spread.total *= share
    spread.squares *= share
    spread.degrees_of_freedom *= share


@inlined
def squared_deviations(spread: Record) -> float:
    """Return Σ (reward - average)²."""
    if spread.degrees_of_freedom == 0.0 or spread.pulls == 0.0:
        return 0.0
    return max(spread.squares - spread.total * (spread.total / spread.pulls), 0.0)


@inlined
def cautious_variance(
    own: Floats | float, degrees_of_freedom: Floats | float, pooled: float
) -> Any:
    """Return the larger of an arm's own variance, and its blend with the pooled variance.

    An arm that has not yet had a large reward shows too small a variance. So none is taken to be
    much below the pooled one until it has had many pulls.
    """
    blend = (degrees_of_freedom * own + _POOLED_PULLS * pooled) / (
        degrees_of_freedom + _POOLED_PULLS
    )
    return np.maximum(own, blend)
