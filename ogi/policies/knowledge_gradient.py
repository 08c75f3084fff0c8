"""The online knowledge gradient (Ryzhov, Powell and Frazier 2012)."""

import math
from typing import NamedTuple

from ogi.numerics.compilation import Floats, Record, compiled_methods
from ogi.policies.definition import Definition, Policy
from ogi.policies.selection.scoreboard import scoreboard
from ogi.posteriors import Posteriors
from ogi.problem import Problem


@compiled_methods
class OneLastLesson(NamedTuple):
    last_step: int

    def fill_scores(self, posteriors: Posteriors, t: int, stream: Record, scores: Floats) -> None:
        best = second = -math.inf
        for arm in range(len(scores)):
            mean = posteriors.beliefs[arm].mean
            best, second = max(best, mean), max(second, min(best, mean))
        for arm in range(len(scores)):
            mean = posteriors.beliefs[arm].mean
            scores[arm] = mean + (self.last_step - t) * posteriors.one_step_gain(arm, second if mean == best else best)


class KnowledgeGradient(Definition):
    """The highest mean + (T - t) times the expected one-step gain in the best posterior mean."""

    title = "Knowledge gradient"

    def build(self, problem: Problem) -> Policy:
        return scoreboard(problem, OneLastLesson(problem.steps[-1]))
