"""Threads, processes and a cluster are each a pool, and are all fed their tasks in one way."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any, Protocol, TypeVar

from ogi.core.engine.simulation import Heartbeat
from ogi.experiments.runner.tasks import Task
from ogi.experiments.store.parts import FinishedPart


class Job(Protocol):
    """A task, with whoever is to be told of its steps."""

    task: Task

    def heartbeat(self, steps: int) -> None:
        """Count steps that the task has just made."""


AnyJob = TypeVar("AnyJob", bound=Job)
_POLL_SECONDS = 0.2


class Future(Protocol):
    """A part that a worker is making."""

    def add_done_callback(self, callback: Callable[[Any], None], /) -> None: ...

    def result(self) -> FinishedPart: ...


class Pool(Protocol):
    def poll(self) -> int:
        """Pass on any heartbeats, and return how many tasks it should now hold."""

    def submit(self, task: Task, heartbeat: Heartbeat) -> Future:
        """Start the task, and return its future."""


def as_completed(pool: Pool, jobs: Iterator[AnyJob]) -> Iterator[tuple[AnyJob, FinishedPart]]:
    """Yield each job with its part, as they are finished.

    A job is taken only when there is room, and keeps its room until its part is taken. So nothing
    piles up in memory.
    """
    finished = SimpleQueue[tuple[AnyJob, Future]]()

    def announce(job: AnyJob, future: Future) -> None:
        finished.put((job, future))

    held = 0
    while True:
        room = max(pool.poll() - held, 0)
        for job in islice(jobs, room):
            pool.submit(job.task, job.heartbeat).add_done_callback(partial(announce, job))
            held += 1
        if not held:
            return
        with suppress(Empty):
            job, future = finished.get(timeout=_POLL_SECONDS)
            held -= 1
            yield job, future.result()
