"""Indices that are centre + width · z, where z rises with the step alone."""

import math
from typing import NamedTuple

import numpy as np

from ogi.common.types import Floats
from ogi.core.compiler.jit import compiled_methods
from ogi.core.indices.floors import Floor, bonus_floor
from ogi.core.indices.index import Index, Trend
from ogi.core.indices.memo import StepMemo, ZSolver, step_memo
from ogi.core.indices.schedule import KlBudget
from ogi.core.posteriors import Posteriors


@compiled_methods
class LinearInZ(NamedTuple):
    """An index of the form centre + width · z(t).

    With the prior it is the posterior's mean + sd · z. Without, it is average + scale · z / sqrt(n)
    for an arm with n pulls, where scale is that of one reward.
    """

    z: StepMemo
    with_prior: bool

    def centre_and_width(self, posteriors: Posteriors, arm: int) -> tuple[float, float]:
        belief = posteriors.beliefs[arm]
        if self.with_prior:
            return belief.mean, posteriors.posterior_sd(arm)
        if belief.pulls == 0.0:
            return math.inf, 0.0
        return belief.reward / belief.pulls, posteriors.reward_scale(arm) / math.sqrt(belief.pulls)

    def index_of(self, posteriors: Posteriors, arm: int, t: int) -> float:
        centre, width = self.centre_and_width(posteriors, arm)
        return centre + width * self.z.recall(t)


@compiled_methods
class LinearBrackets(NamedTuple):
    """Such an index is its own bounds, and its level is z."""

    formula: LinearInZ
    centres: Floats
    widths: Floats

    def are_exact(self) -> bool:
        return True

    def level_at(self, t: int) -> float:
        return self.formula.z.recall(t)

    def follow(self, posteriors: Posteriors, arm: int) -> None:
        self.centres[arm], self.widths[arm] = self.formula.centre_and_width(posteriors, arm)

    def bounds(self, arm: int, level: float) -> tuple[float, float]:
        index = self.centres[arm] + self.widths[arm] * level
        return index, index

    def tighten(self, arm: int, level: float) -> None:
        pass

    def pace(self, arm: int, level: float) -> float:
        return self.widths[arm]


def linear_index(z: ZSolver, with_prior: bool, floor: Floor) -> Index:
    formula = LinearInZ(step_memo(z), with_prior)

    def brackets(arms: int) -> LinearBrackets:
        return LinearBrackets(formula, np.zeros(arms), np.zeros(arms))

    return Index(formula, Trend.RISING, floor, brackets=brackets)


@compiled_methods
class HoeffdingZ(NamedTuple):
    """The bonus of an arm with one pull under Hoeffding's bound: sqrt(scale · budget(t))."""

    scale: float
    budget: KlBudget

    def z_at(self, t: int) -> float:
        return math.sqrt(self.scale * self.budget.budget_at(t))


def hoeffding_index(scale: float, budget: KlBudget) -> Index:
    """Return the index average + sqrt(scale · budget / n), for an arm with n pulls."""
    return linear_index(HoeffdingZ(scale, budget), False, bonus_floor(with_prior=False))
