"""Policies read a deep index from a table, by cubic interpolation between its nodes."""

import math
from typing import NamedTuple

import numpy as np

from ogi.common.types import Floats, Record, Records
from ogi.core.compiler.jit import (
    compiled,
    compiled_methods,
    fields,
    inlined,
    records,
    struct,
    unsigned,
)
from ogi.core.indices.floors import bonus_floor
from ogi.core.indices.index import Index, Trend
from ogi.core.indices.lookahead import UNDISCOUNTED
from ogi.core.indices.schedule import Countdown, Schedule
from ogi.core.indices.table import (
    SLICES_PER_OCTAVE,
    USUAL_DENSITY,
    IndexTable,
    TableSpec,
    solve_node,
    table_for,
)
from ogi.core.posteriors import Posteriors

# The tests hold the interpolated index to this many posterior sds. A Gamma posterior whose shape is
# below 0.1 has an index many sds above its mean, and there the error can be ten times as large.
TOLERANCE = 0.005
# With few pulls an index has kinks, where a next state starts to be worth keeping. Later, fewer
# nodes will do.
_ROUGH_WEIGHT = 64.0
_SMOOTH_WEIGHT = 200.0
_SMOOTH_DENSITY = 2  # In nodes per octave.

Weights = tuple[float, float, float, float]


@compiled_methods
class TableIndex(NamedTuple):
    """Reader of an index table at a schedule's odds."""

    table: IndexTable
    schedule: Schedule | Countdown
    # The table has no solver for later odds, so the schedule stands still from here.
    last_step: int
    place: Record  # Where the odds that were last asked for stand among the slices.
    seen: Records  # For each arm, the coordinates and the first slice that `log_zs` were read for.
    log_zs: Floats

    def index_of(self, posteriors: Posteriors, arm: int, t: int) -> float:
        return _interpolated(self, posteriors, arm, self.schedule.odds_at(min(t, self.last_step)))


@inlined
def _cubic_weights(place: float) -> tuple[int, Weights]:
    """Return the first of the four nodes around `place`, and their Lagrange weights."""
    below = math.floor(place)
    u = place - below
    inner = (u + 1.0) * (u - 2.0) / 2.0
    outer = u * (u - 1.0) * (1.0 / 6.0)
    return below - 1, (outer * (2.0 - u), inner * (u - 1.0), -inner * u, outer * (u + 1.0))


@inlined
def _find_slices(table: IndexTable, odds: float, place: Record) -> None:
    place.odds = odds
    place.count = 1
    for own in range(table.own_slices):
        if table.odds[own] == odds:
            place.first = own
            place.weights[0] = 1.0
            return
    if table.own_slices == len(table.odds):
        raise ArithmeticError("the table has no slice for this discount")
    rung = SLICES_PER_OCTAVE * math.log2(odds / table.odds[table.own_slices])
    first, weights = _cubic_weights(max(rung, 1.0))
    place.first = min(table.own_slices + max(first, 0), len(table.odds) - 4)
    place.count = 4
    for k in range(4):
        place.weights[k] = weights[k]


@inlined
def _nodes_around(
    table: IndexTable, axis: int, coordinate: float, density: int, skip: int
) -> tuple[int, Weights]:
    """Return the first node and the weights on one axis.

    A coordinate beyond the table is read at its edge.
    """
    first, weights = _cubic_weights(density * math.log2(coordinate))
    last_start = table.log_zs.shape[axis] - 3 * skip - 1
    return min(max(skip * first - table.corner[axis], 0), last_start), weights


