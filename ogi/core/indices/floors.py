"""A floor bounds the leader's index from below through its next pulls, at little cost.

It holds however the leader's belief changes, so it also serves when late rewards replace pending
ones.

Each floor also has a *line*: a slack and a cost. The floor stays above the rival for as long as
slack + Σ (reward - cost) is positive, where the sum is over the leader's next pulls. A *streak*
of pulls can then be played with no policy at all.
"""

import math
from typing import NamedTuple, Protocol

from ogi.common.types import Record
from ogi.core.compiler.jit import compiled_methods, inlined, struct
from ogi.core.posteriors import Posteriors

# At a fixed discount a floor can be the index itself, and must not round above it.
ROUNDING = 1.0 - 1e-9


class Floor(Protocol):
    def anchor(self, posteriors: Posteriors, arm: int, t: int, index: float, rival: float) -> None:
        """Note that the arm leads at step t with this index, and `rival` bounds the others."""

    def stays_above(self, posteriors: Posteriors, arm: int, rival: float) -> bool:
        """Tell whether the anchored arm, after its pulls since, is surely above `rival`."""

    def line(self, posteriors: Posteriors, arm: int, rival: float) -> tuple[float, float]:
        """Return the slack and the cost, for an arm that has just been chosen."""


@inlined
def line_above(rival: float, mean: float, weight: float, credit: float) -> tuple[float, float]:
    """Return the line of a floor that is mean + credit / weight, if the credit never falls.

    A pull adds 1 to the weight, and its reward to mean · weight. So it adds reward - rival to
    (floor - rival) · weight. The rival is raised a little, to cover the rounding of those sums.
    """
    cost = rival * (1.0 + math.copysign(1e-9, rival))  # A lone arm's rival stays at -inf.
    return (mean - cost) * weight + credit, cost


@compiled_methods
class NoFloor(NamedTuple):
    """The leader's index is computed at every step."""

    def anchor(self, posteriors: Posteriors, arm: int, t: int, index: float, rival: float) -> None:
        pass

    def stays_above(self, posteriors: Posteriors, arm: int, rival: float) -> bool:
        return False

    def line(self, posteriors: Posteriors, arm: int, rival: float) -> tuple[float, float]:
        return -math.inf, 0.0


@compiled_methods
class BonusFloor(NamedTuple):
    """Floor that holds if (index - mean) times the weight keeps at least a share of its value.

    That *credit* c may instead fall as a power of the weight. From a weight of w it then stays
    above c · (w / weight)^power, and so above the tangent (1 + power) · c - weight · power · c / w.
    The last term acts as a handicap on the index.

    A late reward may lower one of the belief's coordinates to a share f of what it was, at the same
    weight. For a Beta belief, θ or 1 - θ is then multiplied by an independent factor whose mean is
    f, and so is a Gamma belief's θ. By Jensen's inequality OGI(1)'s bonus keeps at least that
    share, and so does an sd. A normal belief's bonus depends on its weight alone.
    """

    share: float
    power: float
    with_prior: bool  # Without it, the mean is the average reward and the weight is the pulls.
    state: Record

    def mean_and_weight(self, belief: Record) -> tuple[float, float]:
        if self.with_prior:
            return belief.mean, belief.weight
        return (belief.reward / belief.pulls if belief.pulls else 0.0), belief.pulls

    def anchor(self, posteriors: Posteriors, arm: int, t: int, index: float, rival: float) -> None:
        state = self.state
        mean, state.weight = self.mean_and_weight(posteriors.beliefs[arm])
        state.first, state.second = posteriors.coordinates(arm)
        if state.weight == 0.0:  # The index of an untried arm is infinite, and bounds nothing.
            state.handicap = 0.0
            state.credit = -math.inf
            return
        bonus = (index - mean) * self.share
        state.handicap = self.power * max(bonus, 0.0)
        state.credit = (bonus + state.handicap) * state.weight

    def stays_above(self, posteriors: Posteriors, arm: int, rival: float) -> bool:
        state = self.state
        mean, weight = self.mean_and_weight(posteriors.beliefs[arm])
        first, second = posteriors.coordinates(arm)
        credit = state.credit - state.handicap * weight
        if (first < state.first) | (second < state.second):
            if weight < state.weight:  # A pending pull has been cancelled.
                return False
            credit = min(credit, credit * min(first / state.first, second / state.second))
        return (rival - mean) * weight < credit

    def line(self, posteriors: Posteriors, arm: int, rival: float) -> tuple[float, float]:
        mean, weight = self.mean_and_weight(posteriors.beliefs[arm])
        return line_above(rival + self.state.handicap, mean, weight, self.state.credit)


def bonus_floor(share: float = ROUNDING, power: float = 0.0, with_prior: bool = True) -> BonusFloor:
    """Make a floor. With a share of 0, it holds for any index that is at least the mean."""
    state = struct(credit="f8", handicap="f8", weight="f8", first="f8", second="f8")
    return BonusFloor(share, power, with_prior, state)
