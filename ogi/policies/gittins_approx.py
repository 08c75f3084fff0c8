"""Closed-form approximations of the Gittins index, from the diffusion limit.

Both give mean + sd · ψ(s), where s is the posterior variance over a reward's variance, divided by -ln γ.
"""

import math
from typing import ClassVar, NamedTuple

from ogi.families.beliefs import Posteriors
from ogi.families.setting import Setting
from ogi.numerics.compilation import Floats, Record, compiled, compiled_methods
from ogi.policies.definition import Definition, Policy
from ogi.policies.selection.schedule import DEFAULT_OFFSET, Offset, Schedule, rising
from ogi.policies.selection.scoreboard import scoreboard


@compiled
def _asymptote(s: float) -> float:
    return math.sqrt(2.0 * math.log(s) - math.log(math.log(s)) - math.log(16.0 * math.pi))


@compiled
def brezzi_lai(s: float) -> float:
    """Brezzi and Lai (2002)."""
    if s <= 0.2:
        return math.sqrt(s / 2.0)
    for end, constant, slope in ((1.0, 0.49, 0.11), (5.0, 0.63, 0.26), (15.0, 0.77, 0.58)):
        if s <= end:
            return constant - slope / math.sqrt(s)
    return _asymptote(s)


@compiled
def chick_gans(s: float) -> float:
    """Chick and Gans (2009), whose boundary b(s) is sqrt(s) · ψ(s)."""
    if s <= 1.0 / 7.0:
        return math.sqrt(s / 2.0)
    if s <= 100.0:
        log = math.log(s)
        return math.exp(-0.02645 * log * log + 0.89106 * log - 0.4873) / math.sqrt(s)
    return _asymptote(s)


@compiled_methods
class ClosedForm(NamedTuple):
    schedule: Schedule
    gaussian: bool

    def fill_scores(self, posteriors: Posteriors, t: int, stream: Record, scores: Floats) -> None:
        rate = math.log1p(1.0 / self.schedule.odds_at(t))
        for arm in range(len(scores)):
            sd = posteriors.posterior_sd(arm)
            s = sd * sd / (posteriors.reward_variance(arm) * rate)
            scores[arm] = posteriors.beliefs[arm].mean + sd * (chick_gans(s) if self.gaussian else brezzi_lai(s))


class GittinsApprox(Definition):
    """A closed form for the Gittins index (Brezzi-Lai; Chick-Gans for Gaussian arms), at OGI's discounts."""

    title: ClassVar[str] = "Gittins, closed form"
    offset: Offset = DEFAULT_OFFSET

    def build(self, setting: Setting) -> Policy:
        return scoreboard(setting, ClosedForm(rising(self.offset), setting.family == "gaussian"))
