"""No state recurs in a large batch, so OGI(1) and the quantile have no use for a memo there.

There many arms stay nearly tied, and each is compared again and again while only t moves. So an
arm's index is solved at a round step, and carried from there by its series in ln t. That goes no
further than 1 part in 64, where the first term left out is tiny: the error is tested to 1e-8
posterior sds.
"""

from typing import NamedTuple, Protocol

from ogi.common.types import Records
from ogi.core.compiler.jit import bit_length, compiled_methods, fields, inlined, records
from ogi.core.families.bernoulli.one_step import one_step_with_tail
from ogi.core.indices.schedule import Schedule, TailChance
from ogi.core.numerics import beta as beta_dist
from ogi.core.posteriors import Posteriors

_ROUND_BITS = 7  # The leading bits of a step that its round step keeps.
_SERIES = fields(
    alpha="f8",
    beta="f8",
    t="i8",
    index="f8",
    slope="f8",
    second_derivative="f8",
    third_derivative="f8",
)


class Expandable(Protocol):
    """An expandable index has a Taylor series in the logarithm of its clock."""

    def series(self, alpha: float, beta: float, t: int) -> tuple[float, float, float, float]:
        """Return the index at step t, and three derivatives in the logarithm of the `clock`."""

    def clock(self, t: int) -> float:
        """Return what the index depends on at step t, such as the odds."""


@compiled_methods
class OneStepSeries(NamedTuple):
    schedule: Schedule

    def clock(self, t: int) -> float:
        return self.schedule.odds_at(t)

    def series(self, alpha: float, beta: float, t: int) -> tuple[float, float, float, float]:
        odds = self.clock(t)
        index, tail, density = one_step_with_tail(alpha, beta, odds)
        if not tail:
            return index, 0.0, 0.0, 0.0
        duration = 1.0 + odds * tail
        density_slope = density * ((alpha - 1.0) / index - (beta - 1.0) / (1.0 - index))
        # The rest follows from differentiating this twice.
        slope = (index - alpha / (alpha + beta)) / duration
        growth = odds * (tail - density * slope)
        second_derivative = slope * (1.0 - growth) / duration
        bending = density * (slope + second_derivative) + density_slope * slope * slope
        regrowth = growth - odds * bending
        third_derivative = (second_derivative * (1.0 - 2.0 * growth) - slope * regrowth) / duration
        return index, slope, second_derivative, third_derivative


@compiled_methods
class QuantileSeries(NamedTuple):
    chance: TailChance

    def clock(self, t: int) -> float:
        return float(max(t, 2))

    def series(self, alpha: float, beta: float, t: int) -> tuple[float, float, float, float]:
        logit, hazard = beta_dist.tail_logit_and_hazard(alpha, beta, self.chance.chance_at(t))
        (x, y) = beta_dist.logistic(logit)
        slope = 1.0 / hazard
        drift = slope * (alpha * y - beta * x)
        second_derivative = -slope * (1.0 + drift)
        cubic_term = slope**3 * (alpha + beta) * x * y
        third_derivative = cubic_term - second_derivative * (1.0 + 2.0 * drift)
        return rounded_for_ties(logit), slope, second_derivative, third_derivative


@inlined
def rounded_for_ties(logit: float) -> float:
    """Return the logit without its last bits, so that true ties tie.

    At t = 9, for example, Beta(1, 2) and Beta(2, 3) both have the quantile 2/3.
    """
    return round(logit * 2.0**36) * 2.0**-36


@compiled_methods
class TaylorIndex(NamedTuple):
    """An index that is solved at round steps, and read from its Taylor series between them."""

    solver: Expandable
    known: Records  # For each arm, the series about two neighbouring round steps.

    def index_of(self, posteriors: Posteriors, arm: int, t: int) -> float:
        shift = max(bit_length(t) - _ROUND_BITS, 0)
        belief = posteriors.beliefs[arm]
        series = self.known[arm, (t >> shift) & 1]
        round_t = t >> shift << shift
        is_same_belief = (series.alpha == belief.alpha) & (series.beta == belief.beta)
        if not is_same_belief & (series.t == round_t):
            series.alpha = belief.alpha
            series.beta = belief.beta
            series.t = round_t
            terms = self.solver.series(belief.alpha, belief.beta, round_t)
            series.index, series.slope, series.second_derivative, series.third_derivative = terms
        now = self.solver.clock(t)
        then = self.solver.clock(round_t)
        if now == then:
            return series.index
        half = (now - then) / (now + then)
        log_ratio = 2.0 * half * (1.0 + half * half * (1 / 3 + half * half * (1 / 5)))
        curvature = 0.5 * series.second_derivative + log_ratio * (1 / 6) * series.third_derivative
        return series.index + log_ratio * (series.slope + log_ratio * curvature)


def carried(solver: Expandable, arms: int) -> TaylorIndex:
    return TaylorIndex(solver, records(2 * arms, _SERIES).reshape(arms, 2))
