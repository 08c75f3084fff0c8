"""Carrying out plans."""

from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from joblib import cpu_count
from joblib.externals.loky.process_executor import TerminatedWorkerError

from ogi import limits
from ogi.errors import OgiError
from ogi.runner import cluster, local
from ogi.runner.plan import Job, Plan, check_redo, check_room, plan_study
from ogi.spec.study import Study
from ogi.store.files import locked

Progress = Callable[[float], None]  # Told the share of the work that is done, from any thread.


@dataclass(frozen=True)
class Workers:
    jobs: int
    client: Any = None

    def finish(self, jobs: list[Job], pulse: local.Pulse) -> local.Finished:
        tasks = {position: job.task for position, job in enumerate(jobs)}
        if self.client:
            yield from cluster.on_cluster(tasks, self.client)
            return
        users = {position: task for position, task in tasks.items() if task.is_users}
        if self.jobs > 1 and len(users) > 1:
            try:
                yield from local.on_processes(users, self.jobs)
            except TerminatedWorkerError:
                raise OgiError(
                    "a worker died while it ran a user's policy; it may have crashed or run out of memory"
                ) from None
            tasks = {position: task for position, task in tasks.items() if position not in users}
        yield from local.on_threads(tasks, self.jobs, pulse)


@contextmanager
def workers(jobs: int | None, scheduler: str | None, note: Callable[[str], None]) -> Iterator[Workers]:
    """`jobs` of None or -1 is every core."""
    if jobs is None or jobs == -1:
        jobs = cpu_count()
    elif jobs not in range(1, limits.JOBS + 1):
        raise OgiError(f"jobs must be from 1 to {limits.JOBS:,}, or -1 for every core, not {jobs}")
    with ExitStack() as stack:
        client = stack.enter_context(cluster.connected(scheduler, note)) if scheduler else None
        yield Workers(int(jobs), client)


@contextmanager
def planned(studies: list[Study], out: Path | None, overwrite: bool, redo: Collection[str]) -> Iterator[list[Plan]]:
    """Every study is checked, and its folder locked, before the first one starts."""
    names = [study.name for study in studies]
    if repeated := next((name for name in names if names.count(name) > 1), None):
        raise OgiError(f"two specs have the name '{repeated}'; give each its own")
    with ExitStack() as locks:
        for name in names if out else []:
            locks.enter_context(locked(Path(out or "") / name))
        plans = [plan_study(study, out, overwrite, redo) for study in studies]
        if out:
            check_redo(plans, redo)
            check_room(plans, out)
        yield plans


def execute(plan: Plan, team: Workers, progress: Progress = lambda share: None) -> None:
    jobs = plan.jobs()
    meter = _Meter(jobs, progress)
    try:
        plan.begin()
        with closing(team.finish(jobs, meter.pulse)) as finished:
            for position, part in finished:
                jobs[position].writer.add(jobs[position].series, part)
                meter.pulse(position, limits.TOTAL_PULLS)
        for writer in plan.writers:
            writer.end()
    except BaseException as error:
        for writer in plan.writers:
            with suppress(OSError):  # The last manifest that was saved still holds.
                writer.end()
        if isinstance(error, OSError):
            raise OgiError(
                f"cannot write to {plan.folder}: {error.strerror}. Nothing stored is lost; the same command resumes"
            ) from error
        raise


class _Meter:
    """Weighs each task by its likely time, so that the time left is about right from the start."""

    def __init__(self, jobs: list[Job], progress: Progress) -> None:
        self._left = [len(job.task.runs) * job.task.setting.horizon for job in jobs]
        seconds = [job.task.seconds_per_run * len(job.task.runs) for job in jobs]
        total = sum(seconds)
        self._share_per_pull = [own / total / pulls for own, pulls in zip(seconds, self._left, strict=True)]
        self._done, self._progress = 0.0, progress

    def pulse(self, position: int, pulls: int) -> None:
        pulls = min(pulls, self._left[position])
        self._left[position] -= pulls
        self._done += pulls * self._share_per_pull[position]
        self._progress(self._done)
