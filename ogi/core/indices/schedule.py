"""A schedule says how an index's parameter changes with the step."""

import math
from typing import Annotated, NamedTuple

from pydantic import Field

from ogi.common import limits
from ogi.core.batches import SINGLE_STEPS, Batches
from ogi.core.compiler.jit import compiled_methods

Offset = Annotated[float, Field(ge=0, le=limits.OFFSET)]
DEFAULT_OFFSET = 100.0
# Tables end here. Only a live bandit, whose horizon doubles, can have more steps left.
_MOST_STEPS_LEFT = 1_500_000_000


@compiled_methods
class Schedule(NamedTuple):
    """The odds γ / (1 - γ) at step t."""

    start: float
    rate: float
    doubling: bool = False

    def odds_at(self, t: int) -> float:
        if self.doubling:
            epoch = 1
            while 2 * epoch <= t:
                epoch *= 2
            return epoch - 1.0
        return self.start + self.rate * (t - 1)


def rising(offset: float) -> Schedule:
    """Return the schedule γ_t = 1 - 1/(t + offset)."""
    return Schedule(float(offset), 1.0)


def fixed(discount: float) -> Schedule:
    return Schedule(discount / (1.0 - discount), 0.0)


def doubling() -> Schedule:
    """Return γ_t = 1 - 1/2^(k-1) for 2^(k-1) <= t < 2^k."""
    return Schedule(0.0, 0.0, True)


@compiled_methods
class Countdown(NamedTuple):
    """With no discount, the future is worth the steps left once a pull's reward is known."""

    start: int  # The steps made before the first batch.
    horizon: int
    batches: Batches = SINGLE_STEPS
    delay: int = 0
    is_steady_in_batch: bool = False  # Whether a batch's rewards all become known at once.

    def odds_at(self, t: int) -> float:
        known_after = t - self.start + self.delay
        if self.batches.size > 1 or len(self.batches.ends) > 1:
            known_after = self.batches.end_of(known_after)
        return float(min(max(self.horizon - known_after, 0), _MOST_STEPS_LEFT))


@compiled_methods
class TailChance(NamedTuple):
    """The chance above Bayes-UCB's quantile."""

    factor: float

    def chance_at(self, t: int) -> float:
        return self.factor / max(t, 2)


@compiled_methods
class KlBudget(NamedTuple):
    """KL-UCB's ln t + c · ln ln t."""

    c: float

    def budget_at(self, t: int) -> float:
        budget = math.log(t)
        if self.c and t > 2:
            budget += self.c * math.log(math.log(t))
        return budget
