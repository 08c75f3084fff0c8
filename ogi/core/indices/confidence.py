"""UCB1's bound ignores the prior, and pulls each arm once first."""

import math
from typing import NamedTuple

from ogi.common.types import Record
from ogi.core.compiler.jit import compiled_methods, struct
from ogi.core.indices.brackets import linear_brackets
from ogi.core.indices.floors import ROUNDING, line_above
from ogi.core.indices.index import Index, Trend
from ogi.core.indices.memo import StepMemo, step_memo
from ogi.core.indices.schedule import KlBudget
from ogi.core.posteriors import Posteriors


@compiled_methods
class HoeffdingZ(NamedTuple):
    """Sqrt(scale · budget), the bound's bonus for one pull."""

    scale: float
    budget: KlBudget

    def z_at(self, t: int) -> float:
        return math.sqrt(self.scale * self.budget.budget_at(t))


@compiled_methods
class AveragePlusZ(NamedTuple):
    """The index average + z / sqrt(n), in the reward's own scale."""

    z: StepMemo

    def centre_and_width(self, posteriors: Posteriors, arm: int) -> tuple[float, float]:
        belief = posteriors.beliefs[arm]
        if belief.pulls == 0.0:
            return math.inf, 0.0
        return belief.reward / belief.pulls, posteriors.reward_scale(arm) / math.sqrt(belief.pulls)

    def index_of(self, posteriors: Posteriors, arm: int, t: int) -> float:
        centre, width = self.centre_and_width(posteriors, arm)
        return centre + width * self.z.recall(t)


@compiled_methods
class AverageFloor(NamedTuple):
    """Floor for an index whose squared bonus over the average, times n, never falls."""

    state: Record

    def anchor(self, posteriors: Posteriors, arm: int, t: int, index: float, rival: float) -> None:
        belief = posteriors.beliefs[arm]
        self.state.credit = 0.0
        if belief.pulls:
            bonus = index - belief.reward / belief.pulls
            self.state.credit = bonus**2 * belief.pulls * ROUNDING

    def stays_above(self, posteriors: Posteriors, arm: int, rival: float) -> bool:
        belief = posteriors.beliefs[arm]
        shortfall = rival - belief.reward / belief.pulls
        return shortfall * abs(shortfall) * belief.pulls < self.state.credit

    def line(self, posteriors: Posteriors, arm: int, rival: float) -> tuple[float, float]:
        belief = posteriors.beliefs[arm]
        credit = math.sqrt(self.state.credit * belief.pulls)
        return line_above(rival, belief.reward / belief.pulls, belief.pulls, credit)


def hoeffding_index(scale: float, budget: KlBudget) -> Index:
    """Return the index average + sqrt(scale · budget / n)."""
    formula = AveragePlusZ(step_memo(HoeffdingZ(scale, budget)))
    return Index(
        formula, Trend.RISING, AverageFloor(struct(credit="f8")), brackets=linear_brackets(formula)
    )
