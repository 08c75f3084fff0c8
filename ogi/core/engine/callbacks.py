"""Work that is too rare to belong in the loop, so the drivers pause for it between steps."""

import math
from typing import Protocol

import numpy as np

from ogi.common.types import Mask
from ogi.core.agent.learner import Learner
from ogi.core.agent.refitter import Refitter
from ogi.core.compiler.jit import bound
from ogi.core.engine.simulation import RunState
from ogi.core.environment.feedback import FeedbackBuffer
from ogi.core.problem import Problem


class Callback(Protocol):
    """A callback changes an agent's beliefs between two steps."""

    def after_step(self, t: int) -> None:
        """Do whatever is due after t steps. Doing it twice changes nothing more."""

    def next_step(self, t: int) -> int:
        """Return a step beyond t, before which nothing is due."""


def callbacks_of(problem: Problem, state: RunState) -> list[Callback]:
    """Return these runs' callbacks, in order."""
    callbacks: list[Callback] = []
    if state.environment.instances.renewed.any():
        callbacks.append(Renewals(state))
    if problem.refits:
        callbacks.append(Refitter(problem, state.agent))
    return callbacks


def _renew(learner: Learner, feedback: FeedbackBuffer, is_renewed: Mask) -> None:
    for arm in range(len(is_renewed)):
        if is_renewed[arm]:
            learner.restart_arm(arm)
    for place in range(len(feedback.queued_arms)):
        if is_renewed[feedback.queued_arms[place]]:
            feedback.queued_rewards[place] = math.nan
    for place in range(len(feedback.delays.pulls)):
        if is_renewed[feedback.delays.pulls[place].arm]:
            feedback.delays.pulls[place].reward = math.nan
    learner.refresh()


class Renewals:
    """The callback of renewing arms. Runs that are not side by side follow one another."""

    def __init__(self, state: RunState) -> None:
        agent, environment = state.agent, state.environment
        self._renewed = environment.instances.renewed
        self._lanes = len(agent.streams)
        self._cursor = state.cursor
        # For each run, these are the numbers of steps after which something is renewed.
        self._steps = [np.unique(run.nonzero()[0]) for run in self._renewed]
        example = np.zeros(len(agent.learner.counts), bool)
        self._renew = bound(_renew, (agent.learner, environment.feedback), example)

    def after_step(self, t: int) -> None:
        """Renew the arms that are new at step t + 1."""
        row = self._cursor["row"]
        is_renewed = self._renewed[row : row + self._lanes, t].flatten()
        if t and is_renewed.any():
            self._renew(is_renewed)

    def next_step(self, t: int) -> int:
        """Return the next step after which an arm of the present run is renewed."""
        steps = self._steps[self._cursor["row"]]
        place = steps.searchsorted(t, "right")
        return int(steps[place]) if place < len(steps) else self._renewed.shape[1]
