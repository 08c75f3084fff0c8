"""A Gaussian arm's deep indices come from backward induction on a grid.

The recursion is that of `indices.lookahead`, but here the advantage depends only on the *edge* x =
mean - λ, so one pass finds the index. Lengths are in units of the first posterior's sd. A pull adds
normal noise to x, so each layer is a convolution of the one after it, cut off at the *boundary*
where the advantage reaches zero. Each layer's grid has a node on its boundary, and the weights
around that node keep the quadrature of high order.
"""

import math
from typing import NamedTuple

import numpy as np

from ogi.common.types import Floats
from ogi.core.compiler.jit import allocating, compiled, inlined, vectorised
from ogi.core.families.gaussian.one_step import gaussian_one_step
from ogi.core.indices.lookahead import Lookahead, odds_after, over_span
from ogi.core.numerics import normal

# Resolutions. The difference of their results estimates the quadrature's error.
FINE = 2.6
COARSE = 2.0
_NODES_BELOW = 14  # Nodes below the boundary.
_REACH = 6.5  # Standard deviations beyond which a normal step is left out.
_SURELY_ABOVE = 5.5  # An arm whose mean is this many posterior sds above λ will never retire.
# A step is far wider than the grid if the spacing is less than this share of its sd.
_WIDE_STEP = 0.02
_MOST_LOG_DISCOUNTING = 700.0  # exp overflows just beyond it.
# In sds of a step. A layer's boundary only places its grid.
_LAYER_TOLERANCE = 1e-3
_INDEX_TOLERANCE = 1e-7


def _cut_weights() -> Floats:
    """Return the weights of the integral from 0 upwards, by central polynomial interpolation.

    They are for the nodes from -_NODES_BELOW to _NODES_BELOW.
    """
    nodes = np.arange(-_NODES_BELOW + 1, _NODES_BELOW + 1)
    points, weights = np.polynomial.legendre.leggauss(_NODES_BELOW)
    one_cell = []
    for node in nodes:
        factors = [((points + 1) / 2 - other) / (node - other) for other in nodes if other != node]
        one_cell.append(weights / 2 @ np.prod(factors, axis=0))
    return np.concatenate([[0.0], np.cumsum(one_cell)])


_CUT_WEIGHTS = _cut_weights()


class GaussianTree(NamedTuple):
    """A normal posterior, with how far and how finely to look ahead from it."""

    # (noise sd / posterior sd)², the number of observations that the posterior is worth.
    weight: float
    lookahead: Lookahead
    resolution: float = FINE  # The fewest nodes per sd of a step.
    # Above 0, the arm may retire only after each further `stride` of the pulls made so far.
    stride: float = 0.0


class Layer(NamedTuple):
    """A layer holds advantages at boundary + (k - _NODES_BELOW) · spacing.

    Past the last node they go on in a straight line.
    """

    values: Floats
    boundary: float
    spacing: float


class Step(NamedTuple):
    """A step leads from one layer to the next.

    It gives advantage(x) = duration · x + discount · E[next(x + sd · Z)+].
    """

    duration: float
    discount: float
    sd: float
    reach: float


@inlined
def _weighted(layer: Layer, node: int) -> float:
    last = len(layer.values) - 1
    if node > last:
        return layer.values[last] + (node - last) * (layer.values[last] - layer.values[last - 1])
    if node < 0:
        return 0.0
    return layer.values[node] * _CUT_WEIGHTS[min(node, 2 * _NODES_BELOW)]


@compiled
def _advantage_and_slope(layer: Layer, step: Step, edge: float) -> tuple[float, float]:
    pitch = layer.spacing / step.sd
    start = (layer.boundary - edge) / step.sd
    first = max(0, math.ceil(_NODES_BELOW - (step.reach + start) / pitch))
    last = math.floor(_NODES_BELOW + (step.reach - start) / pitch)
    value = slope = intercept = rise = 0.0
    if pitch < _WIDE_STEP:
        # A vague prior's first step is far wider than the grid, so the straight line is integrated
        # in closed form.
        last = min(last, len(layer.values) - 1)
        rise = layer.values[-1] - layer.values[-2]
        intercept = layer.values[-1] - rise * (len(layer.values) - 1 - _NODES_BELOW)
        value = intercept * normal.tail(start) + rise / pitch * normal.excess(start)
        slope = intercept * normal.density(start) + rise / pitch * normal.tail(start)
    z = start + (first - _NODES_BELOW) * pitch
    mass = pitch * normal.density(z)
    ratio = math.exp(-pitch * (z + 0.5 * pitch))
    decay = math.exp(-pitch * pitch)
    for node in range(first, last + 1):
        cut_weight = _CUT_WEIGHTS[min(node, 2 * _NODES_BELOW)]
        line = (intercept + rise * (node - _NODES_BELOW)) * cut_weight
        term = mass * (_weighted(layer, node) - line)
        value += term
        slope += term * z
        z = z + pitch
        mass = mass * ratio
        ratio = ratio * decay
    return (
        step.duration * edge + step.discount * value,
        step.duration + step.discount * slope / step.sd,
    )


@compiled
def _boundary(layer: Layer, step: Step, lowest_edge: float, tolerance: float) -> float:
    """Return the edge at which the advantage one step before `layer` is zero.

    It is never below `lowest_edge`.
    """
    edge = layer.boundary
    for _ in range(200):
        advantage, slope = _advantage_and_slope(layer, step, edge)
        previous = edge
        edge = min(max(edge - advantage / max(slope, step.duration), lowest_edge), 0.0)
        if abs(edge - previous) < tolerance * step.sd + 1e-11 * abs(edge):
            return edge
    raise ArithmeticError("the Gaussian index did not converge")


