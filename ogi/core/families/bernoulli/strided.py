"""Backward induction takes strides if a pull is many trials, or if there are too many states.

The recursion is that of `lookahead`, with two shortcuts. After the first pulls, the arm may retire
only at the end of each *stride*, and strides grow in proportion to the pulls made. And where a step
spreads the successes widely, only every 2nd, 4th, ... count is visited: a sum over a smooth
distribution loses almost nothing by that.
"""

import math
from typing import NamedTuple

import numpy as np

from ogi.common.types import Floats
from ogi.core.compiler.jit import allocating, compiled, inlined, vectorised
from ogi.core.families.bernoulli.lookahead import BernoulliTree, band
from ogi.core.indices.lookahead import odds_after, over_span
from ogi.core.numerics import beta as beta_dist

# As a share of the posterior's weight. A pull that teaches more is taken in several steps.
_WIDEST_STEP = 0.5
_FIRST_RESOLUTION = 8.0  # The first layers' corners matter most, so they are visited more closely.


class StridedTree(NamedTuple):
    tree: BernoulliTree
    trials: float  # In one pull.
    resolution: float  # The fewest visited counts per sd of a step.
    run_up: int = 1
    growth: int = 0


class Layer(NamedTuple):
    """A layer has values at the counts first, first + spacing, and so on.

    Below them the arm retires.
    """

    advantages: Floats
    durations: Floats
    first: int
    spacing: int
    trials: float  # These have been made so far.
    full_duration: float  # Above its counts the arm never retires, which gives it this duration.


class Stops(NamedTuple):
    pulls: Floats
    spacings: Floats
    strides: Floats  # Each is the stride that starts at the layer, or 0.


class Sums(NamedTuple):
    """Sums over the further successes, with an entry for each count of a layer."""

    next_chance: Floats  # The chance of the next term, up to a factor that `total` removes.
    total: Floats
    advantage: Floats
    duration: Floats


class Arrivals(NamedTuple):
    """The later layer's values at the counts that can be reached."""

    advantages: Floats
    durations: Floats
    chance_ratios: Floats


@inlined
def _stride(strided: StridedTree, pulls: float) -> float:
    stride = 1.0 + strided.growth * math.floor(pulls / strided.run_up)
    left = strided.tree.lookahead.depth - 1.0 - pulls
    if left < 1.5 * stride:
        return left
    return stride


@compiled
def _lay_out(strided: StridedTree, level: float, stops: Stops) -> int:
    """Count the layers, and note as many of them as fit in `stops`."""
    pulls = 0.0
    end = 0.0
    spacing = 1.0
    count = 0
    weight = (strided.tree.alpha + strided.tree.beta) / strided.trials
    while True:
        stride = _stride(strided, pulls) if pulls == end else 0.0
        end += stride
        if count < len(stops.pulls):
            stops.pulls[count] = pulls
            stops.spacings[count] = spacing
            stops.strides[count] = stride
        count += 1
        if pulls == end:
            return count
        if strided.trials > 1.0:
            widest = _WIDEST_STEP * (weight + pulls)
        else:
            widest = math.inf
        if end - pulls < 1.5 * widest:
            later = end
        else:
            later = pulls + widest
        resolution = max(strided.resolution, _FIRST_RESOLUTION / math.sqrt(1.0 + pulls))
        step_variance = (later - pulls) * strided.trials * level * (1.0 - level)
        while (2.0 * spacing * resolution) ** 2 < step_variance:
            spacing *= 2.0
        pulls = later


@vectorised
def _fill_ratios(out: Floats, rising: float, falling: float, spacing: int, scale: float) -> None:
    """Fill in how Γ(rising + j) · Γ(falling - j) · scale^j grows.

    Each ratio is for j going from one multiple of `spacing` to the next.
    """
    middle = 0.5 * (spacing - 1.0)
    squarings = spacing
    for k in range(len(out)):
        j = np.int32(k) * float(spacing)
        out[k] = scale * (rising + middle + j) / (falling - 1.0 - middle - j)
    while squarings > 1:
        squarings >>= 1
        for k in range(len(out)):
            out[k] *= out[k]
    if spacing == 1:
        return
    # A product of evenly spaced factors is a little less than the same power of the middle one.
    for k in range(len(out)):
        j = np.int32(k) * float(spacing)
        up = rising + middle + j
        down = falling - 1.0 - middle - j
        curvature = 1.0 / (up * up) - 1.0 / (down * down)
        loss = spacing * (spacing * float(spacing) - 1.0) / 24.0 * curvature
        out[k] *= 1.0 - loss * (1.0 - 0.5 * loss)


