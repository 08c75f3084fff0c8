"""Integrals over which arm is best use a grid that is dense only near the posteriors.

With F and f an arm's distribution and density, and its *hazard* f / F,

    P(i is best) = ∫ hazard_i · ΠF          overlap_ij = ∫ hazard_i · hazard_j · ΠF

The nodes are a smooth function of their number, so the trapezoid rule converges very fast on them.
"""

import math
from typing import NamedTuple

import numpy as np

from ogi.common.errors import OgiError
from ogi.common.types import Floats, Record
from ogi.core.compiler.jit import (
    call,
    compiled,
    compiled_methods,
    fields,
    inlined,
    records,
    vectorised,
)
from ogi.core.families.family import ArmsModel
from ogi.core.posteriors import Posteriors

_CAPACITY = 1032  # Not a power of 2, which would put every row in the same cache sets.
# Per width of a posterior's bulk, and per distance from it.
_NEAR_SPACING = 0.62
_GROWTH = 0.22
_LOBATTO = 0.5 - 0.5 / math.sqrt(5.0)


class GridTooLarge(OgiError, ArithmeticError):
    """As a fault of arithmetic, it reaches the handlers that name the series at fault."""


@compiled_methods
class Grid(NamedTuple):
    """A grid holds its nodes, and each arm's distribution and hazard at them."""

    state: Record
    centres: Floats  # Each arm's bulk when the nodes were laid.
    widths: Floats
    nodes: Floats
    weights: Floats
    means: Floats  # The arm mean that each node stands for.
    features: Floats  # At the nodes, then at each cell's two inner Gauss-Lobatto points.
    densities: Floats  # Scratch, laid out like the features.
    masses: Floats  # F, for each arm.
    hazards: Floats
    product: Floats  # ΠF times the weights.


def empty_grid(arms: int, fineness: float = 1.0, rows: int | None = None) -> Grid:
    """Make a grid with room to tabulate `rows` arms at once, by default all of them.

    `fineness` multiplies the number of nodes.
    """
    state = records(1, fields(nodes="i8", fineness="f8"))[0]
    state.fineness = fineness
    return Grid(
        state=state,
        centres=np.zeros(arms),
        widths=np.zeros(arms),
        nodes=np.zeros(_CAPACITY),
        weights=np.zeros(_CAPACITY),
        means=np.zeros(_CAPACITY),
        features=np.zeros((2, 3 * _CAPACITY)),
        densities=np.zeros(3 * _CAPACITY),
        masses=np.zeros((rows or arms, _CAPACITY)),
        hazards=np.zeros((rows or arms, _CAPACITY)),
        product=np.zeros(_CAPACITY),
    )


@vectorised
def _spacing(grid: Grid, point: float, unit: float) -> float:
    """Return a smooth minimum of the spacings that the arms ask for.

    `unit`, the last spacing, keeps the powers in range.
    """
    total = 0.0
    for arm in range(len(grid.centres)):
        near = _NEAR_SPACING * grid.widths[arm]
        far = _GROWTH * (point - grid.centres[arm])
        total += (unit * unit / (near**2 + far**2)) ** 4
    return unit / math.sqrt(math.sqrt(math.sqrt(total))) / grid.state.fineness


@inlined
def lay_grid(grid: Grid, posteriors: Posteriors) -> None:
    """Lay the nodes, and tabulate every arm in the row of its number."""
    _lay_nodes(grid, posteriors)
    for arm in range(len(posteriors.beliefs)):
        tabulate(grid, posteriors, arm, arm)


@compiled
def _lay_nodes(grid: Grid, posteriors: Posteriors) -> None:
    """Cover the support of the best arm's mean."""
    low = -math.inf
    high = -math.inf
    spacing = math.inf
    for arm in range(len(posteriors.beliefs)):
        grid.centres[arm], grid.widths[arm] = posteriors.bulk(arm)
        start, end = posteriors.support(arm)
        low = max(low, start)
        high = max(high, end)
        spacing = min(spacing, grid.widths[arm])
    nodes = grid.nodes
    size = 1
    nodes[0] = low
    while nodes[size - 1] < high or size % 4:  # Whole SIMD vectors cost no more.
        if size == _CAPACITY:
            raise GridTooLarge("the posteriors' scales are too far apart to compare the arms")
        spacing = _spacing(grid, nodes[size - 1], spacing)
        nodes[size] = nodes[size - 1] + spacing
        size += 1
    grid.state.nodes = size
    for k in range(size):
        cell = nodes[k + 1] - nodes[k] if k + 1 < size else 0.0
        inner = 2 <= k < size - 2
        if inner:
            slope = (8.0 * (nodes[k + 1] - nodes[k - 1]) - (nodes[k + 2] - nodes[k - 2])) / 12.0
        else:
            slope = cell
        grid.weights[k] = slope
        grid.means[k] = posteriors.mean_at(nodes[k])
        for block, share in enumerate((0.0, _LOBATTO, 1.0 - _LOBATTO)):
            column = block * size + k
            point = nodes[k] + share * cell
            grid.features[0, column], grid.features[1, column] = posteriors.features(point, low)


@inlined
def still_fits(grid: Grid, posteriors: Posteriors, arm: int) -> bool:
    """Tell whether the arm's belief is still close to the one that the nodes were laid for."""
    centre, width = posteriors.bulk(arm)
    laid_width = grid.widths[arm]
    return width > 0.8 * laid_width and abs(centre - grid.centres[arm]) < 0.75 * laid_width


