"""Search for the index, which is the level at which a strided advantage is zero."""

import math

import numpy as np

from ogi.core.compiler.jit import compiled
from ogi.core.families.bernoulli.lookahead import BernoulliTree
from ogi.core.families.bernoulli.one_step import rough_bernoulli_one_step
from ogi.core.families.bernoulli.strided import StridedTree, advantage_and_duration
from ogi.core.numerics import beta as beta_dist

_BELOW_ONE = 1.0 - 2.0**-52
_MOST_BEND = 0.48  # Above 0.5 the parabola has no root.
# For tables: strides are 1 for this many pulls, and grow by this much with each as many more.
_RUN_UP = 64
_GROWTH = 2


@compiled
def solve_strided(strided: StridedTree, start: float, tolerance: float) -> float:
    """Return the index, from `start`, until a step is below `tolerance` posterior sds.

    If no step is that small, the result is NaN.

    With much weight the advantage is nearly a parabola that touches zero, where Newton's steps only
    halve. So they are lengthened by the bend seen since the last level, until one overshoots. A
    step out of the bracket halves it.
    """
    lower = strided.tree.alpha / (strided.tree.alpha + strided.tree.beta)
    sd = beta_dist.sd(strided.tree.alpha, strided.tree.beta)
    level = min(start, _BELOW_ONE)
    upper = 1.0
    last_level = 0.0
    last_duration = 0.0
    if math.isnan(start):
        return math.nan
    for _ in range(200):
        advantage, duration = advantage_and_duration(strided, level)
        step = advantage / duration
        if step > 0.0:
            lower = level
        else:
            upper = level
        bend = 0.0
        if last_duration and upper == 1.0:
            bend = step * (last_duration - duration) / (duration * (level - last_level))
        last_level = level
        last_duration = duration
        bend = min(max(bend, 0.0), _MOST_BEND)
        level += 2.0 * step / (1.0 + math.sqrt(1.0 - 2.0 * bend))
        enough = max(tolerance * min(sd, 1.0 - last_level), 1e-15 * last_level)
        is_outside_bracket = level < lower + enough or level >= upper
        if abs(level - last_level) > enough and is_outside_bracket:
            level = 0.5 * (lower + upper)
        if level >= _BELOW_ONE or abs(level - last_level) <= enough:
            return level
    return math.nan


@compiled
def rough_start(tree: BernoulliTree, trials: float) -> float:
    """Return OGI(1), as if θ were revealed once the posterior's weight had doubled."""
    wait = min((tree.alpha + tree.beta) / trials, tree.lookahead.depth)
    return rough_bernoulli_one_step(tree.alpha, tree.beta, tree.lookahead.odds / (1.0 + wait))


@compiled
def strided_z(tree: BernoulliTree, trials: float) -> float:
    """Return (index - mean) / sd, for a table.

    The error grows with the strides, so two are extrapolated to a stride of 1.
    """
    mean = tree.alpha / (tree.alpha + tree.beta)
    level = rough_start(tree, trials)
    coarse = 0.0
    for run_up, growth, tolerance in (
        (8, 2, 0.01),
        (_RUN_UP, 2 * _GROWTH, 1e-3),
        (_RUN_UP, _GROWTH, 1e-3),
    ):
        coarse = level
        level = solve_strided(StridedTree(tree, trials, 1.1, run_up, growth), level, tolerance)
    extrapolated = np.minimum(2.0 * level - coarse, 1.0)
    return (extrapolated - mean) / beta_dist.sd(tree.alpha, tree.beta)
