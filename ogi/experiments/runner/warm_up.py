"""Compile what a job needs on two cores, before its first task.

Numba compiles one function at a time in a process. So a second process joins in, as soon as this
one finds that something is not in the cache.
"""

import multiprocessing
from concurrent.futures import BrokenExecutor, Future, wait
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from ogi.core.compiler.cache import is_filling_cache
from ogi.core.environment.instances import fixed_means
from ogi.core.policies.config import PolicyConfig
from ogi.experiments.runner.compiling import Piece, compile_unclaimed
from ogi.experiments.runner.local import LocalWorkers
from ogi.experiments.runner.plan import Plan
from ogi.experiments.runner.processes import fresh_processes
from ogi.experiments.runner.workers import Note, Workers, awaited, in_thread

_POLL_SECONDS = 0.02


def warm_up(plans: list[Plan], workers: Workers, note: Note) -> None:
    can_have_children = not multiprocessing.current_process().daemon
    if workers.count < 2 or not isinstance(workers, LocalWorkers) or not can_have_children:
        return
    pieces = pieces_of(plans)
    if sum(piece.policy is not None for piece in pieces) < 2:
        return
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        work = partial(compile_unclaimed, pieces, Path(folder))
        is_filling_cache.clear()
        ours = in_thread(work)
        while not (ours.done() or is_filling_cache.is_set()):
            wait([ours], _POLL_SECONDS)
        if ours.done():
            ours.result()
            return
        helper = fresh_processes(1)
        try:
            theirs = helper.submit(work)
            if awaited(ours) < len(pieces):
                _await_helper(theirs, note)
        finally:
            helper.shutdown(kill_workers=True)


def _await_helper(theirs: Future[int], note: Note) -> None:
    try:
        awaited(theirs)
    except BrokenExecutor:
        note("a second process died while it compiled, so this one compiles the rest")


def pieces_of(plans: list[Plan]) -> list[Piece]:
    """Return one piece for each kind of loop, and each family's routines. The dearest are first."""
    loops = {}
    routines = {}
    for plan in plans:
        for missing in chain.from_iterable(plan.missing_runs()):
            task = missing.whole
            if not (missing.runs and isinstance(task.series.policy, PolicyConfig)):
                continue
            simulation = task.simulation
            problem = simulation.problem
            if task.experiment.world:  # A user's code stays in this process.
                instances = fixed_means([0.5] * problem.arms, problem.plays)
                simulation = replace(simulation, instances=instances)
            kind = problem.family.name, task.series.name, simulation.is_instant
            loops[kind] = Piece(simulation, task.series.policy)
            routines[problem.family.name] = Piece(simulation, None)
    return sorted([*routines.values(), *loops.values()], key=_seconds, reverse=True)


def _seconds(piece: Piece) -> float:
    return piece.policy.seconds_to_compile if piece.policy else 3.0
