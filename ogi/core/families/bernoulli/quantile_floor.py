"""A floor on Bayes-UCB's quantile that solves nothing.

For whole shapes, P(Beta(α, β) > r) = P(Binomial(n, r) <= k), with k = α - 1 and n = α + β - 1. By
Zubkov and Serov (2013), that is at least the normal tail beyond sqrt(2n · KL(k/n ‖ r)). The KL is
the integral of (x - k/n) / (x(1 - x)) up to r, and 1 / (x(1 - x)) is convex, so its chord bounds
the KL. Rounding α down and β up only lowers the quantile, and z only rises with t.
"""

import math
from typing import NamedTuple

import numpy as np

from ogi.common.types import Record
from ogi.core.compiler.jit import compiled_methods, inlined, struct
from ogi.core.indices.floors import Floor
from ogi.core.indices.memo import StepMemo, step_memo
from ogi.core.indices.schedule import TailChance
from ogi.core.numerics.beta import logistic
from ogi.core.numerics.normal import tail_point
from ogi.core.posteriors import Posteriors

_MARGIN = 1.0 - 1e-6  # This allows for rounding, and for the series of large batches.


@compiled_methods
class NormalQuantile(NamedTuple):
    """The normal quantile of the same order."""

    chance: TailChance

    def z_at(self, t: int) -> float:
        return tail_point(self.chance.chance_at(t))


@compiled_methods
class QuantileFloor(NamedTuple):
    """The bound is loose after few pulls, and there an allowance of failures stands in for it."""

    allowance: Floor
    z: StepMemo
    state: Record

    def anchor(self, posteriors: Posteriors, arm: int, t: int, index: float, rival: float) -> None:
        self.state.squared_z = self.z.recall(t) ** 2 * _MARGIN
        if _is_bounded_above(self.state, posteriors.beliefs[arm], rival):
            rival = index  # This leaves no room for an allowance, which would have to be solved.
        self.allowance.anchor(posteriors, arm, t, index, rival)

    def stays_above(self, posteriors: Posteriors, arm: int, rival: float) -> bool:
        if _is_bounded_above(self.state, posteriors.beliefs[arm], rival):
            return True
        return self.allowance.stays_above(posteriors, arm, rival)

    def line(self, posteriors: Posteriors, arm: int, rival: float) -> tuple[float, float]:
        """While k/n is above the rival, the normal tail in the bound is over a half."""
        belief = posteriors.beliefs[arm]
        successes = np.floor(belief.alpha) - 1.0
        trials = successes + np.ceil(belief.beta)
        slack = (successes - self.state.rate * trials) * _MARGIN
        if slack > 1.0 and self.state.rival == rival:
            return slack - 1e-6, self.state.rate
        return self.allowance.line(posteriors, arm, rival)


@inlined
def _is_bounded_above(state: Record, belief: Record, rival: float) -> bool:
    """The rival is a logit, as the index is. It seldom changes, so its rate is remembered."""
    if state.rival != rival:
        state.rival = rival
        state.rate, rest = logistic(rival)
        state.variance = state.rate * rest
    successes = np.floor(belief.alpha) - 1.0
    failures = np.ceil(belief.beta)
    trials = successes + failures
    # Both sides have been multiplied by trials³, to spare a division.
    shortfall = state.rate * trials - successes
    spread = successes * failures
    cost = shortfall * abs(shortfall) * (state.variance * trials * trials + 2.0 * spread)
    return (successes > 0.0) & (cost < 3.0 * state.squared_z * spread * state.variance * trials)


def quantile_floor(chance: TailChance, allowance: Floor) -> QuantileFloor:
    """Make the floor of the quantile that has this chance above it."""
    state = struct(squared_z="f8", rival="f8", rate="f8", variance="f8")
    state.rival = math.nan
    return QuantileFloor(allowance, step_memo(NormalQuantile(chance)), state)
