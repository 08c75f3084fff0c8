"""Thompson sampling (Thompson 1933), and T3C (Shang and others 2020) for the best arm."""

import math
from typing import Any, NamedTuple

import numpy as np

from ogi.common.types import Floats, Integers, Record
from ogi.common.validation import Share
from ogi.core.compiler.jit import compiled_methods, inlined
from ogi.core.numerics.streams import uniform
from ogi.core.policies.config import Policy, PolicyConfig
from ogi.core.policies.selection.scoreboard import Scoreboard, highest, highest_among, scoreboard
from ogi.core.posteriors import Posteriors
from ogi.core.problem import Problem


class Thompson(PolicyConfig):
    """The highest of one draw from each posterior."""

    title = "Thompson"
    seconds_to_compile = 1.0
    counts_pending = False

    def build(self, problem: Problem) -> Policy:
        fixed_prior = None if problem.fits_prior else problem.prior
        return scoreboard(problem, problem.family.sampler(problem.arms, fixed_prior))

    def scores_as_means(self, policy: Any, problem: Problem, scores: Floats) -> Floats:
        return np.array([policy.scorer.as_mean(score) for score in scores])


@compiled_methods
class TopTwoPolicy(NamedTuple):
    """The leader is Thompson sampling's arm, and the challenger is the likeliest to beat it."""

    thompson: Scoreboard
    beta: float
    variances: Floats  # Squaring the sds at each step would round some ties differently.

    def reset(self, posteriors: Posteriors) -> None:
        for arm in range(len(self.variances)):
            self.update(posteriors, arm)

    def choose(self, posteriors: Posteriors, t: int, stream: Record) -> int:
        leader = self.thompson.choose(posteriors, t, stream)
        if uniform(stream) < self.beta:
            return leader
        _score_challengers(self, posteriors, leader)
        return highest(self.thompson.scores, stream)

    def choose_among(self, posteriors: Posteriors, t: int, stream: Record, among: Integers) -> int:
        leader = self.thompson.choose_among(posteriors, t, stream, among)
        if uniform(stream) < self.beta:
            return leader
        _score_challengers(self, posteriors, leader)
        return highest_among(self.thompson.scores, stream, among)

    def update(self, posteriors: Posteriors, arm: int) -> None:
        self.thompson.update(posteriors, arm)
        self.variances[arm] = posteriors.posterior_sd(arm) ** 2


@inlined
def _score_challengers(policy: TopTwoPolicy, posteriors: Posteriors, leader: int) -> None:
    """Score each arm by its signed squared z against the leader."""
    scores = policy.thompson.scores
    for arm in range(len(scores)):
        gap = posteriors.beliefs[arm].mean - posteriors.beliefs[leader].mean
        scores[arm] = gap * abs(gap) / (policy.variances[arm] + policy.variances[leader])
    scores[leader] = -math.inf


class TopTwo(PolicyConfig):
    """The highest posterior draw with chance beta, and otherwise its closest challenger."""

    title = "Top-two"
    counts_pending = False
    has_scores = False

    beta: Share = 0.5

    def build(self, problem: Problem) -> Policy:
        thompson: Any = Thompson().build(problem)
        return TopTwoPolicy(thompson, self.beta, np.zeros(problem.arms))

    def refusal(self, problem: Problem) -> str | None:
        if problem.plays > 1:
            return "it chooses between two single arms, so it needs plays: 1"
        return None
