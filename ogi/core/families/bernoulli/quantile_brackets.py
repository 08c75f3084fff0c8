"""Brackets on Bayes-UCB's quantile, from the posterior's tail U and density at one point.

Work with the logit u, whose density is log-concave for any α and β. The index is the root of
f(u) = ln U - ln(chance), and f' = -h, where h is the hazard. Let s = f / h be Newton's step.

Upper bound. f is concave, so the root is at most u + s.

Lower bound. -f'' = h' is at most the mean, over the tail, of the log density's curvature
(α + β) θ (1 - θ). Bounding either factor by 1 gives h' <= β, and h' <= α + h. So h' <= K,
where K is β, or 1.11 (α + h) within 0.1 of u. Then f(u + d) >= h · (s - d) - K d² / 2. Let
b = K |s| / h. At d = s - 0.8 b |s| that is at least K s² (0.8 - (1 + 0.8 b)² / 2), which is
positive if b <= 0.3. Otherwise the root is known to be above u if s is positive.
"""

import math
from typing import NamedTuple

from ogi.common.types import Record, Records
from ogi.core.compiler.jit import compiled, compiled_methods, fields, inlined, records
from ogi.core.families.bernoulli.tail_point import (
    POINT_FIELDS,
    follow_belief,
    has_belief,
    move_to,
    place_at,
    tail_error,
)
from ogi.core.indices.memo import StepMemo, step_memo
from ogi.core.indices.schedule import TailChance
from ogi.core.numerics.beta import logistic, tail_logit
from ogi.core.posteriors import Posteriors

_MARGIN = 1e-9  # For the solver's own error.
_SHORT_STEP = 0.08  # Then d stays within 0.1.
_LEAST_TAIL = 1e-9  # A hundred times the most that its error can be.
_POINT = fields(**POINT_FIELDS, logit="f8", log_tail="f8", inverse_hazard="f8", margin="f8")


@compiled_methods
class Surprise(NamedTuple):
    chance: TailChance

    def z_at(self, t: int) -> float:
        return -math.log(self.chance.chance_at(t))


@compiled_methods
class QuantileBrackets(NamedTuple):
    """Their level is -ln(chance), and their bounds are logits, as the index is."""

    levels: StepMemo
    points: Records

    def are_exact(self) -> bool:
        return False

    def level_at(self, t: int) -> float:
        return self.levels.recall(t)

    def follow(self, posteriors: Posteriors, arm: int) -> None:
        point = self.points[arm]
        belief = posteriors.beliefs[arm]
        if has_belief(point, belief):
            return
        if not follow_belief(point, belief):
            _place_at_root(point, self.level_at(int(belief.pulls) + 2))
        _find_terms(point)

    def bounds(self, arm: int, level: float) -> tuple[float, float]:
        point = self.points[arm]
        if not point.tail > _LEAST_TAIL:
            return -math.inf, math.inf
        step = (point.log_tail + level) * point.inverse_hazard
        bend = point.beta * point.inverse_hazard  # K / h.
        if abs(step) <= _SHORT_STEP:
            bend = min(bend, 1.11 * (point.alpha * point.inverse_hazard + 1.0))
        b = bend * abs(step)
        margin = point.margin * (1.0 + abs(point.log_tail + level))
        high = point.logit + step + margin
        if b <= 0.3:
            return high - 0.8 * b * abs(step) - 2.0 * margin, high
        return point.logit - margin if step > 0.0 else -math.inf, high

    def tighten(self, arm: int, level: float) -> None:
        _move_to_root(self.points[arm], level)

    def pace(self, arm: int, level: float) -> float:
        return self.points[arm].inverse_hazard


@inlined
def _find_terms(point: Record) -> None:
    point.inverse_hazard = point.tail / point.logit_density
    point.log_tail = math.log(point.tail)
    point.margin = _MARGIN + tail_error(point) / point.logit_density


@compiled
def _place_at_root(point: Record, level: float) -> None:
    place_at(point, logistic(tail_logit(point.alpha, point.beta, min(math.exp(-level), 0.5)))[0])
    point.logit = math.log(point.x / (1.0 - point.x))


@compiled
def _move_to_root(point: Record, level: float) -> None:
    """Take one step of Halley's method, or solve the index if that step cannot be trusted."""
    step = (point.log_tail + level) * point.inverse_hazard
    growth = point.alpha * (1.0 - point.x) - point.beta * point.x + 1.0 / point.inverse_hazard
    if point.tail > _LEAST_TAIL and abs(step * growth) < 1.0 and abs(step) < 1.0:
        move_to(point, logistic(point.logit + step / (1.0 + 0.5 * step * growth))[0])
        point.logit = math.log(point.x / (1.0 - point.x))
    else:
        _place_at_root(point, level)
    _find_terms(point)


def quantile_brackets(chance: TailChance, arms: int) -> QuantileBrackets:
    return QuantileBrackets(step_memo(Surprise(chance)), records(arms, _POINT))
