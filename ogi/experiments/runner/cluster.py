"""Point joblib at a Dask cluster. Tasks and parts travel in messages, and need no shared disk."""

import pickle
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, nullcontext, suppress
from threading import Event, Thread
from typing import Any

from joblib import parallel_config

from ogi import __version__
from ogi.common.errors import OgiError
from ogi.common.words import option
from ogi.core.compiler.cache import SOURCE_DIGEST

_CONNECT_SECONDS = 5


def installed_version() -> str:
    """Name this ogi, with a digest of all the code that decides a number."""
    return f"ogi {__version__} (numerics {SOURCE_DIGEST})"


@contextmanager
def on_cluster(scheduler: Any, note: Callable[[str], None]) -> Iterator[None]:
    """Send the tasks of this block to a Dask client or an address, if there is one."""
    if not scheduler:
        yield
        return
    with _client(scheduler) as client, parallel_config("dask", client=client) as config:
        from distributed import KilledWorker

        _adapt(config["backend"], client)
        has_ended = Event()
        Thread(target=_note_lack_of_workers, args=(client, note, has_ended), daemon=True).start()
        try:
            yield
        except KilledWorker:
            raise OgiError(
                "one task has brought down several workers; "
                "give them more memory, and run the command again"
            ) from None
        except ImportError as error:
            raise OgiError(f"{error}; install the same version on every machine") from None
        except Exception as error:
            is_lost = isinstance(error, CancelledError) or client.status != "running"
            if isinstance(error, OgiError) or not is_lost:
                raise
            raise OgiError(
                "the Dask scheduler was lost; the same command carries on from what is stored"
            ) from None
        finally:
            has_ended.set()


def _client(scheduler: Any) -> Any:
    """Return a context that gives a client. The caller's own client is left open."""
    try:
        from distributed import Client
    except ImportError:
        raise OgiError(
            f"{option('scheduler')} needs Dask; "
            "install ogi with its extra, as in pip install '.[dask]'"
        ) from None
    if isinstance(scheduler, Client):
        if scheduler.status != "running":
            raise OgiError("the Dask client has been closed")
        return nullcontext(scheduler)
    try:
        with warnings.catch_warnings(action="ignore"):  # It compares packages that do not matter.
            return Client(scheduler, timeout=_CONNECT_SECONDS)
    except (OSError, TypeError, ValueError) as error:
        raise OgiError(f"cannot reach a Dask scheduler at {scheduler}: {error}") from None


def _adapt(backend: Any, client: Any) -> None:
    """Mend three things that joblib's Dask backend does.

    It fails on a cluster of no threads, and leaves one of a single thread unused. It never hears
    of a task that Dask has given up. And it does not compare versions.
    """
    submit = backend.submit

    def checked_submit(batch: Any, callback: Callable[[Any], object]) -> Any:
        batch.items = [(_sealed(call), (), {}) for call in batch.items]
        future = submit(batch, callback)
        future.add_done_callback(lambda done: done.exception() and callback(done.exception()))
        return future

    backend.submit = checked_submit
    backend.effective_n_jobs = lambda n_jobs: max(2, sum(client.nthreads().values()))


def _sealed(call: tuple[Any, ...]) -> Callable[[], Any]:
    """Return a closure that checks the worker's version before it unpacks the call.

    A closure travels as code, so it also runs where ogi is missing or different.
    """
    ours = installed_version()
    packed = pickle.dumps(call)

    def ogi_task() -> Any:
        try:
            from ogi.experiments.runner import cluster

            theirs = cluster.installed_version()
        except ImportError:
            theirs = "no usable ogi"
        if theirs != ours:
            raise ImportError(f"a worker has {theirs}, but the client has {ours}")
        function, arguments, keywords = pickle.loads(packed)
        return function(*arguments, **keywords)

    return ogi_task


def _note_lack_of_workers(client: Any, note: Callable[[str], None], has_ended: Event) -> None:
    had_workers = True
    with suppress(Exception):  # The tasks report a lost scheduler.
        while not has_ended.is_set():
            has_workers = bool(client.nthreads())
            if had_workers and not has_workers:
                note(f"the scheduler at {client.scheduler.address} has no workers; waiting for one")
            had_workers = has_workers
            has_ended.wait(1.0)
