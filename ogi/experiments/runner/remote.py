"""Workers that ogi did not start may see other data than the client does, or hold older modules.

So one block of each series of users' code is played on both sides, before any work.
"""

from collections.abc import Sequence
from functools import partial

from ogi.common.errors import OgiError
from ogi.experiments.runner.agreement import Tables, basic_tables, differing_runs
from ogi.experiments.runner.tasks import Task
from ogi.experiments.runner.workers import Note, Stop, Workers, awaited, in_thread
from ogi.experiments.store.parts import FinishedPart

_TOLERATED_SHARE = 1 / 20  # Of the runs. Another processor may change a rare pull.


def check_against_client(workers: Workers, series: Sequence[Task], note: Note) -> None:
    """Refuse workers that give other results than this process, and say if that is not known."""
    # Points of a sweep that give the code the same parameters read the same data.
    by_code = {
        repr([(one.home, one.recorded_parameters()) for one in task.users_code]): task.block_at(0)
        for task in series
    }
    played: list[tuple[Task, Tables]] = []

    def keep(block: Task, finished: FinishedPart) -> None:
        played.append((block, basic_tables(finished)))

    workers.run([(block, block) for block in by_code.values()], keep)
    for block, theirs in played:
        obstacle = _compare(block, theirs)
        if obstacle:
            note(f"'{block.series.label}' could not be checked against the workers: {obstacle}")


def _compare(block: Task, theirs: Tables) -> str | None:
    """Refuse a block that differs here. Return what prevents the comparison, if anything does."""
    try:
        ours = _play_here(block)
    except OgiError as error:
        return f"on this machine, {error}"
    share = differing_runs(ours, theirs, block.runs).mean()
    if share <= _TOLERATED_SHARE:
        return None
    if differing_runs(ours, _play_here(block), block.runs).any():
        return f"{block.whose_code} does not repeat, as when it draws from np.random instead of rng"
    raise OgiError(
        f"'{block.series.label}' gives other results on a worker than here, in {share:.0%} of "
        f"{len(block.runs):,} runs. The workers may see other data, packages or environment "
        "variables, or hold old ones in memory; make them the same, and restart the workers"
    )


def _play_here(block: Task) -> Tables:
    stop = Stop()
    try:
        return basic_tables(awaited(in_thread(partial(block.run, stop))))
    finally:
        stop.is_requested = True
