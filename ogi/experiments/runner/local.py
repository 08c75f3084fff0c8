"""The workers on this machine.

Built-in policies release the GIL, so they run on threads. Users' code holds it, so it starts on
one thread of this process, and fresh processes join in once they would pay for their start.
"""

import multiprocessing
import time
from collections.abc import Iterable, Sequence
from concurrent.futures import BrokenExecutor, Future
from threading import Semaphore
from typing import Any

from ogi.common.errors import CutShort
from ogi.experiments.runner.helpers import Helpers
from ogi.experiments.runner.tasks import Task
from ogi.experiments.runner.workers import Finish, Note, Slots, Stop, Workers, hand_out, in_thread
from ogi.experiments.store.parts import FinishedPart

_START_SECONDS = 3.0  # About how long a fresh process takes to play its first run.
_TRIAL_SECONDS = 0.5  # The pace of the work is judged from at least this much of it.


class LocalWorkers(Workers):
    def __init__(self, jobs: int, note: Note) -> None:
        self.count = jobs
        self._note = note
        self._stop = Stop()
        self._cores = Semaphore(jobs)
        # A task waits behind each thread, so that no core idles while a part is stored.
        self._threads = Slots(2 * jobs)
        self._users_thread = Slots(1)
        self._users_series: Sequence[Task] = []
        self._helpers: Helpers | None = None
        self._users_tasks = 0
        self._first_start = 0.0

    def close(self) -> None:
        self._stop.is_requested = True
        if self._helpers:
            self._helpers.close()

    def check(self, series: Sequence[Task]) -> None:
        self._users_series = series  # Only processes need checking, and most jobs start none.

    def run(self, tasks: Iterable[tuple[Task, Any]], finish: Finish) -> None:
        self._users_tasks = 0
        try:
            hand_out(tasks, self._start, finish)
        except BrokenExecutor:
            raise CutShort(
                "a worker died while it ran a user's code; it may have crashed or run out of memory"
            ) from None

    def _start(self, task: Task, waiting: int) -> Future[FinishedPart] | None:
        if not task.users_code:
            return self._on_thread(task, self._threads)
        if not self._users_tasks:
            self._begin_users_code(waiting)
        elif self._helpers and self._would_pay(waiting):
            self._helpers.launch()
        if future := self._on_thread(task, self._users_thread):
            self._users_tasks += 1
            return future
        return self._helpers.start(task) if self._helpers else None

    def _on_thread(self, task: Task, slots: Slots) -> Future[FinishedPart] | None:
        def play() -> FinishedPart:
            with self._cores:
                self._stop(0)
                return task.run(self._stop, in_place=self.count == 1)

        return slots.take(in_thread(play)) if slots.has_room() else None

    def _begin_users_code(self, waiting: int) -> None:
        can_have_children = not multiprocessing.current_process().daemon
        if not self._helpers and self.count > 1 and waiting > 1 and can_have_children:
            self._helpers = Helpers(self.count - 1, self._users_series, self._note)
        self._first_start = time.monotonic()

    def _would_pay(self, waiting: int) -> bool:
        """Tell whether the waiting tasks, at the pace so far, would outlast a process's start."""
        elapsed = time.monotonic() - self._first_start
        return elapsed > _TRIAL_SECONDS and waiting * elapsed / self._users_tasks > _START_SECONDS
