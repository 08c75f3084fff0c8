"""This is top-two sampling (after Russo 2016), which aims to find the best arm and not to earn."""

import math
from typing import Any, NamedTuple

import numpy as np

from ogi.common.types import Floats, Record
from ogi.common.validation import Share
from ogi.core.compiler.jit import compiled_methods
from ogi.core.numerics.streams import uniform
from ogi.core.policies.config import Policy, PolicyConfig
from ogi.core.policies.selection.scoreboard import highest
from ogi.core.policies.thompson import Thompson, ThompsonPolicy
from ogi.core.posteriors import Posteriors
from ogi.core.problem import Problem


@compiled_methods
class TopTwoPolicy(NamedTuple):
    """The leader is Thompson sampling's arm, and the challenger is the likeliest to beat it."""

    thompson: ThompsonPolicy
    beta: float
    means: Floats
    variances: Floats

    def reset(self, posteriors: Posteriors) -> None:
        for arm in range(len(self.means)):
            self.update(posteriors, arm)

    def choose(self, posteriors: Posteriors, t: int, stream: Record) -> int:
        leader = self.thompson.choose(posteriors, t, stream)
        if uniform(stream) < self.beta:
            return leader
        # A signed square ranks the arms as their z scores do, and needs no root.
        scores = self.thompson.board.scores
        mean = self.means[leader]
        variance = self.variances[leader]
        for arm in range(len(scores)):
            gap = self.means[arm] - mean
            scores[arm] = gap * abs(gap) / (self.variances[arm] + variance)
        scores[leader] = -math.inf
        return highest(scores, stream)

    def update(self, posteriors: Posteriors, arm: int) -> None:
        self.thompson.update(posteriors, arm)
        self.means[arm] = posteriors.beliefs[arm].mean
        self.variances[arm] = posteriors.posterior_sd(arm) ** 2


class TopTwo(PolicyConfig):
    """The highest posterior draw with chance beta, and otherwise its closest challenger."""

    title = "Top-two"
    needs = "sampler"
    counts_pending = False
    has_scores = False

    beta: Share = 0.5

    def build(self, problem: Problem) -> Policy:
        thompson: Any = Thompson().build(problem)
        return TopTwoPolicy(thompson, self.beta, np.zeros(problem.arms), np.zeros(problem.arms))

    def refusal(self, problem: Problem) -> str | None:
        if problem.plays > 1:
            return "it chooses between two single arms, so it needs plays: 1"
        return super().refusal(problem)
