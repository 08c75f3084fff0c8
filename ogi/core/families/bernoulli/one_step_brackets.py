"""Brackets on Bernoulli OGI(1), from the posterior's tail U and density p at one point x.

The index is the root of f(λ) = odds · E[(θ - λ)⁺] - (λ - mean), where f' = -(odds · U + 1) and
f'' = odds · p. Let s be Newton's step from x, and b = odds · p · |s| / |f'|.

Lower bound. f is convex, so the root is at least x + s.

Upper bound. With α, β >= 1 the density is log-concave, so within d of x it is at most
p · exp(|d · (ln p)'|). If |s · (ln p)'| <= 0.5, that is below 2p for |d| <= 1.21 |s|. Taylor's
theorem then gives f(x + d) <= |f'| · (s - d) + odds · p · d². At d = s + 1.5 b |s| this is at most
|f'| · b |s| · ((1 + 1.5 b)² - 1.5), which is negative if b <= 0.14. So the root is below x + d.
Otherwise it is known to be below x if s is negative, since f falls.
"""

import math
from typing import NamedTuple

from ogi.common.types import Record, Records
from ogi.core.compiler.jit import compiled, compiled_methods, fields, inlined, records
from ogi.core.families.bernoulli.one_step import bernoulli_one_step, rough_bernoulli_one_step
from ogi.core.families.bernoulli.tail_point import (
    POINT_FIELDS,
    follow_belief,
    has_belief,
    move_to,
    place_at,
    tail_error,
)
from ogi.core.indices.scaled import odds_of_arm
from ogi.core.indices.schedule import Schedule
from ogi.core.posteriors import Posteriors

_MARGIN = 1e-10  # Of the index, for the solver's own error.
# These terms of the bounds need no odds: E[(θ - x)⁺] with its error, x - mean, p and |(ln p)'|.
_POINT = fields(**POINT_FIELDS, excess="f8", error="f8", bonus="f8", density="f8", log_slope="f8")


@compiled_methods
class OneStepBrackets(NamedTuple):
    """Their level is the odds of the discount, before any scaling."""

    schedule: Schedule
    is_scaled: bool
    points: Records

    def are_exact(self) -> bool:
        return False

    def level_at(self, t: int) -> float:
        return self.schedule.odds_at(t)

    def odds_of(self, arm: int, level: float) -> float:
        return odds_of_arm(level, self.points[arm].alpha + self.points[arm].beta, self.is_scaled)

    def follow(self, posteriors: Posteriors, arm: int) -> None:
        point = self.points[arm]
        belief = posteriors.beliefs[arm]
        if has_belief(point, belief):
            return
        if not follow_belief(point, belief):
            odds = self.odds_of(arm, self.schedule.start + self.schedule.rate * belief.pulls)
            place_at(point, rough_bernoulli_one_step(belief.alpha, belief.beta, odds + 1.0))
        _find_terms(point)

    def bounds(self, arm: int, level: float) -> tuple[float, float]:
        point = self.points[arm]
        odds = self.odds_of(arm, level)
        inverse_slope = 1.0 / (odds * point.tail + 1.0)
        step = (odds * point.excess - point.bonus) * inverse_slope
        b = odds * point.density * abs(step) * inverse_slope
        margin = _MARGIN * (point.x + abs(step)) + point.error * odds * inverse_slope
        low = point.x + step - margin
        if b <= 0.14 and abs(step) * point.log_slope <= 0.5:
            return low, low + 1.5 * b * abs(step) + 2.0 * margin
        return low, point.x + margin if step < 0.0 else math.inf

    def tighten(self, arm: int, level: float) -> None:
        _move_to_root(self.points[arm], self.odds_of(arm, level))

    def pace(self, arm: int, level: float) -> float:
        point = self.points[arm]
        odds = self.odds_of(arm, level)
        return point.excess / (odds * point.tail + 1.0) * (odds / level if self.is_scaled else 1.0)


@inlined
def _find_terms(point: Record) -> None:
    inverse_weight = 1.0 / (point.alpha + point.beta)
    inverse_room = 1.0 / (point.x * (1.0 - point.x))
    drift = point.alpha * (1.0 - point.x) - point.beta * point.x
    point.bonus = -drift * inverse_weight
    point.excess = (drift * point.tail + point.logit_density) * inverse_weight
    point.error = tail_error(point) * (abs(drift) + 1.0) * inverse_weight
    point.density = point.logit_density * inverse_room
    point.log_slope = abs(drift + 2.0 * point.x - 1.0) * inverse_room
    if min(point.alpha, point.beta) < 1.0:
        point.log_slope = math.inf


@compiled
def _move_to_root(point: Record, odds: float) -> None:
    """Take one step of Halley's method, or solve the index if that step cannot be trusted."""
    inverse_slope = 1.0 / (odds * point.tail + 1.0)
    step = (odds * point.excess - point.bonus) * inverse_slope
    curvature = 0.5 * step * odds * point.density * inverse_slope
    step /= 1.0 - curvature
    if abs(curvature) < 0.3 and -0.5 * point.x < step < 0.5 * (1.0 - point.x):
        move_to(point, point.x + step)
    else:
        place_at(point, bernoulli_one_step(point.alpha, point.beta, odds))
    _find_terms(point)


def one_step_brackets(schedule: Schedule, is_scaled: bool, arms: int) -> OneStepBrackets:
    return OneStepBrackets(schedule, is_scaled, records(arms, _POINT))
