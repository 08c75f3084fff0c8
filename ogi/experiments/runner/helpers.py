"""Helpers are fresh processes that share the work on users' code with the caller's process.

They import everything anew, while the caller keeps what it has imported, changed or cached. So
each function first plays an *opening* of a few steps in both, and helpers get tasks only if they
agree.
"""

from collections.abc import Sequence
from concurrent.futures import Future
from functools import partial
from typing import Any

import numpy as np

from ogi.common.errors import OgiError
from ogi.common.types import Floats
from ogi.core.engine.user_loop import BlockSimulator
from ogi.experiments.runner.processes import fresh_processes
from ogi.experiments.runner.tasks import Task
from ogi.experiments.runner.workers import Note, Slots, Stop, awaited, in_thread
from ogi.experiments.store.parts import FinishedPart
from ogi.experiments.user_code.function import UserFunction

_OPENING_STEPS = 16
_OPENING_VALUES = 10_000


class Helpers:
    """Make them while no user's code is running, since the caller's openings are played at once."""

    def __init__(self, count: int, series: Sequence[Task], note: Note) -> None:
        self._count = count
        self._note = note
        by_code = {tuple(one.home for one in task.users_code): task for task in series}
        self._ours = awaited(in_thread(partial(_openings_that_repeat, list(by_code.values()))))
        self._theirs: Future[list[Floats]] | None = None
        self._pool: Any = None
        self._slots = Slots(0)

    def launch(self) -> None:
        """Start the processes, if they have not been started."""
        if not self._pool:
            self._pool = fresh_processes(self._count)
            self._theirs = self._pool.submit(_openings, [task for task, _ in self._ours])

    def start(self, task: Task) -> Future[FinishedPart] | None:
        """Give the task to a helper, if one is ready and free."""
        if self._theirs and self._theirs.done():
            self._admit(self._theirs)
            self._theirs = None
        if not self._slots.has_room():
            return None
        return self._slots.take(self._pool.submit(task.run, Stop()))

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)

    def _admit(self, theirs: Future[list[Floats]]) -> None:
        ours = [opening for _, opening in self._ours]
        if not theirs.exception() and all(map(_are_alike, ours, theirs.result())):
            self._slots.size = self._count
        else:
            self._note(
                "your code runs on one core, since a fresh process does not play it as this one "
                "does; it may rely on a module that has changed since it was imported here"
            )


def _opening(task: Task) -> Floats:
    """Return the world's first numbers, and the scores that the policy gives at its first steps."""
    simulation = task.simulation
    instances = simulation.instances(range(1))
    numbers = [values.ravel()[:_OPENING_VALUES] for values in (instances.means, instances.rewards)]
    policy = task.series.policy
    if isinstance(policy, UserFunction):
        block = BlockSimulator(simulation, 0)
        with policy.blamed():
            scorer = policy.start()
            for t in range(1, min(simulation.problem.horizon, _OPENING_STEPS) + 1):
                numbers.append(np.array(block.step(scorer, t), float).ravel())
    return np.concatenate(numbers)


def _openings(tasks: Sequence[Task]) -> list[Floats]:
    return [_opening(task) for task in tasks]


def _openings_that_repeat(tasks: Sequence[Task]) -> list[tuple[Task, Floats]]:
    """Code that differs even from itself cannot be compared, so it is left out."""
    found = []
    for task in tasks:
        try:
            first, second = _openings([task, task])
        except OgiError:
            continue  # Its first task reports the fault, with its step and its runs.
        if _are_alike(first, second):
            found.append((task, first))
    return found


def _are_alike(one: Floats, other: Floats) -> bool:
    return one.shape == other.shape and np.allclose(one, other, rtol=1e-9, atol=0.0)
