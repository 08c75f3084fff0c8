"""A Bernoulli arm's deep indices come from backward induction over its successes.

`indices.lookahead` has the recursion.
"""

import math
from typing import NamedTuple

import numpy as np

from ogi.common.types import Floats
from ogi.core.compiler.jit import allocating, compiled, inlined, vectorised_apart
from ogi.core.families.bernoulli.one_step import rough_bernoulli_one_step
from ogi.core.indices.lookahead import Lookahead, discount_of, odds_after
from ogi.core.numerics import beta as beta_dist

EXACT_LOG_CUTOFF = 50.0


class BernoulliTree(NamedTuple):
    """A Beta posterior, with how far to look ahead from it."""

    alpha: float
    beta: float
    lookahead: Lookahead
    # Events with a chance below exp(-log_cutoff) are left out.
    log_cutoff: float = EXACT_LOG_CUTOFF


@inlined
def _margin(rate: float, trials: float, log_cutoff: float) -> float:
    """Return how far a Beta or binomial proportion may stray from `rate`.

    By Chernoff's bound, it strays further with a chance of at most exp(-log_cutoff).
    """
    linear = log_cutoff / trials
    return linear + math.sqrt(linear * (linear + 2.0 * rate * (1.0 - rate)))


@compiled
def band(tree: BernoulliTree, level: float, pulls: float) -> tuple[int, int]:
    """Return the successes after `pulls` that need working out.

    Others are out of reach, or surely above or below `level`.
    """
    prior_weight = tree.alpha + tree.beta
    log_cutoff = tree.log_cutoff + math.log1p(tree.lookahead.odds)
    weight = prior_weight + pulls
    mean = tree.alpha / prior_weight
    fewest = (level - _margin(level, weight, log_cutoff)) * weight - tree.alpha
    most = (level + _margin(level, weight, tree.log_cutoff)) * weight - tree.alpha
    worst = max(0.0, mean - _margin(mean, prior_weight, tree.log_cutoff))
    best = min(1.0, level + _margin(level, prior_weight, tree.log_cutoff))
    fewest = max(fewest, (worst - _margin(worst, pulls, tree.log_cutoff)) * pulls, 0.0)
    most = min(most, (best + _margin(best, pulls, tree.log_cutoff)) * pulls, pulls)
    return int(min(fewest, most)), math.ceil(most)


@inlined
def _states(tree: BernoulliTree, level: float, pulls: int) -> tuple[int, int]:
    if pulls < tree.log_cutoff:
        return (0, pulls)
    return band(tree, level, float(pulls))


@compiled
def _never_retire(
    tree: BernoulliTree, level: float, pulls: int, low: int, high: int, layer: Floats
) -> None:
    duration = 1.0 + odds_after(tree.lookahead, pulls)
    for successes in range(low, high + 1):
        edge = (tree.alpha + successes) / (tree.alpha + tree.beta + pulls) - level
        layer[0, successes] = max(edge, 0.0) * duration
        layer[1, successes] = duration if edge > 0.0 else 0.0


@compiled
def _reveal(
    tree: BernoulliTree, level: float, pulls: int, low: int, high: int, layer: Floats
) -> None:
    """Fill in the optimistic last layer.

    Trading a failure for a success changes the tail by a known term.
    """
    upper_tail = logit_density = 0.0
    for successes in range(low, high + 1):
        alpha = tree.alpha + successes
        beta = tree.beta + (pulls - successes)
        if logit_density < 1e-200:
            peak = beta_dist.peak(alpha, beta)
            upper_tail, logit_density = beta_dist.tail_and_density(alpha, beta, peak, level)
        gain = tree.lookahead.odds * beta_dist.excess(alpha, beta, level, upper_tail, logit_density)
        advantage = alpha / (alpha + beta) - level + gain
        layer[0, successes] = max(advantage, 0.0)
        if advantage > 0.0:
            layer[1, successes] = 1.0 + tree.lookahead.odds * upper_tail
        else:
            layer[1, successes] = 0.0
        term = logit_density / (alpha * (1.0 - level))
        upper_tail += term
        logit_density = term * level * (beta - 1.0)


