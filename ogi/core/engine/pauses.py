"""Some work is too rare to belong in the loop, so the drivers pause for it between steps."""

from collections.abc import Callable
from typing import Protocol

from ogi.core.agent.prior_fitter import PriorFitter
from ogi.core.engine.renewals import Renewals
from ogi.core.engine.simulation import RunState
from ogi.core.problem import Problem


class Chore(Protocol):
    """A chore changes an agent's beliefs between two steps."""

    def attend(self, t: int) -> None:
        """Do whatever is due after t steps. Doing it twice changes nothing more."""

    def next_step(self, t: int) -> int:
        """Return a step beyond t, before which nothing is due."""


def chores_of(problem: Problem, state: RunState, first_row: Callable[[], int]) -> list[Chore]:
    """Return these runs' chores, in order. `first_row` says which of them is being played."""
    chores: list[Chore] = []
    if state.environment.instances.renewed.any():
        chores.append(Renewals(state, first_row))
    if problem.fits_prior:
        chores.append(PriorFitter(problem, state.agent.learner))
    return chores
