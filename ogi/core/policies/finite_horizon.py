"""The finite-horizon index (Bradt, Johnson and Karlin 1956), under a given or a fitted prior.

It is also Whittle's index for this problem.
"""

from ogi.core.indices.interpolation import interpolated_index
from ogi.core.indices.lookahead import UNDISCOUNTED
from ogi.core.indices.schedule import Countdown
from ogi.core.policies.config import Policy, PolicyConfig
from ogi.core.policies.selection.select import select
from ogi.core.problem import Problem


class FiniteHorizon(PolicyConfig):
    """The highest finite-horizon index, for the steps left once the reward is known."""

    title = "Finite horizon"
    ignores_step_in_batch = True

    @property
    def needs_horizon(self) -> bool:
        return True

    def build(self, problem: Problem) -> Policy:
        return _policy(problem, problem.steps)

    def build_for_one_batch(self, problem: Problem) -> Policy:
        return _policy(problem, problem.steps[: problem.batch])

    def nanoseconds_per_pull(self, problem: Problem) -> float:
        return 100.0


def _policy(problem: Problem, steps: range) -> Policy:
    delay = problem.usual_delay
    keeps_batches_whole = delay == 0 or (delay % problem.batch == 0 and not problem.first_batches)
    countdown = Countdown(
        start=steps[0] - 1,
        horizon=problem.horizon,
        batches=problem.batches,
        delay=delay,
        is_steady_in_batch=problem.has_batches and keeps_batches_whole,
    )
    table_spec = problem.family.table_spec
    index = interpolated_index(table_spec, UNDISCOUNTED, countdown, problem.arms, steps)
    return select(problem, index)


class EmpiricalBayes(FiniteHorizon):
    """The highest finite-horizon index, under a prior that it fits as the counts grow."""

    title = "Empirical Bayes"
    refit = 1.3
