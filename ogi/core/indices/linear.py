"""Indices that are centre + width · z, where z rises with the step alone."""

import math
from typing import NamedTuple, Protocol, runtime_checkable

from ogi.core.compiler.jit import compiled_methods
from ogi.core.indices.floors import bonus_floor
from ogi.core.indices.index import Index, Trend
from ogi.core.indices.memo import StepMemo, step_memo
from ogi.core.indices.schedule import KlBudget
from ogi.core.posteriors import Posteriors


@runtime_checkable
class LinearInZ(Protocol):
    """An index that is centre + width · z, where z rises with the step alone."""

    @property
    def z(self) -> StepMemo:
        """Z at each step."""

    def centre_and_width(self, posteriors: Posteriors, arm: int) -> tuple[float, float]:
        """Return the two numbers that depend on the arm alone."""


@compiled_methods
class MeanPlusZ(NamedTuple):
    """The index mean + sd · z."""

    z: StepMemo

    def centre_and_width(self, posteriors: Posteriors, arm: int) -> tuple[float, float]:
        return posteriors.beliefs[arm].mean, posteriors.posterior_sd(arm)

    def index_of(self, posteriors: Posteriors, arm: int, t: int) -> float:
        return posteriors.beliefs[arm].mean + posteriors.posterior_sd(arm) * self.z.recall(t)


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


def hoeffding_index(scale: float, budget: KlBudget) -> Index:
    formula = AveragePlusZ(step_memo(HoeffdingZ(scale, budget)))
    return Index(formula, Trend.RISING, bonus_floor(with_prior=False))