@vectorised
def _correlate(source: Floats, taps: Floats, out: Floats) -> None:
    for first in range(0, len(taps), 4):
        window = source[first:]
        a = taps[first]
        b = taps[first + 1]
        c = taps[first + 2]
        d = taps[first + 3]
        for k in range(len(out)):
            out[k] += a * window[k] + b * window[k + 1] + c * window[k + 2] + d * window[k + 3]


@allocating
def _step_back(layer: Layer, step: Step, earlier: Layer) -> None:
    """Compute the layer one step earlier, by backward induction.

    The two spacings differ by a power of 2, so its nodes fall in a few evenly spaced phases.
    """
    phases = max(1, round(layer.spacing / earlier.spacing))
    skip = max(1, round(earlier.spacing / layer.spacing))
    pitch = layer.spacing / step.sd
    # Both sides, in whole groups of four.
    taps = np.empty(4 * math.ceil(step.reach / pitch / 2 + 0.25))
    for phase in range(phases):
        out = earlier.values[phase::phases]
        edge = earlier.boundary + (phase - _NODES_BELOW) * earlier.spacing
        position = _NODES_BELOW + (edge - layer.boundary) / layer.spacing
        first = math.floor(position) + 1 - len(taps) // 2
        total = 0.0
        for k in range(len(taps)):
            taps[k] = normal.density((first + k - position) * pitch)
            total += taps[k]
        sums = np.zeros((len(out) - 1) * skip + 1)
        source = np.empty(len(sums) + len(taps))
        for k in range(len(source)):
            source[k] = _weighted(layer, first + k)
        _correlate(source, taps, sums)
        scale = step.discount / total
        for k in range(len(out)):
            out[k] = step.duration * (edge + k * phases * earlier.spacing) + scale * sums[k * skip]


@inlined
def _sd_after(tree: GaussianTree, pulls: int) -> float:
    return math.sqrt(tree.weight / (tree.weight + pulls))


@inlined
def _drift(tree: GaussianTree, pulls: int, later: int) -> float:
    """Return the sd of the change in the posterior mean between two counts of pulls."""
    return _sd_after(tree, pulls) * math.sqrt((later - pulls) / (tree.weight + later))


@compiled
def _step_into(tree: GaussianTree, later: int, one_step_z: float) -> tuple[int, Step]:
    """Return the layer before the one at `later` pulls, and the step from it."""
    span = max(1, int(tree.stride * later))
    pulls = later - span
    (duration, discount) = over_span(tree.lookahead, float(span))
    sd = _drift(tree, pulls, later)
    # At a high discount, rare large steps carry the value.
    reach = _REACH + one_step_z * sd / _sd_after(tree, pulls)
    return pulls, Step(duration, discount, sd, reach)


@inlined
def _spacing(tree: GaussianTree, scale: float) -> float:
    return 2.0 ** math.floor(math.log2(scale / tree.resolution))


@inlined
def _node_count(
    tree: GaussianTree, pulls: int, boundary: float, spacing: float, least: float, one_step_z: float
) -> int:
    """Count the nodes up to where retiring is out of the question.

    They end sooner if a start whose edge is at most -least cannot reach that far.
    """
    never_retired = _SURELY_ABOVE * _sd_after(tree, pulls)
    out_of_reach = (_REACH + one_step_z) * _drift(tree, 0, pulls) - least
    top = min(never_retired, out_of_reach)
    return 2 * _NODES_BELOW + 2 + math.ceil(max(top - boundary, 0.0) / spacing)


@allocating
def gaussian_lookahead(tree: GaussianTree) -> float:
    """Return (index - mean) / sd, for a lookahead of at least 2."""
    odds, depth, optimistic, _ = tree.lookahead
    if odds == 0.0:
        return 0.0
    pulls = depth - 1
    # The answer lies between OGI(1)'s and that of an arm that cannot retire before the last pull.
    one_step_z = gaussian_one_step(odds)
    log_discounting = depth * math.log1p(1.0 / odds)
    if optimistic:
        least = gaussian_one_step(1.0 / math.expm1(min(log_discounting, _MOST_LOG_DISCOUNTING)))
    else:
        least = 0.0
    lowest_edge = -least - (_REACH + 2.0 * one_step_z) * _drift(tree, 0, pulls)
    if -lowest_edge - least < _INDEX_TOLERANCE * least:
        # The mean cannot move by more than rounding would blur, so there is no retiring early.
        return least

    sd = _sd_after(tree, pulls)
    earlier, step = _step_into(tree, pulls, one_step_z)
    if optimistic:
        boundary = max(-one_step_z * sd, lowest_edge)
    else:
        boundary = 0.0
    spacing = _spacing(tree, min(step.sd, sd))
    nodes = _node_count(tree, pulls, boundary, spacing, least, one_step_z)
    layer = Layer(np.empty(nodes), boundary, spacing)
    for node in range(len(layer.values)):
        edge = boundary + (node - _NODES_BELOW) * spacing
        later_edge = edge
        if optimistic:
            later_edge = sd * normal.excess(-edge / sd)
        layer.values[node] = edge + odds_after(tree.lookahead, pulls) * later_edge

    while earlier > 0:
        pulls = earlier
        earlier, step_before = _step_into(tree, pulls, one_step_z)
        boundary = _boundary(layer, step, lowest_edge, _LAYER_TOLERANCE)
        spacing = _spacing(tree, min(step.sd, step_before.sd))
        nodes = _node_count(tree, pulls, boundary, spacing, least, one_step_z)
        before = Layer(np.empty(nodes), boundary, spacing)
        _step_back(layer, step, before)
        layer = before
        step = step_before
    return -_boundary(layer, step, -math.inf, _INDEX_TOLERANCE)
