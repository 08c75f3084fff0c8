"""A floor bounds the leader's index from below through its next pulls, at little cost.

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
    """A lower bound on the leader's index."""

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
class MeanFloor(NamedTuple):
    """Floor for any index that is at least the posterior mean."""

    def anchor(self, posteriors: Posteriors, arm: int, t: int, index: float, rival: float) -> None:
        pass

    def stays_above(self, posteriors: Posteriors, arm: int, rival: float) -> bool:
        return posteriors.beliefs[arm].mean > rival

    def line(self, posteriors: Posteriors, arm: int, rival: float) -> tuple[float, float]:
        belief = posteriors.beliefs[arm]
        return line_above(rival, belief.mean, belief.weight, 0.0)


@compiled_methods
class SquaredBonusFloor(NamedTuple):
    """Floor that holds if (index - mean)² times the posterior's weight never falls."""

    state: Record

    def anchor(self, posteriors: Posteriors, arm: int, t: int, index: float, rival: float) -> None:
        belief = posteriors.beliefs[arm]
        self.state.credit = (index - belief.mean) ** 2 * belief.weight * ROUNDING

    def stays_above(self, posteriors: Posteriors, arm: int, rival: float) -> bool:
        belief = posteriors.beliefs[arm]
        return (rival - belief.mean) * abs(rival - belief.mean) * belief.weight < self.state.credit

    def line(self, posteriors: Posteriors, arm: int, rival: float) -> tuple[float, float]:
        belief = posteriors.beliefs[arm]
        credit = math.sqrt(self.state.credit * belief.weight)
        return line_above(rival, belief.mean, belief.weight, credit)


@compiled_methods
class BonusFloor(NamedTuple):
    """Floor that holds if (index - mean) times the weight keeps at least a share of its value.

    That *credit* c may instead fall as a power of the weight. From a weight of w it then stays
    above c · (w / weight)^power, and so above the tangent (1 + power) · c - weight · power · c / w.
    The last term acts as a handicap on the index.
    """

    share: float
    power: float
    state: Record

    def anchor(self, posteriors: Posteriors, arm: int, t: int, index: float, rival: float) -> None:
        belief = posteriors.beliefs[arm]
        bonus = (index - belief.mean) * self.share
        self.state.handicap = self.power * max(bonus, 0.0)
        self.state.credit = (bonus + self.state.handicap) * belief.weight

    def stays_above(self, posteriors: Posteriors, arm: int, rival: float) -> bool:
        belief = posteriors.beliefs[arm]
        return (rival + self.state.handicap - belief.mean) * belief.weight < self.state.credit

    def line(self, posteriors: Posteriors, arm: int, rival: float) -> tuple[float, float]:
        belief = posteriors.beliefs[arm]
        return line_above(
            rival + self.state.handicap, belief.mean, belief.weight, self.state.credit
        )


def squared_bonus_floor() -> SquaredBonusFloor:
    """Make a floor for an index of the form mean + sd · z."""
    return SquaredBonusFloor(struct(credit="f8"))


def bonus_floor(share: float = ROUNDING, power: float = 0.0) -> BonusFloor:
    """Make a floor for an index whose bonus times the weight keeps this share."""
    return BonusFloor(share, power, struct(credit="f8", handicap="f8"))