@vectorised_apart
def _step_back(
    advantage: Floats, duration: Floats, alpha: float, weight: float, discount: float, level: float
) -> None:
    """Move one layer nearer the start, in place. The first entry is the state with this `alpha`."""
    inverse = 1.0 / weight
    for k in range(len(advantage) - 1):
        mean = (alpha + np.int32(k)) * inverse  # AVX2 converts only 32-bit integers in vectors.
        gain = mean - level + discount * (advantage[k] + mean * (advantage[k + 1] - advantage[k]))
        length = 1.0 + discount * (duration[k] + mean * (duration[k + 1] - duration[k]))
        advantage[k] = max(gain, 0.0)
        duration[k] = length if gain > 0.0 else 0.0


@allocating
def advantage_and_duration(tree: BernoulliTree, level: float) -> tuple[float, float]:
    """Return the advantage and the duration of the first state.

    The lookahead must be at least 2, and the level in [mean, 1).
    """
    discount = discount_of(tree.lookahead)
    weight = tree.alpha + tree.beta
    layer = np.zeros((2, tree.lookahead.depth))
    low, high = _states(tree, level, tree.lookahead.depth - 1)
    if tree.lookahead.optimistic:
        _reveal(tree, level, tree.lookahead.depth - 1, low, high, layer)
    else:
        _never_retire(tree, level, tree.lookahead.depth - 1, low, high, layer)
    for pulls in range(tree.lookahead.depth - 2, 0, -1):
        while low < high and layer[0, low] == 0.0:
            low += 1
        known = high
        fewest, high = _states(tree, level, pulls)
        low = min(max(low - 1, fewest), high)  # A state retires if both of its successors do.
        _never_retire(tree, level, pulls + 1, known + 1, high + 1, layer)
        _step_back(
            layer[0, low : high + 2],
            layer[1, low : high + 2],
            tree.alpha + low,
            weight + pulls,
            discount,
            level,
        )
    mean = tree.alpha / weight
    advantage = mean - level + discount * (mean * layer[0, 1] + tree.beta / weight * layer[0, 0])
    return advantage, 1.0 + discount * (mean * layer[1, 1] + tree.beta / weight * layer[1, 0])


@compiled
def _solve_tree(tree: BernoulliTree, start: float, tolerance: float) -> float:
    """Return the index by Newton's method, once a step is below `tolerance` posterior sds.

    NaN if none is.
    """
    mean = tree.alpha / (tree.alpha + tree.beta)
    sd = beta_dist.sd(tree.alpha, tree.beta)
    level = min(start, 1.0 - 2.0**-52)
    for _ in range(200):
        advantage, duration = advantage_and_duration(tree, level)
        step = advantage / duration
        level = max(level + step, mean)
        if level >= 1.0 or abs(step) < max(tolerance * min(sd, 1.0 - level), 1e-15 * level):
            return min(level, 1.0)
    return math.nan


@compiled
def solve_deep_tree(tree: BernoulliTree, tolerance: float) -> float:
    """Return the index of a deep tree.

    Shallower trees, which cost little, bring Newton's method close to it first.
    """
    level = tree.alpha / (tree.alpha + tree.beta)
    for share in (32, 6, 1):
        depth = max(2, tree.lookahead.depth // share)
        lookahead = Lookahead(
            tree.lookahead.odds, depth, tree.lookahead.optimistic, tree.lookahead.discounted
        )
        shallower = BernoulliTree(tree.alpha, tree.beta, lookahead, tree.log_cutoff)
        level = _solve_tree(shallower, level, tolerance * share)
    return level


@compiled
def bernoulli_lookahead(alpha: float, beta: float, odds: float, max_depth: int) -> float:
    """Return OGI(K) for K >= 2."""
    if odds == 0.0:
        return alpha / (alpha + beta)
    tree = BernoulliTree(alpha, beta, Lookahead(odds, max_depth, True, True), EXACT_LOG_CUTOFF)
    index = _solve_tree(tree, rough_bernoulli_one_step(alpha, beta, odds / max_depth), 1e-9)
    if math.isnan(index):
        raise ArithmeticError("the Bernoulli index did not converge")
    return index
