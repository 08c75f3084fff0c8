"""Compile the loops that a job needs on two cores, before its first task."""

from contextlib import suppress
from functools import partial
from itertools import chain

from ogi.core.engine.loop import compile_loops, loop_awaits_first_use
from ogi.core.policies.config import PolicyConfig
from ogi.experiments.runner.local import LocalWorkers
from ogi.experiments.runner.plan import Plan
from ogi.experiments.runner.processes import fresh_processes
from ogi.experiments.runner.workers import Workers, awaited, in_thread


def warm_up(plans: list[Plan], workers: Workers) -> None:
    """Compile the loops that the plans need on two cores, if no loop has ever been compiled.

    Numba compiles one function at a time in a process. So a second starts from the other end of
    the list, and leaves its work in the cache.
    """
    if workers.count < 2 or not isinstance(workers, LocalWorkers) or not loop_awaits_first_use():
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
    if len(loops) < 2:
        return
    helper = fresh_processes(1)
    try:
        with suppress(Exception):  # Any fault is met again, and reported, in the real work.
            helper.submit(compile_loops, loops[::-1])
            awaited(in_thread(partial(compile_loops, loops)))
    finally:
        helper.shutdown(kill_workers=True)