@vectorised
def _add_term(sums: Sums, arrivals: Arrivals, term: int, term_ratio: float) -> None:
    """Add the term for one number of further successes, at every count."""
    advantages = arrivals.advantages[term:]
    durations = arrivals.durations[term:]
    ratios = arrivals.chance_ratios[term:]
    for k in range(len(sums.total)):
        chance = sums.next_chance[k]
        sums.total[k] += chance
        sums.advantage[k] += chance * advantages[k]
        sums.duration[k] += chance * durations[k]
        sums.next_chance[k] = chance * ratios[k] * term_ratio


@inlined
def _reach(strided: StridedTree, made: float, trials: float, successes: int, side: float) -> float:
    """Return the most, or the fewest, successes in these trials that are not too rare.

    This uses Bernstein's bound.
    """
    weight = strided.tree.alpha + strided.tree.beta + made
    log_cutoff = strided.tree.log_cutoff
    rate = min((strided.tree.alpha + successes) / weight, 1.0)
    inflation = 1.0 + trials / weight
    normal_reach = math.sqrt(2.0 * log_cutoff * trials * rate * (1.0 - rate) * inflation)
    far = normal_reach + log_cutoff / 3.0 * inflation
    return min(max(trials * rate + side * far, 0.0), trials)


@compiled
def _read_arrivals(
    tree: BernoulliTree, level: float, later: Layer, first: int, arrivals: Arrivals
) -> None:
    """Copy the later layer's values from the count `first` on, and go on past its end."""
    offset = (first - later.first) // later.spacing
    for k in range(max(-offset, 0), len(arrivals.advantages)):
        if offset + k < len(later.advantages):
            arrivals.advantages[k] = later.advantages[offset + k]
            arrivals.durations[k] = later.durations[offset + k]
        else:
            edge = _edge(tree, level, later.trials, first + k * later.spacing)
            arrivals.advantages[k] = max(edge, 0.0) * later.full_duration
            arrivals.durations[k] = later.full_duration * (edge > 0.0)


@allocating
def _expect(strided: StridedTree, level: float, layer: Layer, later: Layer) -> None:
    """Fill `layer` with the expectations of `later`.

    The later layer's counts may be further apart. Counts that stand equally far below one of those
    have the same *phase*, and are summed together.
    """
    tree = strided.tree
    spacing = later.spacing
    trials = later.trials - layer.trials
    size = len(layer.advantages)
    fewest = _reach(strided, layer.trials, trials, layer.first, -1.0)
    # The paths that earn most go at the level's rate, however unlikely that is.
    at_level = int(level * (tree.alpha + tree.beta + layer.trials) - tree.alpha)
    highest = max(layer.first + (size - 1) * layer.spacing, at_level)
    most = _reach(strided, layer.trials, trials, highest, 1.0)
    phases = spacing // layer.spacing
    inverse_odds = 1.0 / (level / (1.0 - level))
    for phase in range(min(phases, size)):
        start = layer.first + phase * layer.spacing
        arrival = math.ceil((start + math.floor(fewest)) / spacing) * spacing
        terms = int((min(most + 1.0, trials) - (arrival - start)) / spacing) + 1
        count = (size - phase + phases - 1) // phases

        by_count = np.zeros((4, count))
        by_arrival = np.zeros((3, count + terms))
        sums = Sums(by_count[0], by_count[1], by_count[2], by_count[3])
        arrivals = Arrivals(by_arrival[0], by_arrival[1], by_arrival[2])
        _read_arrivals(tree, level, later, arrival, arrivals)

        # The chance of j more successes is a function of the count arrived at, over one of j.
        alpha = tree.alpha + arrival
        beta = tree.beta + (later.trials - arrival)
        arrival_ratios = arrivals.chance_ratios[: count + terms - 2]
        _fill_ratios(arrival_ratios, alpha, beta, spacing, inverse_odds)
        by_term = np.ones(terms)
        gained = arrival - start
        _fill_ratios(by_term[:-1], gained + 1.0, trials - gained + 1.0, spacing, inverse_odds)

        for k in range(count):
            sums.next_chance[k] = 1.0
        for term in range(terms):
            _add_term(sums, arrivals, term, 1.0 / by_term[term])
        for k in range(count):
            layer.advantages[phase + k * phases] = sums.advantage[k] / sums.total[k]
            layer.durations[phase + k * phases] = sums.duration[k] / sums.total[k]


