"""Send tasks to the workers of a Dask cluster.

Tasks and parts travel in messages, so the workers need no shared disk.
"""

import pickle
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, nullcontext
from typing import Any

from ogi import __version__
from ogi.common.errors import OgiError
from ogi.common.words import option
from ogi.core.compiler.cache import SOURCE_DIGEST
from ogi.core.engine.simulation import Heartbeat
from ogi.experiments.runner.tasks import Task
from ogi.experiments.store.parts import FinishedPart

_CONNECT_SECONDS = 5
_COUNT_SECONDS = 1.0


def installed_version() -> str:
    """Name this ogi, with a digest of all the code that decides a number."""
    return f"{__version__} (numerics {SOURCE_DIGEST})"


def _version_probe() -> Callable[[], str]:
    """Return a function that names the installed version.

    A closure travels as code, so it also runs where ogi is missing or different.
    """

    def probe() -> str:
        try:
            from ogi.experiments.runner import cluster
        except ImportError:
            return "no usable ogi"
        return f"ogi {cluster.installed_version()}"

    return probe


class Cluster:
    def __init__(self, client: Any, address: str, note: Callable[[str], None]) -> None:
        self._client = client
        self._address = address
        self._note = note
        self._threads = 1
        self._next_count = 0.0

    def poll(self) -> int:
        """Workers may come and go, so they are counted again and again.

        With none, the tasks simply wait.
        """
        if time.monotonic() >= self._next_count:
            threads = sum(self._client.nthreads().values())
            if self._threads and not threads:
                self._note(f"the scheduler at {self._address} has no workers; waiting for one")
            self._threads = threads
            self._next_count = time.monotonic() + _COUNT_SECONDS
        return 2 * self._threads + 2

    def submit(self, task: Task, heartbeat: Heartbeat) -> Any:
        return self._client.submit(_sealed(task), pure=False)


@contextmanager
def connected(scheduler: Any, note: Callable[[str], None]) -> Iterator[Cluster]:
    """Use a Dask client or an address, and check that its workers have this version of ogi."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise OgiError(
            f"{option('scheduler')} needs Dask; "
            "install ogi with its extra, as in pip install '.[dask]'"
        ) from None
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Dask compares packages that do not matter here.
            # The caller's own client is left open.
            opened: Any = nullcontext(scheduler)
            if not isinstance(scheduler, Client):
                opened = Client(scheduler, timeout=_CONNECT_SECONDS)
    except (OSError, TypeError, ValueError) as error:
        raise OgiError(f"cannot reach a Dask scheduler at {scheduler}: {error}") from None
    with opened as client:
        if client.status != "running":
            raise OgiError("the Dask client has been closed")
        ours = _version_probe()()
        for worker, theirs in client.run(_version_probe(), on_error="ignore").items():
            if theirs != ours:
                raise OgiError(
                    f"the worker at {worker} has {theirs}, but the client has {ours}; "
                    "install the same version on it"
                )
        try:
            yield Cluster(client, client.scheduler.address, note)
        except KilledWorker:
            raise OgiError(
                "one task has brought down several workers; "
                "give them more memory, and run the command again"
            ) from None
        except Exception as error:
            is_about_a_file = isinstance(error, OSError) and error.filename
            is_local = isinstance(error, OgiError) or is_about_a_file
            is_lost = isinstance(error, CancelledError | OSError) or client.status != "running"
            if is_local or not is_lost:
                raise
            raise OgiError(
                "the Dask scheduler was lost; the same command carries on from what is stored"
            ) from None


def _sealed(task: Task) -> Callable[[], FinishedPart]:
    """Pack the task.

    As bytes in a closure, a task is not opened before a worker that joined late has had its version
    checked.
    """
    probe = _version_probe()
    ours = _version_probe()()
    packed = pickle.dumps(task)

    def ogi_task() -> FinishedPart:
        theirs = probe()
        if theirs != ours:
            raise OgiError(
                f"a worker that joined has {theirs}, but the client has {ours}; "
                "install the same version on it"
            )
        return pickle.loads(packed).run(lambda steps: None)

    return ogi_task
