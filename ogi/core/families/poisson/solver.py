"""Solve Poisson indices in full, for users and for the nodes of tables."""

import math

import numpy as np

from ogi.common.types import Floats
from ogi.core.compiler.jit import call
from ogi.core.families.bernoulli.lookahead import BernoulliTree
from ogi.core.families.bernoulli.solver import converged, node_tree
from ogi.core.families.bernoulli.strided import StridedTree, advantage_and_duration
from ogi.core.families.bernoulli.strided_search import rough_start, solve_strided, strided_z
from ogi.core.families.poisson import TRIALS
from ogi.core.families.poisson.formulas import one_step_at_unit_rate
from ogi.core.indices.exact import in_chunks
from ogi.core.indices.gittins import Bounds, bracket, deepening
from ogi.core.indices.lookahead import Lookahead
from ogi.core.indices.table import TableSpec, at_least_tiny

# Every count is visited while a pull's sd is below twice the resolution, which is at means up to
# 9,000.
_RESOLUTION = 48.0
_LOG_CUTOFF = 32.0


def _strided_tree(shape: float, rate: float, lookahead: Lookahead) -> StridedTree:
    tree = BernoulliTree(shape, rate * TRIALS, lookahead, _LOG_CUTOFF)
    return StridedTree(tree, TRIALS, _RESOLUTION)


def _solve_exactly(strided: StridedTree, tolerance: float) -> float:
    """Long strides, which cost little, bring Newton's method close first."""
    level = rough_start(strided.tree, strided.trials)
    for stage in (StridedTree(strided.tree, strided.trials, 2.0, 16, 1), strided):
        level = solve_strided(stage, level, 1e-3 if stage.growth else tolerance)
    return level


def _fill_one_step(out: Floats, shape: Floats, odds: Floats) -> None:
    for k in range(len(out)):
        out[k] = one_step_at_unit_rate(shape[k], odds[k])


class PoissonSolver:
    """The `Solver` of Gamma posteriors, whose coordinates are the shape and the rate."""

    tolerances = (2e-7, 1e-7)

    def one_step(self, shape: Floats, rate: Floats, odds: Floats) -> Floats:
        return in_chunks(_fill_one_step, shape, odds) / rate

    def solve(self, shape: float, rate: float, lookahead: Lookahead) -> float:
        if lookahead.odds == 0.0:
            return shape / rate
        tree = _strided_tree(shape, rate, lookahead)
        return converged(call(_solve_exactly, tree, 3e-8)) * TRIALS

    def bounds(self, shape: float, rate: float, odds: float, tolerance: float) -> Bounds:
        if odds == 0.0:
            return Bounds(*[shape / rate] * 3)

        def solve(lookahead: Lookahead) -> float:
            return self.solve(shape, rate, lookahead) / TRIALS

        def advantage(lookahead: Lookahead, level: float) -> float:
            return call(advantage_and_duration, _strided_tree(shape, rate, lookahead), level)[0]

        width = max(tolerance * math.sqrt(shape), 1e-13 * shape) / rate / TRIALS
        per_trial = bracket(deepening(rate, odds, tolerance), solve, advantage, width)
        return Bounds(*(bound * TRIALS for bound in per_trial))

    def unit_seconds(self, shape: Floats, rate: Floats, bracketed: bool) -> float:
        """A layer and a step each span more counts as the mean grows, until counts are skipped."""
        spans = np.clip((shape + 4.0) / (rate + 1.0), 2.0, 3.0 * _RESOLUTION**2)
        return 1e-6 * float(spans.max())


def _node(shape: float, rate: float, odds: float, max_depth: float) -> float:
    tree = node_tree(shape, rate * TRIALS, TRIALS, odds, max_depth)
    return at_least_tiny(strided_z(tree, TRIALS))


# Beyond these shapes and rates z no longer changes. At means near 1, 2 and 3 it has sharper kinks
# than Bernoulli's.
TABLE_SPEC = TableSpec(lambda odds, max_depth: _node, ((-11, 28), (-20, 41)), density=12)
