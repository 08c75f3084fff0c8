"""A table holds log((index - mean) / sd) for deep indices, and is filled on demand.

A table has a *slice* for each of some odds. In a slice, nodes stand at fractional powers of 2 in a
posterior's two coordinates. A node's value depends on nothing else, so threads may share a table
and fill it in any order.
"""

import math
import mmap
from collections.abc import Callable
from functools import lru_cache
from threading import Lock
from typing import NamedTuple

import numpy as np

from ogi.common.types import Floats, Integers
from ogi.core.compiler.intrinsics import call_native, rarely_called
from ogi.core.compiler.jit import compiled, inlined, native
from ogi.core.indices.schedule import Countdown, Schedule

NODE_TOLERANCE = 3e-4
SLICES_PER_OCTAVE = 2
# Odds with no slice of their own are interpolated on a ladder of these powers of √2.
_DISCOUNT_LADDER = range(-30, 97)
_COUNTDOWN_LADDER = range(7, 63)
# Up to here, each number of steps has its own slice.
_FEW_STEPS_LEFT = tuple(map(float, range(1, 17)))
USUAL_DENSITY = 6  # In nodes per octave.
_sharing = Lock()

# From two coordinates, the odds and the lookahead to `at_least_tiny` z = (index - mean) / sd. A
# failure gives NaN or 0.
NodeSolver = Callable[[float, float, float, float], float]


class TableSpec(NamedTuple):
    """Grid and solver that a family supplies for interpolated index tables."""

    solver_for: Callable[[float, float], NodeSolver]  # Given the odds and the lookahead.
    # The least and the greatest log2 of each coordinate.
    octaves: tuple[tuple[int, int], tuple[int, int]]
    density: int = USUAL_DENSITY  # At the least weights.


class IndexTable(NamedTuple):
    """A table holds the nodes that have been solved so far, and what solves the rest."""

    max_depth: float
    density: int
    odds: Floats  # Of each slice: first the own slices, and then the ladder.
    own_slices: int
    solvers: Integers  # Of each slice, as addresses.
    corner: tuple[int, int]  # The first node's place on the two axes.
    log_zs: Floats  # By the two axes and the slice. 0 until needed.


@inlined
def at_least_tiny(z: float) -> float:
    """Keep z above 0, so that it has a logarithm."""
    return 1e-12 if z < 1e-12 else z


@compiled
def solve_node(table: IndexTable, row: int, column: int, slice_: int) -> float:
    rarely_called()
    first = (row + table.corner[0]) / table.density
    second = (column + table.corner[1]) / table.density
    solver = table.solvers[slice_]
    if solver == 0:
        raise ArithmeticError("the table has no solver for this discount")
    z = call_native(solver, (2.0**first, 2.0**second, table.odds[slice_], table.max_depth), 0.0)
    if not z > 0.0:
        raise ArithmeticError("an index did not converge")
    table.log_zs[row, column, slice_] = log_z = math.log(z)
    return log_z


@lru_cache(maxsize=32)
def _shared_table(
    table_spec: TableSpec, max_depth: float, own: tuple[float, ...], ladder: range
) -> IndexTable:
    odds = np.array([*own, *(2.0 ** (k / SLICES_PER_OCTAVE) for k in ladder)])
    margin = 2 * table_spec.density
    corner = [table_spec.density * least - margin for least, _ in table_spec.octaves]
    shape = [table_spec.density * (most - least) + 2 * margin for least, most in table_spec.octaves]
    shape.append(len(odds))
    # Only the pages that are touched take memory.
    unsolved = np.frombuffer(mmap.mmap(-1, 8 * math.prod(shape)))
    solvers = np.zeros(len(odds), np.int64)
    return IndexTable(
        max_depth=max_depth,
        density=table_spec.density,
        odds=odds,
        own_slices=len(own),
        solvers=solvers,
        corner=(corner[0], corner[1]),
        log_zs=unsolved.reshape(shape),
    )


def highest_slice(schedule: Schedule, last_step: int) -> float:
    """Return the greatest odds whose nodes the schedule reads."""
    odds = schedule.odds_at(last_step)
    if not (schedule.rate and odds):
        return odds
    return 2.0 ** ((math.floor(SLICES_PER_OCTAVE * math.log2(odds)) + 2) / SLICES_PER_OCTAVE)


def table_for(
    table_spec: TableSpec, max_depth: float, schedule: Schedule | Countdown, steps: range
) -> IndexTable:
    """Return a table for these steps. Only the solvers that they can reach are compiled."""
    if isinstance(schedule, Countdown):
        own = _FEW_STEPS_LEFT
        ladder = _COUNTDOWN_LADDER
    elif schedule.rate:
        own = ()
        ladder = _DISCOUNT_LADDER
    else:
        own = tuple(schedule.odds_at(2**k) for k in range(44 if schedule.doubling else 1))
        ladder = range(0)
    with _sharing:
        table = _shared_table(table_spec, float(max_depth), own, ladder)
    least, most = sorted([schedule.odds_at(steps[0]), schedule.odds_at(steps[-1])])
    if most == 0.0:  # With no future, every index is the mean.
        return table
    is_reached = (table.odds > least / 2.01) & (table.odds < max(most, 1.0) * 2.01)
    for slice_ in np.flatnonzero(is_reached & (table.solvers == 0)):
        solver = table_spec.solver_for(table.odds[slice_], max_depth)
        table.solvers[slice_] = native(solver, 1.0, 1.0, 1.0, 1.0, result=0.0)
    return table
