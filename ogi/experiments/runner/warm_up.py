"""At ogi's first use every loop must be compiled, so two processes share that work."""

from functools import partial
from itertools import chain

from ogi.core.compiler.helper_process import compile_side_by_side
from ogi.core.engine.loop import compile_loops, loop_awaits_first_use
from ogi.core.policies.config import PolicyConfig
from ogi.experiments.runner.execution import Workers
from ogi.experiments.runner.plan import Plan


def warm_up(plans: list[Plan], workers: Workers) -> None:
    """Compile the loops that the plans need on two cores, if no loop has ever been compiled."""
    if workers.jobs < 2 or workers.remote or not loop_awaits_first_use():
        return
    by_kind = {}
    for plan in plans:
        for missing in chain.from_iterable(plan.missing_runs()):
            series = missing.whole.series
            setting = missing.whole.setting
            if missing.runs and isinstance(series.policy, PolicyConfig):
                by_kind[setting.family.name, series.name] = series.policy, series.problem(setting)
    loops = list(by_kind.values())
    if len(loops) > 1:
        here = partial(compile_loops, loops[::2])
        there = partial(compile_loops, loops[1::2])
        compile_side_by_side(here, there)
