"""Lower bounds on the leader's index that survive its pulls."""

from typing import NamedTuple

from ogi.families.beliefs import Posteriors
from ogi.numerics.compilation import Record, compiled_methods, fields, records
from ogi.policies.selection.memo import BetaMemo

_ROUNDING = 1.0 - 1e-9  # At a fixed discount this floor is the index itself, and must not round above it.


@compiled_methods
class ScoreFloor(NamedTuple):
    """For the index mean + sd · z_t of a Gaussian arm, or for z = 0: bonus² times the weight never falls."""

    state: Record

    def anchor(self, posteriors: Posteriors, arm: int, t: int, index: float, rival: float) -> None:
        belief = posteriors.beliefs[arm]
        self.state.credit = (index - belief.mean) ** 2 * belief.weight * _ROUNDING

    def stays_above(self, posteriors: Posteriors, arm: int, rival: float) -> bool:
        belief = posteriors.beliefs[arm]
        return (rival - belief.mean) * abs(rival - belief.mean) * belief.weight < self.state.credit


@compiled_methods
class BonusFloor(NamedTuple):
    """For Bernoulli OGI(1), whose bonus over the mean, times the posterior's weight w, never falls.

    A failure multiplies θ by an independent factor of mean w/(w + 1), and a success does so to 1 - θ. By Jensen's
    inequality the factor's spread only adds to E[(θ - λ)+], so the bonus shrinks by no more than that mean.
    """

    state: Record

    def anchor(self, posteriors: Posteriors, arm: int, t: int, index: float, rival: float) -> None:
        belief = posteriors.beliefs[arm]
        self.state.credit = (index - belief.mean) * belief.weight

    def stays_above(self, posteriors: Posteriors, arm: int, rival: float) -> bool:
        belief = posteriors.beliefs[arm]
        return (rival - belief.mean) * belief.weight < self.state.credit


@compiled_methods
class FailureFloor(NamedTuple):
    """For a Bernoulli index that rises with alpha and falls with beta: its value after an allowance of failures."""

    memo: BetaMemo
    state: Record

    def anchor(self, posteriors: Posteriors, arm: int, t: int, index: float, rival: float) -> None:
        belief = posteriors.beliefs[arm]
        affordable = (index - rival) / self.memo.solver.failure_cost(belief.alpha, belief.beta)
        allowance = int(min(0.7 * affordable, belief.weight)) if affordable > 3.0 else 0
        self.state.most_beta = belief.beta + allowance
        self.state.floor = self.memo.recall(belief.alpha, belief.beta + allowance, t) if allowance else index

    def stays_above(self, posteriors: Posteriors, arm: int, rival: float) -> bool:
        return posteriors.beliefs[arm].beta <= self.state.most_beta and self.state.floor > rival


@compiled_methods
class NoFloor(NamedTuple):
    """The leader's index is computed at every step."""

    unused: int = 0

    def anchor(self, posteriors: Posteriors, arm: int, t: int, index: float, rival: float) -> None:
        pass

    def stays_above(self, posteriors: Posteriors, arm: int, rival: float) -> bool:
        return False


def score_floor() -> ScoreFloor:
    return ScoreFloor(records(1, fields(credit="f8"))[0])


def bonus_floor() -> BonusFloor:
    return BonusFloor(records(1, fields(credit="f8"))[0])


def failure_floor(memo: BetaMemo) -> FailureFloor:
    return FailureFloor(memo, records(1, fields(most_beta="f8", floor="f8"))[0])
