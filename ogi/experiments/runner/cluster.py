"""The workers of a Dask cluster. Tasks and parts travel in messages, and need no shared disk."""

import pickle
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager, suppress
from typing import Any

import cloudpickle

from ogi import __version__
from ogi.common.errors import CutShort, OgiError
from ogi.common.words import option
from ogi.core.compiler.cache import SOURCE_DIGEST
from ogi.experiments.runner.remote import check_against_client
from ogi.experiments.runner.tasks import Task
from ogi.experiments.runner.workers import Finish, Note, Slots, Workers, hand_out, settle
from ogi.experiments.store.parts import FinishedPart

_CONNECT_SECONDS = 5
_SECONDS_BETWEEN_COUNTS = 1.0


def installed_version() -> str:
    """Name this ogi, with a digest of all the code that decides a number."""
    return f"ogi {__version__} (numerics {SOURCE_DIGEST})"


@contextmanager
def connected(scheduler: Any) -> Iterator[Any]:
    """Give a client for an address. The caller's own client is passed on, and left open."""
    try:
        from distributed import Client
    except ImportError:
        raise OgiError(
            f"{option('scheduler')} needs Dask; "
            'install ogi with its extra, as in pip install ".[dask]"'
        ) from None
    if isinstance(scheduler, Client):
        yield scheduler
        return
    try:
        with warnings.catch_warnings(action="ignore"):  # It compares packages that do not matter.
            client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, TypeError, ValueError) as error:
        raise OgiError(f"cannot reach a Dask scheduler at {scheduler}: {error}") from None
    with client:
        yield client


class ClusterWorkers(Workers):
    """`options` are for `Client.submit`, such as the resources that each task needs."""

    def __init__(self, client: Any, note: Note, options: Mapping[str, Any]) -> None:
        if client.status != "running":
            raise OgiError("the Dask client has been closed")
        self.count = 1
        self._client = client
        self._note = note
        self._options = options
        self._slots = Slots(2)
        self._unfinished: set[Any] = set()  # Dask's own futures.
        self._had_workers = True
        self._next_count = 0.0

    def check(self, series: Sequence[Task]) -> None:
        check_against_client(self, series, self._note)

    def run(self, tasks: Iterable[tuple[Task, Any]], finish: Finish) -> None:
        from distributed import KilledWorker

        try:
            hand_out(tasks, self._start, finish, self._count_workers)
        except KilledWorker:
            raise CutShort(
                "one task has brought down several workers; give them more memory"
            ) from None
        except ImportError as error:
            raise CutShort(f"{error}; install the same version on every machine") from None
        except Exception as error:
            is_lost = isinstance(error, CancelledError) or self._client.status != "running"
            if isinstance(error, OgiError) or not is_lost:
                raise
            raise CutShort("the Dask scheduler was lost") from None
        finally:
            if self._unfinished and self._client.status == "running":
                with suppress(OSError):
                    self._client.cancel(list(self._unfinished))

    def _count_workers(self) -> None:
        if time.monotonic() < self._next_count:
            return
        self._next_count = time.monotonic() + _SECONDS_BETWEEN_COUNTS
        try:
            threads = sum(self._client.nthreads().values())
        except OSError:
            raise CancelledError from None
        if self._had_workers and not threads:
            address = self._client.scheduler.address
            self._note(f"the scheduler at {address} has no workers; waiting for one")
        self._had_workers = threads > 0
        self.count = max(threads, 1)
        self._slots.size = 2 * self.count  # A task waits behind each thread.

    def _start(self, task: Task, waiting: int) -> Future[FinishedPart] | None:
        if not self._slots.has_room():
            return None
        future: Future[FinishedPart] = Future()

        def pass_on(finished: Any) -> None:
            settle(future, finished.result)
            self._unfinished.discard(finished)

        remote = self._client.submit(_sealed(task), **{"pure": False, **self._options})
        self._unfinished.add(remote)
        remote.add_done_callback(pass_on)
        return self._slots.take(future)


def _sealed(task: Task) -> Callable[[], FinishedPart]:
    """Return a closure that checks the worker's version before it unpacks the task.

    A closure travels as code, so it also runs where ogi is missing or different.
    """
    ours = installed_version()
    packed = cloudpickle.dumps(task)

    def ogi_task() -> FinishedPart:
        try:
            from ogi.experiments.runner import cluster

            theirs = cluster.installed_version()
        except ImportError:
            theirs = "no usable ogi"
        if theirs != ours:
            raise ImportError(f"a worker has {theirs}, but the client has {ours}")
        return cluster.run_until_cancelled(pickle.loads(packed))

    return ogi_task


def run_until_cancelled(task: Task) -> FinishedPart:
    """Play a task on a Dask worker, which marks a cancelled task but cannot stop its thread."""
    from distributed import get_worker

    worker = get_worker()
    state = worker.state.tasks[worker.get_current_task()]

    def heartbeat(steps: int) -> None:
        if state.state == "cancelled":
            raise OgiError("the task was cancelled")

    return task.run(heartbeat)
