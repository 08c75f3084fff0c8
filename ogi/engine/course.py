"""All that a loop needs but the policy."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ogi import limits
from ogi.environment.fates import FateSource
from ogi.environment.feedback import Feedback, feedback_of, known_totals
from ogi.environment.outcome import Outcome, empty_outcome
from ogi.environment.quota import Quota, quota_of
from ogi.environment.truth import Truth, truth_of
from ogi.posteriors import Posteriors
from ogi.problem import Problem

Heartbeat = Callable[[int], None]  # Told of the steps just made, over all runs. It may raise, to stop the work.


class Pieces(NamedTuple):
    truth: Truth
    feedback: Feedback
    quota: Quota
    posteriors: Posteriors
    outcome: Outcome


@dataclass(frozen=True)
class Course:
    problem: Problem
    fates: FateSource
    seed: int
    checkpoints: Sequence[int]
    metrics: Collection[str] = ()
    runs_at_once: int = limits.RUNS  # How many runs' fates fit in memory.

    def pieces(self, runs: range, lanes: int) -> Pieces:
        problem = self.problem
        truth = truth_of(problem, self.fates(runs), self.seed, runs.start, lanes)
        outcome = empty_outcome(truth, len(self.checkpoints), self.metrics)
        posteriors = problem.posteriors(*[problem.history] * lanes)
        return Pieces(truth, feedback_of(problem, lanes), quota_of(problem), posteriors, outcome)

    def refit(self, pieces: Pieces, t: int) -> bool:
        """If step t ends a batch and the prior is fitted, fit it again. The beliefs must then be learnt again."""
        problem = self.problem
        if problem.prior is not None or t % problem.batch:
            return False
        totals = known_totals(pieces.feedback) if t else pieces.feedback.history
        fresh = problem.posteriors(*np.hsplit(totals, totals.shape[1] // problem.arms))
        np.copyto(pieces.posteriors.beliefs, fresh.beliefs)
        return True
