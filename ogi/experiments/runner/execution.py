"""Carrying out plans: checking stored runs, playing the missing ones, and storing each part."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path

from joblib.parallel import ThreadingBackend, get_active_backend

from ogi.common.errors import OgiError
from ogi.common.types import Progress
from ogi.core.engine.loop import compile_loops, loop_awaits_first_use
from ogi.core.policies.config import PolicyConfig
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
from ogi.experiments.runner.replay import play_again
from ogi.experiments.runner.workers import run_tasks, side_by_side
from ogi.experiments.spec.study import Study
from ogi.experiments.store import discards
from ogi.experiments.store.files import locked
from ogi.experiments.store.parts import FinishedPart


@contextmanager
def planned(
    studies: list[Study],
    out: Path | None,
    overwrite: bool,
    redo: Collection[str],
    jobs: int,
    progress: Progress = lambda share: None,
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
        reuses = [reuse for plan in plans for reuse in plan.reuses]
        play_again([replay for reuse in reuses for replay in reuse.replays], jobs, progress)
        for reuse in reuses:
            reuse.accept_replays()
        discards.carry_out(out, intent)
        yield plans


def execute(plan: Plan, jobs: int, progress: Progress = lambda share: None) -> None:
    with _writing(plan):
        plan.begin()
    try:
        _play_missing_runs(plan, jobs, progress)
    except BaseException:
        with suppress(OSError):  # The last manifest that was saved still holds.
            plan.tidy()
        raise
    with _writing(plan):
        plan.tidy()


def _play_missing_runs(plan: Plan, jobs: int, progress: Progress) -> None:
    by_experiment = without_repeats(plan.missing_runs())
    all_seconds = sum(missing.seconds for missing in chain.from_iterable(by_experiment))
    seconds_done = 0.0

    def store(missing: MissingRuns, finished: FinishedPart) -> None:
        nonlocal seconds_done
        with _writing(plan):
            for one in [missing, *missing.copies]:
                one.writer.add(one.series, finished)
        seconds_done += missing.whole.seconds_per_run * len(finished.part.runs)
        progress(seconds_done / all_seconds)

    # A single task is not worth the seconds that processes take to start.
    on_processes = len(list(islice(in_order(by_experiment, of_users_code=True), 2))) > 1
    run_tasks(in_order(by_experiment, of_users_code=True), jobs, on_processes, store)
    run_tasks(in_order(by_experiment, of_users_code=False), jobs, False, store)


@contextmanager
def _writing(plan: Plan) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OgiError(
            f"cannot write to {plan.folder}: {error.strerror}. Nothing stored is lost; "
            "the same command resumes"
        ) from error


def warm_up(plans: list[Plan], jobs: int) -> None:
    """Compile the loops that the plans need on two cores, if no loop has ever been compiled.

    Numba compiles one function at a time in a process. So a second starts from the other end of
    the list, and leaves its work in the cache.
    """
    is_local = isinstance(get_active_backend(prefer="threads")[0], ThreadingBackend)
    if jobs < 2 or not is_local or not loop_awaits_first_use():
        return
    by_kind = {}
    for plan in plans:
        for missing in chain.from_iterable(plan.missing_runs()):
            series = missing.whole.series
            setting = missing.whole.experiment.setting
            if missing.runs and isinstance(series.policy, PolicyConfig):
                by_kind[setting.family.name, series.name] = series.policy, series.problem(setting)
    # Like loops share code, so they stay together. The dearest go to the process that is running.
    loops = sorted(
        by_kind.values(),
        key=lambda loop: (loop[1].family.name, -loop[0].nanoseconds_per_pull(loop[1])),
    )
    if len(loops) > 1:
        with suppress(Exception):  # Any fault is met again, and reported, in the real work.
            side_by_side(partial(compile_loops, loops), partial(compile_loops, loops[::-1]))
