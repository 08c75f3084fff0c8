"""Workers on a Dask cluster. Tasks and parts travel in messages, so the workers need no shared disk."""

import pickle
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from joblib import delayed

from ogi import __version__
from ogi.errors import OgiError
from ogi.numerics.compile_cache import SOURCE_DIGEST
from ogi.runner.local import Finished, unordered
from ogi.runner.tasks import Task
from ogi.store.parts import FinishedPart

_CONNECT_SECONDS = 5


def installed_version() -> str:
    return f"{__version__} (numerics {SOURCE_DIGEST})"


def _version_probe() -> Callable[[], str]:
    """A closure travels as code, so it also runs where ogi is missing or different."""

    def probe() -> str:
        try:
            from ogi.runner import cluster
        except ImportError:
            return "no usable ogi"
        return f"ogi {cluster.installed_version()}"

    return probe


def _mismatch(worker: str, theirs: str, ours: str) -> OgiError:
    return OgiError(f"{worker} has {theirs}, but the client has {ours}; install the same version on every worker")


@contextmanager
def connected(address: str, note: Callable[[str], None]) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError:
        raise OgiError("--scheduler needs Dask; install ogi with its extra, as in pip install '.[dask]'") from None
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Dask compares packages that do not matter here.
            client = Client(address, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise OgiError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        if not client.nthreads():
            note(f"the scheduler at {address} has no workers yet; waiting for one")
            client.wait_for_workers(1)
        ours = _version_probe()()
        for worker, theirs in client.run(_version_probe(), on_error="ignore").items():
            if theirs != ours:
                raise _mismatch(f"the worker at {worker}", theirs, ours)
        yield client


def on_cluster(tasks: dict[int, Task], client: Any) -> Finished:
    from distributed import KilledWorker
    from joblib._dask import DaskDistributedBackend

    class AlwaysRemote(DaskDistributedBackend):  # type: ignore[misc]
        def effective_n_jobs(self, n_jobs: int) -> int:
            """At 1, joblib would run the tasks here. More in flight also leave work for workers that join later."""
            return max(32, super().effective_n_jobs(n_jobs))

    # As text in a closure, a task is neither scattered to a worker that may die nor opened before the version check.
    calls = (delayed(_sealed(position, task))() for position, task in tasks.items())
    try:
        yield from unordered(calls, backend=AlwaysRemote(client=client), n_jobs=-1)
    except KilledWorker:
        raise OgiError(
            "one task has brought down several workers; give them more memory, and run the command again"
        ) from None
    except (CancelledError, OSError):
        raise OgiError("the Dask scheduler was lost; the same command carries on from what is stored") from None


def _sealed(position: int, task: Task) -> Callable[[], tuple[int, FinishedPart]]:
    probe, ours, packed = _version_probe(), _version_probe()(), pickle.dumps(task)

    def ogi_task() -> tuple[int, FinishedPart]:
        if (theirs := probe()) != ours:
            raise OgiError(
                f"a worker that joined has {theirs}, but the client has {ours}; install the same version on it"
            )
        return position, pickle.loads(packed).run(lambda pulls: None)

    return ogi_task