@vectorised
def _fill_densities(out: Floats, features: Floats, terms: tuple[float, float, float]) -> None:
    """Compute exp(y) as exp(y / 256)^256, in arithmetic that vectorises.

    Good to 1e-6 for |y| < 40.
    """
    for k in range(len(out)):
        y = max(terms[0] + terms[1] * features[0, k] + terms[2] * features[1, k], -200.0) / 256.0
        higher_terms = 1 / 6 + y * (1 / 24 + y * (1 / 120 + y * (1 / 720)))
        power = 1.0 + y * (1.0 + y * (1 / 2 + y * higher_terms))
        for _ in range(8):
            power *= power
        out[k] = power


@vectorised
def tabulate(grid: Grid, posteriors: Posteriors, arm: int, row: int) -> None:
    """Tabulate one arm's F and hazard.

    F is summed cell by cell from the left, so it keeps its digits where it is tiny.
    """
    size = grid.state.nodes
    nodes = grid.nodes
    masses = grid.masses[row]
    hazards = grid.hazards[row]
    terms = posteriors.log_density_terms(arm, nodes[0])
    _fill_densities(grid.densities[: 3 * size], grid.features, terms)
    density = grid.densities
    first = grid.densities[size:]
    second = grid.densities[2 * size :]
    for k in range(size - 1):
        weighted = density[k] + density[k + 1] + 5.0 * (first[k] + second[k])
        masses[k + 1] = (nodes[k + 1] - nodes[k]) * weighted / 12.0
    total = masses[0] = max(posteriors.mass_below(arm, nodes[0], density[0]), 1e-100)
    for k in range(1, size):
        total += masses[k]
        masses[k] = total
    for k in range(size):
        hazards[k] = density[k] / masses[k]


@vectorised
def best_chances(grid: Grid, chances: Floats) -> None:
    """Fill in P(each arm is best). This also fills in `grid.product`."""
    size = grid.state.nodes
    product = grid.product
    for k in range(size):
        product[k] = grid.weights[k]
    for arm in range(len(chances)):
        for k in range(size):
            product[k] *= grid.masses[arm, k]
    for arm in range(len(chances)):
        total = 0.0
        for k in range(size):
            total += product[k] * grid.hazards[arm, k]
        chances[arm] = total


@compiled
def retabulate(grid: Grid, posteriors: Posteriors, arm: int) -> None:
    """Do as `tabulate`, but `grid.product` follows."""
    for k in range(grid.state.nodes):
        grid.product[k] /= grid.masses[arm, k]
    tabulate(grid, posteriors, arm, arm)
    for k in range(grid.state.nodes):
        grid.product[k] *= grid.masses[arm, k]


@vectorised
def overlaps(grid: Grid, out: Floats) -> None:
    """Fill in overlap_ij for i ≠ j, after `best_chances`.

    Three pairs at a time share their loads.
    """
    for one in range(1, len(out)):
        for first in range(0, one, 3):
            second = min(first + 1, one - 1)
            third = min(first + 2, one - 1)
            totals = (0.0, 0.0, 0.0)
            a = grid.hazards[first]
            b = grid.hazards[second]
            c = grid.hazards[third]
            own = grid.hazards[one]
            for k in range(grid.state.nodes):
                weight = grid.product[k] * own[k]
                totals = (
                    totals[0] + weight * a[k],
                    totals[1] + weight * b[k],
                    totals[2] + weight * c[k],
                )
            out[one, first], out[one, second], out[one, third] = totals
            out[first, one], out[second, one], out[third, one] = totals


@vectorised
def shortfall(grid: Grid, posteriors: Posteriors, arm: int) -> float:
    """Return E[best mean - this arm's], after `best_chances`.

    It is summed from small terms, so it keeps its digits. Where another arm is best, this one's
    mean is below its posterior mean by its hazard times Stein's factor.
    """
    total = 0.0
    for other in range(len(grid.hazards)):
        if other != arm:
            total += _loss_to(grid, posteriors, arm, grid.hazards[arm], grid.hazards[other])
    return max(total, 0.0)


@vectorised
def _loss_to(
    grid: Grid, posteriors: Posteriors, arm: int, hazards: Floats, of_other: Floats
) -> float:
    """Return the part of an arm's shortfall that arises where one other arm is best."""
    mean = posteriors.beliefs[arm].mean
    factor = posteriors.stein_factor(arm)
    total = 0.0
    for k in range(grid.state.nodes):
        gap = grid.means[k] - mean + factor * hazards[k]
        total += gap * grid.product[k] * of_other[k]
    return total


def _fill_chances(grid: Grid, posteriors: Posteriors, leader: int, chances: Floats) -> float:
    """Do as `best_chances` and `shortfall` do, in two rows however many the arms are."""
    _lay_nodes(grid, posteriors)
    nodes = range(grid.state.nodes)
    product = grid.product
    for k in nodes:
        product[k] = grid.weights[k]
    for arm in range(len(chances)):
        tabulate(grid, posteriors, arm, 0)
        for k in nodes:
            product[k] *= grid.masses[0, k]

    tabulate(grid, posteriors, leader, 1)
    loss = 0.0
    for arm in range(len(chances)):
        tabulate(grid, posteriors, arm, 0)
        for k in nodes:
            chances[arm] += product[k] * grid.hazards[0, k]
        if arm != leader:
            loss += _loss_to(grid, posteriors, leader, grid.hazards[1], grid.hazards[0])
    return max(loss, 0.0)


def p_best_and_expected_loss(model: ArmsModel) -> tuple[Floats, Floats]:
    """Return P(each arm is best), and E[best mean - each arm's mean]."""
    posteriors, _ = model.posteriors()
    means = posteriors.beliefs["mean"]
    chances = np.zeros(len(means))
    grid = empty_grid(len(means), fineness=2.0, rows=2)
    least_loss = call(_fill_chances, grid, posteriors, int(means.argmax()), chances)
    return chances / chances.sum(), least_loss + (means.max() - means)
