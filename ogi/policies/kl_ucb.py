"""KL-UCB (Garivier and Cappé 2011), with exploration ln t. It ignores the prior."""

import math
from typing import ClassVar, NamedTuple

from ogi.families.beliefs import Posteriors
from ogi.families.setting import Setting
from ogi.numerics.compilation import compiled, compiled_methods
from ogi.policies.definition import Definition, Policy
from ogi.policies.selection.floors import NoFloor
from ogi.policies.selection.lazy_argmax import race
from ogi.policies.ucb1 import HoeffdingBound


@compiled
def kl_bound(average: float, budget: float) -> float:
    """The greatest q with KL(average ‖ q) <= budget, by Newton's method in u = -ln(1 - q), where the KL is convex."""
    if average >= 1.0 or budget == 0.0:
        return average
    if average <= 0.0:
        return -math.expm1(-budget)
    target = budget - average * math.log(average) - (1.0 - average) * math.log1p(-average)
    u = target / (1.0 - average)  # Above the root, and so is the next start if it is below 1.
    nearer = average + budget + math.sqrt(budget * (budget + 2.0 * average * (1.0 - average)))
    if nearer < 1.0:
        u = min(u, -math.log1p(-nearer))
    for _ in range(100):
        bound = -math.expm1(-u)
        step = ((1.0 - average) * u - average * math.log(bound) - target) / (1.0 - average / bound)
        u -= step
        if step < 1e-9 * u:
            return -math.expm1(-u)
    raise ArithmeticError("the KL bound did not converge")


@compiled_methods
class BernoulliKlBound(NamedTuple):
    unused: int = 0

    def index_of(self, posteriors: Posteriors, arm: int, t: int) -> float:
        belief = posteriors.beliefs[arm]
        return kl_bound(belief.reward / belief.pulls, math.log(t) / belief.pulls) if belief.pulls else math.inf


class KlUcb(Definition):
    """Each arm once, then the highest q with n · KL(average reward ‖ q) <= ln t."""

    title: ClassVar[str] = "KL-UCB"

    def build(self, setting: Setting) -> Policy:
        # Between normal laws the KL is (q - average)² / 2σ², which gives UCB1's bound.
        return race(setting, BernoulliKlBound() if setting.family == "bernoulli" else HoeffdingBound(), NoFloor())
