"""UCB1 (Auer, Cesa-Bianchi and Fischer 2002). It ignores the prior."""

import math
from typing import ClassVar, NamedTuple

from ogi.families.beliefs import Posteriors
from ogi.families.setting import Setting
from ogi.numerics.compilation import compiled_methods
from ogi.policies.definition import Definition, Policy
from ogi.policies.selection.floors import NoFloor
from ogi.policies.selection.lazy_argmax import race


@compiled_methods
class HoeffdingBound(NamedTuple):
    unused: int = 0

    def index_of(self, posteriors: Posteriors, arm: int, t: int) -> float:
        belief = posteriors.beliefs[arm]
        if belief.pulls == 0.0:
            return math.inf
        return belief.reward / belief.pulls + belief.noise_sd * math.sqrt(2.0 * math.log(t) / belief.pulls)


class Ucb1(Definition):
    """Each arm once, then the highest average reward + sqrt(2 ln t / n), in noise sds for Gaussian arms."""

    title: ClassVar[str] = "UCB1"

    def build(self, setting: Setting) -> Policy:
        return race(setting, HoeffdingBound(), NoFloor())