@inlined
def _read_slices(
    table: IndexTable, place: Record, coordinates: tuple[float, float], weight: float, out: Floats
) -> None:
    if weight < _ROUGH_WEIGHT:
        density = table.density
    elif weight < _SMOOTH_WEIGHT:
        density = USUAL_DENSITY
    else:
        density = _SMOOTH_DENSITY
    skip = int(table.density / density)
    top, row_weights = _nodes_around(table, 0, coordinates[0], density, skip)
    left, column_weights = _nodes_around(table, 1, coordinates[1], density, skip)
    corner = top, left, place.first
    log_zs = table.log_zs
    if place.count == 4 and _read_solved(log_zs, corner, skip, row_weights, column_weights, out):
        return
    for k in range(place.count):
        out[k] = 0.0
        for j in range(4):
            if column_weights[j] == 0.0:
                continue
            for i in range(4):
                node = top + skip * i, left + skip * j, place.first + k
                log_z = log_zs[node] or solve_node(table, *node)
                out[k] += row_weights[i] * column_weights[j] * log_z


@inlined
def _read_solved(
    log_zs: Floats,
    corner: tuple[int, int, int],
    skip: int,
    rows: Weights,
    columns: Weights,
    out: Floats,
) -> bool:
    """Read four slices at once, which is quicker. Return False if a node has yet to be solved."""
    first = second = third = fourth = 0.0
    product = 1.0
    for j in range(4):
        if columns[j] != 0.0:
            for i in range(4):
                row = unsigned(corner[0] + skip * i)
                column = unsigned(corner[1] + skip * j)
                k = unsigned(corner[2])
                a = log_zs[row, column, k]
                b = log_zs[row, column, k + 1]
                c = log_zs[row, column, k + 2]
                d = log_zs[row, column, k + 3]
                weight = rows[i] * columns[j]
                first += weight * a
                second += weight * b
                third += weight * c
                fourth += weight * d
                product *= (a * c) * (b * d)
    out[0] = first
    out[1] = second
    out[2] = third
    out[3] = fourth
    return product != 0.0


@compiled
def _interpolated(reader: TableIndex, posteriors: Posteriors, arm: int, odds: float) -> float:
    belief = posteriors.beliefs[arm]
    place = reader.place
    seen = reader.seen[arm]
    log_zs = reader.log_zs[arm]
    if odds == 0.0:
        return belief.mean
    if place.odds != odds:
        _find_slices(reader.table, odds, place)
    coordinates = posteriors.coordinates(arm)
    scale = posteriors.reward_scale(arm)
    if (seen.slice, seen.scale, seen.first, seen.second) != (place.first, scale, *coordinates):
        seen.scale = scale
        seen.slice = place.first
        seen.first, seen.second = coordinates
        seen.sd = posteriors.posterior_sd(arm)
        _read_slices(reader.table, place, coordinates, belief.weight, log_zs)
    log_z = 0.0
    for k in range(place.count):
        log_z += place.weights[k] * log_zs[k]
    return belief.mean + seen.sd * math.exp(log_z)


def table_reader(
    table: IndexTable, schedule: Schedule | Countdown, arms: int, last_step: int = 1
) -> TableIndex:
    return TableIndex(
        table=table,
        schedule=schedule,
        last_step=last_step,
        place=struct(odds="f8", first="i8", count="i8", weights="4f8"),
        seen=records(arms, fields(slice="i8", scale="f8", first="f8", second="f8", sd="f8")),
        log_zs=np.zeros((arms, 4)),
    )


def interpolated_index(
    table_spec: TableSpec, max_depth: float, schedule: Schedule | Countdown, arms: int, steps: range
) -> Index:
    """Return the index that reads a table.

    The true index keeps to its trend, so the table's can go against it by two tolerances at most.
    """
    if isinstance(schedule, Schedule):
        if schedule.rate or schedule.doubling:
            trend = Trend.RISING
        else:
            trend = Trend.STEADY
    else:
        assert max_depth == UNDISCOUNTED
        if schedule.is_steady_in_batch:
            trend = Trend.STEADY
        else:
            trend = Trend.FALLING
    table = table_for(table_spec, max_depth, schedule, steps)
    reader = table_reader(table, schedule, arms, steps[-1])
    return Index(reader, trend, bonus_floor(0.0), 2.0 * TOLERANCE)
