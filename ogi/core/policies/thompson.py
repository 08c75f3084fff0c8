"""Thompson sampling (Thompson 1933), and T3C (Shang and others 2020) for the best arm."""

import math
from typing import Any, NamedTuple

import numpy as np

from ogi.common.types import Floats, Integers, Record
from ogi.common.validation import Share
from ogi.core.compiler.jit import compiled_methods
from ogi.core.families.family import Sampler
from ogi.core.numerics.streams import uniform
from ogi.core.policies.config import Policy, PolicyConfig
from ogi.core.policies.selection.scoreboard import Scoreboard, highest, highest_among, scoreboard
from ogi.core.posteriors import Posteriors
from ogi.core.problem import Problem


@compiled_methods
class ThompsonPolicy(NamedTuple):
    """A scoreboard of posterior draws, whose sampler is told of each change."""

    sampler: Sampler
    board: Scoreboard

    def reset(self, posteriors: Posteriors) -> None:
        for arm in range(len(posteriors.beliefs)):
            self.sampler.prepare(posteriors, arm)

    def choose(self, posteriors: Posteriors, t: int, stream: Record) -> int:
        return self.board.choose(posteriors, t, stream)

    def choose_among(self, posteriors: Posteriors, t: int, stream: Record, among: Integers) -> int:
        return self.board.choose_among(posteriors, t, stream, among)

    def update(self, posteriors: Posteriors, arm: int) -> None:
        self.sampler.prepare(posteriors, arm)


class Thompson(PolicyConfig):
    """The highest of one draw from each posterior."""

    title = "Thompson"
    counts_pending = False

    def build(self, problem: Problem) -> Policy:
        fixed_prior = None if problem.fits_prior else problem.prior
        sampler = problem.family.sampler(problem.arms, fixed_prior)
        return ThompsonPolicy(sampler, scoreboard(problem, sampler))

    def scores_as_means(self, policy: Any, problem: Problem, scores: Floats) -> Floats:
        return np.array([policy.sampler.as_mean(score) for score in scores])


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
        self.score_challengers(leader)
        return highest(self.thompson.board.scores, stream)

    def choose_among(self, posteriors: Posteriors, t: int, stream: Record, among: Integers) -> int:
        leader = self.thompson.choose_among(posteriors, t, stream, among)
        if uniform(stream) < self.beta:
            return leader
        self.score_challengers(leader)
        return highest_among(self.thompson.board.scores, stream, among)

    def score_challengers(self, leader: int) -> None:
        """Score each arm by its signed squared z against the leader, which needs no root."""
        scores = self.thompson.board.scores
        mean = self.means[leader]
        variance = self.variances[leader]
        for arm in range(len(scores)):
            gap = self.means[arm] - mean
            scores[arm] = gap * abs(gap) / (self.variances[arm] + variance)
        scores[leader] = -math.inf

    def update(self, posteriors: Posteriors, arm: int) -> None:
        self.thompson.update(posteriors, arm)
        self.means[arm] = posteriors.beliefs[arm].mean
        self.variances[arm] = posteriors.posterior_sd(arm) ** 2


class TopTwo(PolicyConfig):
    """The highest posterior draw with chance beta, and otherwise its closest challenger."""

    title = "Top-two"
    counts_pending = False
    has_scores = False

    beta: Share = 0.5

    def build(self, problem: Problem) -> Policy:
        thompson: Any = Thompson().build(problem)
        return TopTwoPolicy(thompson, self.beta, np.zeros(problem.arms), np.zeros(problem.arms))

    def refusal(self, problem: Problem) -> str | None:
        if problem.plays > 1:
            return "it chooses between two single arms, so it needs plays: 1"
        return None
