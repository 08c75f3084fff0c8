"""The finite-horizon index (Bradt, Johnson and Karlin 1956), which is Whittle's index for this problem."""

from ogi.indices.outlook import UNDISCOUNTED
from ogi.indices.schedule import Countdown
from ogi.indices.table import tabled_index
from ogi.policies.definition import Definition, Policy
from ogi.policies.selection.select import select
from ogi.problem import Problem


class FiniteHorizon(Definition):
    """The highest finite-horizon index, given the steps that will be left once the pull's reward is known."""

    title, ignores_step_in_batch = "Finite horizon", True

    def build(self, problem: Problem) -> Policy:
        countdown = Countdown(problem.steps[0] - 1, problem.horizon, problem.batch, problem.delay)
        index = tabled_index(problem.family.nodes, UNDISCOUNTED, countdown, problem.arms, problem.played_steps)
        return select(problem, index)

    def nanoseconds_per_pull(self, problem: Problem) -> float:
        return 100.0
