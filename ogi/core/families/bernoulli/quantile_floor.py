"""A floor on Bayes-UCB's quantile that solves nothing.

For whole shapes, P(Beta(α, β) > r) = P(Binomial(n, r) <= k), with k = α - 1 and n = α + β - 1. By
Zubkov and Serov (2013), that is at least the normal tail beyond sqrt(2n · KL(k/n ‖ r)). So the
quantile is above r if k > r·n or 2n · KL < z², where z is the normal quantile of the same order.
Rounding α down and β up only lowers the quantile, and z only rises with t.

The KL is the integral of (x - k/n) / v(x) up to r, where v(x) = x(1 - x). 1 / v is convex, so its
chord gives KL <= δ² / 2V, where δ = r - k/n and 3 / V = 2 / v(k/n) + 1 / v(r). Thus k may fall
short of r·n by up to z · sqrt(n·V). For a fixed shortfall, n · KL only falls as n rises, so that
*allowance* lasts through all later pulls.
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

_MARGIN = 1e-8  # The rival's logit is raised by this, for the solver's error and for rounding.
# The bound falls short of the quantile by about half a count, so a smaller lead is beyond it.
_LEAST_LEAD = 0.25


@compiled_methods
class NormalQuantile(NamedTuple):
    chance: TailChance

    def z_at(self, t: int) -> float:
        return tail_point(self.chance.chance_at(t))


@compiled_methods
class QuantileFloor(NamedTuple):
    """The bound is loose after few pulls, and there another floor stands in for it."""

    other: Floor
    z: StepMemo
    state: Record

    def anchor(self, posteriors: Posteriors, arm: int, t: int, index: float, rival: float) -> None:
        belief = posteriors.beliefs[arm]
        self.state.is_worth_trying = (index - rival) * min(belief.alpha, belief.beta) > _LEAST_LEAD
        self.state.rival = math.nan
        if self.state.is_worth_trying:
            self.state.z = self.z.recall(t)
        if _slack(self.state, belief, rival) > 0.0:
            rival = index  # This leaves the other floor no room, so it solves nothing.
        self.other.anchor(posteriors, arm, t, index, rival)

    def stays_above(self, posteriors: Posteriors, arm: int, rival: float) -> bool:
        if _slack(self.state, posteriors.beliefs[arm], rival) > 0.0:
            return True
        return self.other.stays_above(posteriors, arm, rival)

    def line(self, posteriors: Posteriors, arm: int, rival: float) -> tuple[float, float]:
        slack = _slack(self.state, posteriors.beliefs[arm], rival)
        if slack > 0.0:
            return slack, self.state.rate
        return self.other.line(posteriors, arm, rival)


@inlined
def _slack(state: Record, belief: Record, rival: float) -> float:
    """Return k - r·n plus the allowance. The rival is a logit, as the index is."""
    if not state.is_worth_trying:
        return -math.inf
    successes = np.floor(belief.alpha) - 1.0
    trials = successes + np.ceil(belief.beta)
    if state.rival != rival or trials < state.trials:
        _find_allowance(state, trials, rival)
    return successes - state.rate * trials + state.allowance if successes >= 0.0 else -math.inf


@inlined
def _find_allowance(state: Record, trials: float, rival: float) -> None:
    """V is at most v(r), which says how low k/n can be. v is concave, so it is least at an end."""
    rate, rest = logistic(rival + _MARGIN)
    variance = rate * rest
    fall = state.z * math.sqrt(variance / trials)
    least = min(max((rate - fall) * (rest + fall), 0.0), variance)
    mean_variance = 3.0 * least * variance / (2.0 * variance + least) if least else 0.0
    state.allowance = state.z * math.sqrt(trials * mean_variance)
    state.rival = rival
    state.rate = rate
    state.trials = trials


def quantile_floor(chance: TailChance, other: Floor) -> QuantileFloor:
    """Make the floor of the quantile that has this chance above it."""
    state = struct(z="f8", rival="f8", rate="f8", trials="f8", allowance="f8", is_worth_trying="?")
    return QuantileFloor(other, step_memo(NormalQuantile(chance)), state)
