"""Policies solve these Poisson indices at each step."""

import math
from typing import NamedTuple

from ogi.core.compiler.jit import compiled, compiled_methods
from ogi.core.families.bernoulli.one_step import bernoulli_one_step
from ogi.core.families.poisson import TRIALS
from ogi.core.indices.memo import StateMemo
from ogi.core.indices.scaled import odds_of_arm
from ogi.core.indices.schedule import KlBudget, Schedule, TailChance
from ogi.core.numerics.beta import tail_logit
from ogi.core.posteriors import Posteriors


@compiled
def one_step_at_unit_rate(shape: float, odds: float) -> float:
    """Return OGI(1) of a Gamma posterior whose rate is 1."""
    return bernoulli_one_step(shape, TRIALS, odds) * TRIALS


@compiled_methods
class OneStep(NamedTuple):
    """Solver of OGI(1) at a rate of 1. The true rate is given only to scale the odds."""

    schedule: Schedule

    def solve(self, shape: float, rate: float, t: int) -> float:
        odds = odds_of_arm(self.schedule.odds_at(t), rate, rate > 0.0)
        return one_step_at_unit_rate(shape, odds)


@compiled_methods
class Quantile(NamedTuple):
    chance: TailChance

    def solve(self, shape: float, unused: float, t: int) -> float:
        return math.exp(tail_logit(shape, TRIALS, self.chance.chance_at(t))) * TRIALS


@compiled_methods
class RateScaledIndex(NamedTuple):
    """An index that is a function of the shape and the step, divided by the rate."""

    memo: StateMemo
    is_scaled: bool = False  # If not, one slot of the memo serves every rate.

    def index_of(self, posteriors: Posteriors, arm: int, t: int) -> float:
        belief = posteriors.beliefs[arm]
        rate = belief.weight if self.is_scaled else 0.0
        return self.memo.recall(belief.alpha, rate, t) / belief.weight


@compiled
def _kl_bound(events: float, budget: float) -> float:
    """Return the greatest q with q - events - events · ln(q / events) <= budget.

    Newton's method comes down to it from above.
    """
    if events < 1e-300 or budget == 0.0:
        return events + budget
    excess = budget + math.sqrt(budget * (budget + 2.0 * events))
    for _ in range(100):
        step = (excess - events * math.log1p(excess / events) - budget) * (1.0 + events / excess)
        excess -= step
        if step < 1e-9 * excess:
            return events + excess
    raise ArithmeticError("the KL bound did not converge")


@compiled_methods
class KlBound(NamedTuple):
    budget: KlBudget

    def index_of(self, posteriors: Posteriors, arm: int, t: int) -> float:
        belief = posteriors.beliefs[arm]
        if belief.pulls:
            return _kl_bound(belief.reward, self.budget.budget_at(t)) / belief.pulls
        return math.inf
