"""Workers on this machine: threads for compiled policies, and processes for users' ones, which hold the GIL."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterable
from functools import cache
from typing import Any

from joblib import Parallel, delayed

from ogi.runner.tasks import Task
from ogi.store.parts import FinishedPart

Finished = Generator[tuple[int, FinishedPart], None, None]  # Each part comes with its task's position.
Pulse = Callable[[int, int], None]  # Told a task's position, and the pulls that it has just made.


class _Stopped(BaseException):
    """Not an Exception, so that it is never blamed on a user's policy."""


def unordered(calls: Iterable[Any], **options: Any) -> Finished:
    results = Parallel(return_as="generator_unordered", batch_size=1, **options)(calls)
    try:
        for result in results:  # noqa: UP028 (`yield from` would close it outside the filter below)
            yield result
    finally:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # joblib warns of the tasks that stopping early leaves undone.
            results.close()


def on_threads(tasks: dict[int, Task], jobs: int, pulse: Pulse) -> Finished:
    stopped = threading.Event()

    def run(position: int) -> tuple[int, FinishedPart] | None:
        def heartbeat(pulls: int) -> None:
            if stopped.is_set():
                raise _Stopped
            pulse(position, pulls)

        try:
            return position, tasks[position].run(heartbeat)
        except _Stopped:
            return None

    # Even one job gets a thread of its own, so that Ctrl-C never has to wait for the compiler.
    options = {"n_jobs": max(jobs, 2), "pre_dispatch": 1 if jobs == 1 else 2 * jobs}
    try:
        yield from unordered(map(delayed(run), tasks), backend="threading", **options)
    finally:
        stopped.set()


def on_processes(tasks: dict[int, Task], jobs: int) -> Finished:
    calls = (delayed(_run_in_child)(position, task, os.getpid()) for position, task in tasks.items())
    return unordered(calls, backend="loky", n_jobs=jobs)


def _run_in_child(position: int, task: Task, parent: int) -> tuple[int, FinishedPart]:
    if os.getpid() != parent:  # joblib runs the calls in place where it cannot start processes.
        _follow(parent)
    return position, task.run(lambda pulls: None)


@cache
def _follow(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it is killed."""

    def watch(first_parent: int) -> None:
        while os.getppid() == first_parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, args=(parent if os.name == "posix" else os.getppid(),), daemon=True).start()
