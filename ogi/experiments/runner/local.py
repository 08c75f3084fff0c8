"""Compiled policies run on threads, and users' policies on processes, since they hold the GIL."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from multiprocessing.pool import ThreadPool
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import psutil
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

from ogi.common.errors import OgiError
from ogi.core.engine.simulation import Heartbeat
from ogi.experiments.runner.tasks import Task
from ogi.experiments.store.parts import FinishedPart

_TASKS_PER_WORKER = 2
_IDLE_SECONDS = 300
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
_executors: dict[int, Any] = {}  # The last one is kept, since starting processes takes seconds.


class _Stopped(BaseException):
    """Raised to stop a thread.

    It is not an Exception, so that it is never blamed on a user's code.
    """


class Threads:
    """A pool of threads.

    Even one job gets its own, and nothing waits for it, so Ctrl-C never waits for the compiler.
    """

    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._threads = ThreadPool(jobs)
        self._is_stopped = False

    def poll(self) -> int:
        return _TASKS_PER_WORKER * self._jobs

    def submit(self, task: Task, heartbeat: Heartbeat) -> Future[FinishedPart]:
        def beat(steps: int) -> None:
            if self._is_stopped:
                raise _Stopped
            heartbeat(steps)

        def run() -> None:
            try:
                future.set_result(replace(task, in_place=self._jobs == 1).run(beat))
            except BaseException as error:
                future.set_exception(error)

        future = Future[FinishedPart]()
        self._threads.apply_async(run)
        return future

    def __enter__(self) -> "Threads":
        return self

    def __exit__(self, *fault: object) -> None:
        self._is_stopped = True
        self._threads.terminate()


class Processes:
    """Each task counts its steps in a slot of a file that both sides map into memory."""

    def __init__(self, executor: Any, slots: int, folder: Path) -> None:
        self._executor = executor
        self._path = folder / "steps"
        self._running = dict[int, tuple[Any, Heartbeat]]()
        self._steps = np.memmap(self._path, np.int64, "w+", shape=slots)
        self._told = np.zeros(slots, np.int64)

    def poll(self) -> int:
        for slot, (_, heartbeat) in self._running.items():
            steps = int(self._steps[slot] - self._told[slot])
            self._told[slot] += steps
            heartbeat(steps)
        return len(self._told)

    def submit(self, task: Task, heartbeat: Heartbeat) -> Any:
        slot = next(
            slot
            for slot in range(len(self._told))
            if slot not in self._running or self._running[slot][0].done()
        )
        self._steps[slot] = self._told[slot] = 0
        future = self._executor.submit(
            _run_in_child, task, self._path, slot, os.getpid(), os.getcwd()
        )
        self._running[slot] = future, heartbeat
        return future


@contextmanager
def processes(jobs: int) -> Iterator[Processes]:
    """Open a pool of processes, reusing the last one if it has as many."""
    for other in _executors.keys() - {jobs}:
        _executors.pop(other).shutdown(wait=False)
    executor = _executors.pop(jobs, None)
    if executor is None:
        environment = _ONE_THREAD | dict(os.environ)
        executor = ProcessPoolExecutor(jobs, timeout=_IDLE_SECONDS, env=environment)
    try:
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            yield Processes(executor, _TASKS_PER_WORKER * jobs, Path(folder))
    except BaseException as error:
        executor.shutdown(kill_workers=True)
        if isinstance(error, BrokenProcessPool):
            raise OgiError(
                "a worker died while it ran a user's policy; "
                "it may have crashed or run out of memory"
            ) from None
        raise
    _executors[jobs] = executor


def _run_in_child(task: Task, path: Path, slot: int, parent: int, folder: str) -> FinishedPart:
    _follow(parent)
    os.chdir(folder)  # The parent may have moved since this worker started.
    steps = np.asarray(np.memmap(path, np.int64, "r+"))

    def heartbeat(more: int) -> None:
        steps[slot] += more

    return task.run(heartbeat)


@cache
def _follow(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it is killed."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
