"""The diffusion limit gives two closed forms that approximate the Gittins index.

Both give mean + sd · ψ(s), where s is the posterior variance over a reward's variance, divided by
-ln γ.
"""

import math
from typing import NamedTuple

from ogi.core.compiler.jit import compiled, compiled_methods, inlined
from ogi.core.indices.floors import bonus_floor
from ogi.core.indices.index import Index, Trend
from ogi.core.indices.schedule import DEFAULT_OFFSET, Offset, Schedule, rising
from ogi.core.policies.config import Policy, PolicyConfig
from ogi.core.policies.selection.select import select
from ogi.core.posteriors import Posteriors
from ogi.core.problem import Problem

# Each ψ rises with s, but steps down where two of its pieces meet: by at most this much.
BREZZI_LAI_SLACK = 0.08
CHICK_GANS_SLACK = 0.19


@compiled
def _asymptote(s: float) -> float:
    return math.sqrt(2.0 * math.log(s) - math.log(math.log(s)) - math.log(16.0 * math.pi))


@compiled
def brezzi_lai(s: float) -> float:
    """Return the ψ of Brezzi and Lai (2002)."""
    if s <= 0.2:
        return math.sqrt(s / 2.0)
    for end, constant, slope in ((1.0, 0.49, 0.11), (5.0, 0.63, 0.26), (15.0, 0.77, 0.58)):
        if s <= end:
            return constant - slope / math.sqrt(s)
    return _asymptote(s)


@compiled
def chick_gans(s: float) -> float:
    """Return the ψ of Chick and Gans (2009), whose boundary b(s) is sqrt(s) · ψ(s)."""
    if s <= 1.0 / 7.0:
        return math.sqrt(s / 2.0)
    if s <= 100.0:
        log = math.log(s)
        return math.exp(-0.02645 * log * log + (0.89106 - 0.5) * log - 0.4873)
    return _asymptote(s)


@inlined
def _rate(odds: float) -> float:
    """Return -ln γ. At high odds its series is exact to rounding, and quicker."""
    x = 1.0 / (2.0 * odds + 1.0)
    if odds > 100.0:
        return 2.0 * x * (1.0 + x * x * (1 / 3 + x * x * (1 / 5)))
    return math.log1p(1.0 / odds)


@compiled_methods
class ClosedForm(NamedTuple):
    """The index mean + sd · ψ(s)."""

    schedule: Schedule
    whole_rewards: bool

    def index_of(self, posteriors: Posteriors, arm: int, t: int) -> float:
        sd = posteriors.posterior_sd(arm)
        rate = _rate(self.schedule.odds_at(t))
        s = sd * sd / (posteriors.reward_variance(arm) * rate)
        psi = brezzi_lai(s) if self.whole_rewards else chick_gans(s)
        return posteriors.beliefs[arm].mean + sd * psi


class GittinsApprox(PolicyConfig):
    """The highest closed form of the Gittins index (Brezzi-Lai, Chick-Gans), at OGI's discounts."""

    title = "Gittins, closed form"
    offset: Offset = DEFAULT_OFFSET

    def build(self, problem: Problem) -> Policy:
        formula = ClosedForm(rising(self.offset), problem.family.whole_rewards)
        if formula.whole_rewards:
            return select(problem, Index(formula, Trend.RISING, bonus_floor(0.0), BREZZI_LAI_SLACK))
        # The bonus times the weight is a multiple of ψ(s) / √s, which rises with the weight. As t
        # rises, ψ can step down by a tenth at most.
        return select(problem, Index(formula, Trend.RISING, bonus_floor(0.9), CHICK_GANS_SLACK))
