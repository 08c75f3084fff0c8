"""Workers play tasks. This is the loop that hands tasks out, wherever the workers are."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextvars import copy_context
from itertools import islice
from threading import Thread
from typing import Any, TypeVar

from ogi.experiments.runner.tasks import Task
from ogi.experiments.store.parts import FinishedPart

Note = Callable[[str], None]  # Tells the user something, at once.
Finish = Callable[[Any, FinishedPart], None]  # Given a task's tag, and its part.
Result = TypeVar("Result")
_LOOKAHEAD = 256
_POLL_SECONDS = 0.1


class Workers(ABC):
    """The workers of one command, or of one call of `ogi.simulate`. Nothing outlasts it."""

    count: int  # How many tasks can be played at once.

    @abstractmethod
    def check(self, series: Sequence[Task]) -> None:
        """Make sure that these series of users' code are played as this process would play them."""

    @abstractmethod
    def run(self, tasks: Iterable[tuple[Task, Any]], finish: Finish) -> None:
        """Play each task, and call `finish` in this thread with the task's tag and its part."""


def hand_out(
    tasks: Iterable[tuple[Task, Any]],
    start: Callable[[Task, int], Future[FinishedPart] | None],
    finish: Finish,
    watch: Callable[[], None] = lambda: None,
) -> None:
    """Start tasks in order, finish each as it ends, and call `watch` several times a second.

    `start` is given a task and the number that wait, and returns None while there is no room. No
    task starts while parts are being stored, so a slow disk holds the workers back.
    """
    source = iter(tasks)
    waiting: deque[tuple[Task, Any]] = deque()
    running: dict[Future[FinishedPart], Any] = {}
    ended: list[tuple[Any, FinishedPart]] = []
    while True:
        waiting.extend(islice(source, _LOOKAHEAD - len(waiting)))
        if running or waiting:
            watch()
        while waiting and (future := start(waiting[0][0], len(waiting))):
            running[future] = waiting.popleft()[1]
            if next(iter(running)).done():  # Its part must be stored before more pile up.
                break
        for tag, part in ended:
            finish(tag, part)
        if not (running or waiting):
            return
        done, _ = wait(running, _POLL_SECONDS, FIRST_COMPLETED)
        ended = [(running.pop(future), future.result()) for future in done]


class Slots:
    """A count of unfinished futures, which tells whether there is room for one more."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._taken: list[Future[Any]] = []

    def has_room(self) -> bool:
        if len(self._taken) >= self.size:
            self._taken = [future for future in self._taken if not future.done()]
        return len(self._taken) < self.size

    def take(self, future: Future[Result]) -> Future[Result]:
        self._taken.append(future)
        return future


class Stop:
    """The heartbeat that stops threads. A copy in another process never fires."""

    is_requested = False

    def __call__(self, steps: int) -> None:
        if self.is_requested:
            raise KeyboardInterrupt  # It is no Exception, so it is never blamed on a user's code.


def settle(future: Future[Result], compute: Callable[[], Result]) -> None:
    """Give the future the result of `compute`, or whatever that raises."""
    try:
        future.set_result(compute())
    except BaseException as error:
        future.set_exception(error)


def in_thread(compute: Callable[[], Result]) -> Future[Result]:
    """Compute on a daemon thread, so that neither Ctrl-C nor the exit waits for the compiler."""
    future: Future[Result] = Future()
    Thread(target=copy_context().run, args=(settle, future, compute), daemon=True).start()
    return future


def awaited(future: Future[Result]) -> Result:
    """Return the result. It waits in short spells, since Windows hears no Ctrl-C in a long one."""
    while not future.done():
        wait([future], _POLL_SECONDS)
    return future.result()
