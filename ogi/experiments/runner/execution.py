"""Carrying out plans: compiling, playing the missing runs, and storing each part."""

import multiprocessing
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from joblib import cpu_count

from ogi.common import limits
from ogi.common.errors import OgiError
from ogi.common.types import Progress
from ogi.core.compiler.helper_process import compile_side_by_side
from ogi.core.engine.loop import compile_loops, loop_awaits_first_use
from ogi.core.policies.config import PolicyConfig
from ogi.experiments.runner import cluster, local
from ogi.experiments.runner.plan import (
    MissingRuns,
    Plan,
    check_redo,
    check_room,
    in_order,
    plan_in_folder,
    plan_in_memory,
    without_repeats,
)
from ogi.experiments.runner.pool import Pool, as_completed
from ogi.experiments.runner.tasks import Task
from ogi.experiments.spec.study import Study
from ogi.experiments.store import discards
from ogi.experiments.store.lock import locked


@dataclass(frozen=True)
class Workers:
    """The jobs on this machine, or else a cluster."""

    jobs: int
    remote: cluster.Cluster | None = None

    def pools(
        self, everything: list[MissingRuns]
    ) -> Iterator[tuple[AbstractContextManager[Pool], Callable[[Task], bool]]]:
        """Yield the pools to use in turn, each with a test for its tasks."""
        is_split = len(list(islice(in_order([everything], lambda task: task.is_users), 2))) > 1
        if self.remote:
            yield nullcontext(self.remote), lambda task: True
        elif self.jobs > 1 and is_split and not multiprocessing.current_process().daemon:
            yield local.processes(self.jobs), lambda task: task.is_users
            yield local.Threads(self.jobs), lambda task: not task.is_users
        else:
            yield local.Threads(self.jobs), lambda task: True


@contextmanager
def open_workers(
    jobs: int | None, scheduler: Any, note: Callable[[str], None]
) -> Iterator[Workers]:
    """Open the workers. `jobs` of None or -1 is every core."""
    if jobs is None or jobs == -1:
        jobs = cpu_count()
    elif jobs not in range(1, limits.JOBS + 1):
        raise OgiError(f"jobs must be from 1 to {limits.JOBS:,}, or -1 for every core, not {jobs}")
    with cluster.connected(scheduler, note) if scheduler else nullcontext() as connection:
        yield Workers(int(jobs), connection)


@contextmanager
def planned(
    studies: list[Study], out: Path | None, overwrite: bool, redo: Collection[str]
) -> Iterator[list[Plan]]:
    """Lock and check every study, and discard what must go, before the first one starts."""
    names = [study.name for study in studies]
    repeated = next((name for name in names if names.count(name) > 1), None)
    if repeated:
        raise OgiError(f"two specs have the name '{repeated}'; give each its own")
    if out is None:
        yield [plan_in_memory(study) for study in studies]
        return
    with ExitStack() as locks:
        for name in names:
            locks.enter_context(locked(out / name))
        intent = discards.intended(out, names, overwrite, redo)
        plans = [plan_in_folder(study, out / study.name, intent[study.name]) for study in studies]
        check_redo(plans, redo)
        check_room(plans, out, [name for name in names if intent[name].everything])
        discards.carry_out(out, intent)
        yield plans


def execute(plan: Plan, workers: Workers, progress: Progress = lambda share: None) -> None:
    """Play the runs that the plan lacks, and store each part as it is finished."""
    with _writing(plan):
        plan.begin()
    try:
        _play_missing_runs(plan, workers, progress)
    except BaseException:
        for writer in plan.writers:
            with suppress(OSError):  # The last manifest that was saved still holds.
                writer.end()
        raise
    with _writing(plan):
        for writer in plan.writers:
            writer.end()


def _play_missing_runs(plan: Plan, workers: Workers, progress: Progress) -> None:
    by_experiment = without_repeats(plan.missing_runs())
    everything = [missing for experiment in by_experiment for missing in experiment]
    meter = _Meter(everything, progress)
    for opening, is_for_pool in workers.pools(everything):
        with opening as pool:
            tasks = in_order(by_experiment, is_for_pool)
            jobs = (_Job(task, missing, meter) for task, missing in tasks)
            for job, part in as_completed(pool, jobs):
                with _writing(plan):
                    for missing in [job.missing, *job.missing.copies]:
                        missing.writer.add(missing.series, part)
                job.finish()


@contextmanager
def _writing(plan: Plan) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OgiError(
            f"cannot write to {plan.folder}: {error.strerror}. Nothing stored is lost; "
            "the same command resumes"
        ) from error


class _Meter:
    """A meter weighs each series by its likely time, so that the time left is about right."""

    def __init__(self, everything: list[MissingRuns], progress: Progress) -> None:
        self._seconds_per_run = {
            id(missing): missing.whole.seconds_per_run for missing in everything
        }
        self._seconds = sum(
            missing.runs * self._seconds_per_run[id(missing)] for missing in everything
        )
        self._share_done = 0.0
        self._progress = progress

    def add(self, missing: MissingRuns, steps: int) -> None:
        runs = steps / missing.whole.experiment.setting.horizon
        self._share_done += runs * self._seconds_per_run[id(missing)] / self._seconds
        self._progress(self._share_done)


class _Job:
    """A task, with the series that awaits it and a count of its steps."""

    def __init__(self, task: Task, missing: MissingRuns, meter: _Meter) -> None:
        self.task = task
        self.missing = missing
        self._meter = meter
        self._steps_left = len(task.runs) * task.experiment.setting.horizon

    def heartbeat(self, steps: int) -> None:
        steps = min(steps, self._steps_left)  # A user's policy may play more runs than it keeps.
        self._steps_left -= steps
        self._meter.add(self.missing, steps)

    def finish(self) -> None:
        self.heartbeat(self._steps_left)


def warm_up(plans: list[Plan], workers: Workers) -> None:
    """Compile the loops that the plans need on two cores, if no loop has ever been compiled."""
    if workers.jobs < 2 or workers.remote or not loop_awaits_first_use():
        return
    by_kind = {}
    for plan in plans:
        for missing in chain.from_iterable(plan.missing_runs()):
            series = missing.whole.series
            setting = missing.whole.experiment.setting
            if missing.runs and isinstance(series.policy, PolicyConfig):
                by_kind[setting.family.name, series.name] = series.policy, series.problem(setting)
    loops = list(by_kind.values())
    if len(loops) > 1:
        here = partial(compile_loops, loops[::2])
        there = partial(compile_loops, loops[1::2])
        compile_side_by_side(here, there)