@inlined
def _edge(tree: BernoulliTree, level: float, trials: float, successes: int) -> float:
    return (tree.alpha + successes) / (tree.alpha + tree.beta + trials) - level


@compiled
def _fill_last(tree: BernoulliTree, level: float, layer: Layer) -> None:
    odds = layer.full_duration - 1.0
    for k in range(len(layer.advantages)):
        successes = layer.first + k * layer.spacing
        edge = _edge(tree, level, layer.trials, successes)
        gain = edge
        chance = 1.0
        if tree.lookahead.optimistic:
            alpha = tree.alpha + successes
            beta = tree.beta + (layer.trials - successes)
            peak = beta_dist.peak(alpha, beta)
            chance, logit_density = beta_dist.tail_and_density(alpha, beta, peak, level)
            gain = beta_dist.excess(alpha, beta, level, chance, logit_density)
        layer.advantages[k] = edge + odds * gain
        layer.durations[k] = 1.0 + odds * chance


@compiled
def _retire(layer: Layer) -> int:
    """Zero the counts whose advantage is negative, and return the lowest that still matters."""
    advantages = layer.advantages
    durations = layer.durations
    kept = 0
    while kept < len(advantages) and advantages[kept] <= 0.0:
        kept += 1
    below = advantages[max(kept - 1, 0)]
    for k in range(kept):
        advantages[k] = 0.0
        durations[k] = 0.0
    if layer.spacing > 1 and 0 < kept < len(advantages):
        # The corner falls between two visited counts. This is Euler and Maclaurin's correction.
        rise = advantages[kept] - below
        share = advantages[kept] / rise
        correction = 0.5 * rise * (share * (share - 1.0) + 1.0 / 6.0)
        advantages[kept - 1] = correction * share
        advantages[kept] += correction * (1.0 - share)
        durations[kept - 1] = durations[kept] * max(share - 0.5, 0.0)
        durations[kept] *= min(share + 0.5, 1.0)
    return layer.first + (kept - 1) * layer.spacing


@allocating
def advantage_and_duration(strided: StridedTree, level: float) -> tuple[float, float]:
    """Return the first state's advantage and duration.

    The depth must be at least 2, and the level in [mean, 1).
    """
    tree = strided.tree
    nothing = np.empty(0)
    layers = _lay_out(strided, level, Stops(nothing, nothing, nothing))
    stops = Stops(np.empty(layers), np.empty(layers), np.empty(layers))
    last = _lay_out(strided, level, stops) - 1
    later = Layer(nothing, nothing, 0, 1, 0.0, 0.0)
    lowest = 0
    for number in range(last, -1, -1):
        spacing = int(stops.spacings[number])
        stride = stops.strides[number]
        trials = stops.pulls[number] * strided.trials
        low = high = 0
        if number:
            low, high = band(tree, level, trials)
        if number < last:  # A count that cannot reach one that matters is worth nothing.
            reach = _reach(strided, trials, later.trials - trials, max(lowest, high), 1.0)
            low = max(low, lowest - int(reach) - 1)
        first = min(low, high) // spacing * spacing
        size = (high - first) // spacing + 1
        full_duration = 1.0 + odds_after(tree.lookahead, math.ceil(stops.pulls[number]))
        layer = Layer(np.empty(size), np.empty(size), first, spacing, trials, full_duration)

        if number == last:
            _fill_last(tree, level, layer)
        else:
            _expect(strided, level, layer, later)
        if stride:
            duration, discount = over_span(tree.lookahead, stride)
            for k in range(size):
                edge = _edge(tree, level, trials, first + k * spacing)
                layer.advantages[k] = duration * edge + discount * layer.advantages[k]
                layer.durations[k] = duration + discount * layer.durations[k]
        lowest = first
        if number and (stride or number == last):
            lowest = _retire(layer)
        later = layer
    return later.advantages[0], later.durations[0]
