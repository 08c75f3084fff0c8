"""The online knowledge gradient (Ryzhov, Powell and Frazier 2012)."""

import math
from typing import ClassVar, NamedTuple

from ogi.families.beliefs import Posteriors
from ogi.families.setting import Setting
from ogi.numerics import normal
from ogi.numerics.compilation import Floats, Record, compiled_methods, inlined
from ogi.policies.definition import Definition, Policy
from ogi.policies.selection.scoreboard import scoreboard


@inlined
def _bernoulli_gain(belief: Record, rival: float) -> float:
    """The best mean gains only if one reward can carry the arm's mean across its best rival's."""
    if belief.mean <= rival:
        return belief.mean * max((belief.alpha + 1.0) / (belief.weight + 1.0) - rival, 0.0)
    return (1.0 - belief.mean) * max(rival - belief.alpha / (belief.weight + 1.0), 0.0)


@inlined
def _gaussian_gain(belief: Record, rival: float) -> float:
    drift = belief.noise_sd / math.sqrt(belief.weight * (belief.weight + 1.0))
    return drift * normal.excess(min(abs(belief.mean - rival) / drift, 35.0))


@compiled_methods
class OneLastLesson(NamedTuple):
    horizon: int
    gaussian: bool

    def fill_scores(self, posteriors: Posteriors, t: int, stream: Record, scores: Floats) -> None:
        best = second = -math.inf
        for arm in range(len(scores)):
            mean = posteriors.beliefs[arm].mean
            best, second = max(best, mean), max(second, min(best, mean))
        for arm in range(len(scores)):
            belief = posteriors.beliefs[arm]
            rival = second if belief.mean == best else best
            gain = _gaussian_gain(belief, rival) if self.gaussian else _bernoulli_gain(belief, rival)
            scores[arm] = belief.mean + (self.horizon - t) * gain


class KnowledgeGradient(Definition):
    """The highest mean + (T - t) times the expected one-step gain in the best posterior mean."""

    title: ClassVar[str] = "Knowledge gradient"

    def build(self, setting: Setting) -> Policy:
        return scoreboard(setting, OneLastLesson(setting.horizon, setting.family == "gaussian"))
