"""Choose the workers: a Dask cluster, the caller's joblib backend, or this machine."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from joblib import cpu_count
from joblib.parallel import LokyBackend, get_active_backend

from ogi.common import limits
from ogi.common.errors import OgiError
from ogi.experiments.runner.backend import BackendWorkers
from ogi.experiments.runner.cluster import ClusterWorkers, connected
from ogi.experiments.runner.local import LocalWorkers
from ogi.experiments.runner.workers import Note, Workers


@contextmanager
def chosen_workers(jobs: int | None, scheduler: Any, note: Note) -> Iterator[Workers]:
    count = _checked_jobs(jobs)
    backend, _ = get_active_backend(prefer="processes")
    is_threads = getattr(backend, "uses_threads", False)
    if scheduler:
        with connected(scheduler) as client:
            yield ClusterWorkers(client, note, {})
    elif type(backend).__name__ == "DaskDistributedBackend":  # Importing it would load Dask.
        yield ClusterWorkers(backend.client, note, backend.submit_kwargs)
    elif isinstance(backend, LokyBackend) or (count == 1 and is_threads):
        # loky is joblib's default. Its own processes would outlive the call.
        with closing(LocalWorkers(count, note)) as workers:
            yield workers
    else:
        yield BackendWorkers(backend, count, note)


def _checked_jobs(jobs: int | None) -> int:
    """Return the number of workers. By default it is joblib's setting, or else every core."""
    if jobs is None:
        jobs = get_active_backend()[1] or -1
        return jobs if jobs > 0 else max(cpu_count() + 1 + jobs, 1)
    if jobs == -1:
        return cpu_count()
    if jobs not in range(1, limits.JOBS + 1):
        raise OgiError(f"jobs must be from 1 to {limits.JOBS:,}, or -1 for every core, not {jobs}")
    return int(jobs)
