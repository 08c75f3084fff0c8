"""The workers of any other backend that the caller has set with `joblib.parallel_config`."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from joblib import Parallel, delayed

from ogi.experiments.runner.remote import check_against_client
from ogi.experiments.runner.tasks import Task
from ogi.experiments.runner.workers import Finish, Note, Stop, Workers

# Not every backend can return results one by one. So tasks are handed over in waves, of this many
# for each worker, and one wave at most waits in memory.
_WAVE = 16


class BackendWorkers(Workers):
    def __init__(self, backend: Any, jobs: int, note: Note) -> None:
        self.count = backend.effective_n_jobs(jobs)
        self._backend = backend
        self._jobs = jobs
        self._note = note

    def check(self, series: Sequence[Task]) -> None:
        if not getattr(self._backend, "supports_sharedmem", False):
            check_against_client(self, series, self._note)

    def run(self, tasks: Iterable[tuple[Task, Any]], finish: Finish) -> None:
        waiting = iter(tasks)
        stop = Stop()
        try:
            while wave := list(islice(waiting, _WAVE * self.count)):
                calls = [delayed(task.run)(stop) for task, _ in wave]
                parts = Parallel(self._jobs, self._backend, batch_size=1)(calls)
                for (_, tag), part in zip(wave, parts, strict=True):
                    finish(tag, part)
        finally:
            stop.is_requested = True
