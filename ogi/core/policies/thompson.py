"""Thompson sampling is due to Thompson (1933)."""

from typing import Any, NamedTuple

from ogi.common.types import Floats, Record
from ogi.core.compiler.jit import compiled_methods
from ogi.core.families.family import Sampler
from ogi.core.policies.config import Policy, PolicyConfig
from ogi.core.policies.selection.scoreboard import Scoreboard, scoreboard
from ogi.core.posteriors import Posteriors
from ogi.core.problem import Problem


@compiled_methods
class ThompsonPolicy(NamedTuple):
    """This is a scoreboard of posterior draws, whose sampler is told of each change."""

    sampler: Sampler
    board: Scoreboard

    def reset(self, posteriors: Posteriors) -> None:
        for arm in range(len(posteriors.beliefs)):
            self.sampler.prepare(posteriors, arm)

    def choose(self, posteriors: Posteriors, t: int, stream: Record) -> int:
        return self.board.choose(posteriors, t, stream)

    def update(self, posteriors: Posteriors, arm: int) -> None:
        self.sampler.prepare(posteriors, arm)


class Thompson(PolicyConfig):
    """The highest of one draw from each posterior."""

    title = "Thompson"
    needs = "sampler"
    counts_pending = False

    def build(self, problem: Problem) -> Policy:
        fixed_prior = None if problem.fits_prior else problem.prior
        sampler = problem.family.sampler(problem.arms, fixed_prior)
        return ThompsonPolicy(sampler, scoreboard(problem, sampler))

    def scores_as_means(self, policy: Any, problem: Problem, scores: Floats) -> Floats:
        return policy.sampler.as_means(scores)
