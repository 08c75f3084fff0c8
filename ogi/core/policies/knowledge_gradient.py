"""The online knowledge gradient is due to Ryzhov, Powell and Frazier (2012)."""

import math
from typing import NamedTuple

from ogi.common.types import Floats, Record
from ogi.core.compiler.jit import compiled_methods
from ogi.core.policies.config import Policy, PolicyConfig
from ogi.core.policies.selection.scoreboard import scoreboard
from ogi.core.posteriors import Posteriors
from ogi.core.problem import Problem


@compiled_methods
class KnowledgeGradientScores(NamedTuple):
    """Each score is the mean, plus what one more reward is worth over the steps left."""

    last_step: int
    needs_all: bool  # If not, an arm whose score cannot reach the best mean needs no score.

    def prepare(self, posteriors: Posteriors, arm: int) -> None:
        pass

    def fill_scores(self, posteriors: Posteriors, t: int, stream: Record, scores: Floats) -> None:
        best = second = -math.inf
        for arm in range(len(scores)):
            mean = posteriors.beliefs[arm].mean
            second = max(second, min(best, mean))
            best = max(best, mean)
        left = max(self.last_step - t, 0)
        per_step = 0.0 if self.needs_all else 1.0 / max(left, 1)
        for arm in range(len(scores)):
            mean = posteriors.beliefs[arm].mean
            rival = second if mean == best else best
            enough = (best - mean) * per_step
            scores[arm] = mean + left * posteriors.one_step_gain(arm, rival, enough)


class KnowledgeGradient(PolicyConfig):
    """The highest mean + (T - t) times the expected one-step gain in the best posterior mean."""

    title = "Knowledge gradient"
    is_short_sighted = True

    @property
    def needs_horizon(self) -> bool:
        return True

    def build(self, problem: Problem) -> Policy:
        needs_all = problem.plays > 1 or problem.is_live
        return scoreboard(problem, KnowledgeGradientScores(problem.steps[-1], needs_all))
