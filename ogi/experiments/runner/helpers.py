"""Helpers are fresh processes that share the work on users' code with the caller's process.

They import everything anew, while the caller keeps what it has imported, changed or cached. So
each function first plays an *opening* of a few steps in both, and helpers get tasks only if they
agree.
"""

from collections.abc import Sequence
from concurrent.futures import Future
from functools import partial
from typing import Any

from ogi.common.errors import OgiError
from ogi.common.types import Floats
from ogi.experiments.runner.opening import are_alike, opening_of
from ogi.experiments.runner.processes import fresh_processes
from ogi.experiments.runner.tasks import Task
from ogi.experiments.runner.workers import Note, Slots, Stop, awaited, in_thread
from ogi.experiments.store.parts import FinishedPart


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
        if not theirs.exception() and all(map(are_alike, ours, theirs.result())):
            self._slots.size = self._count
        else:
            self._note(
                "your code runs on one core, since a fresh process does not play it as this one "
                "does; it may rely on a module that has changed since it was imported here"
            )


def _openings(tasks: Sequence[Task]) -> list[Floats]:
    return [opening_of(task) for task in tasks]


def _openings_that_repeat(tasks: Sequence[Task]) -> list[tuple[Task, Floats]]:
    """Code that differs even from itself cannot be compared, so it is left out."""
    found = []
    for task in tasks:
        try:
            first, second = _openings([task, task])
        except OgiError:
            continue  # Its first task reports the fault, with its step and its runs.
        if are_alike(first, second):
            found.append((task, first))
    return found
