"""Solve Bernoulli indices in full, for users and for the nodes of tables."""

import math

from ogi.common.types import Floats
from ogi.core.compiler.jit import call, compiled
from ogi.core.families.bernoulli.lookahead import (
    BernoulliTree,
    advantage_and_duration,
    bernoulli_lookahead,
    solve_deep_tree,
)
from ogi.core.families.bernoulli.one_step import bernoulli_one_step
from ogi.core.families.bernoulli.strided_search import strided_z
from ogi.core.indices.exact import in_chunks
from ogi.core.indices.gittins import Bounds, bracket, deepening
from ogi.core.indices.lookahead import UNDISCOUNTED, Lookahead, node_lookahead
from ogi.core.indices.table import NODE_TOLERANCE, NodeSolver, TableSpec, at_least_tiny
from ogi.core.numerics import beta as beta_dist

MOST_UNSTRIDED_ODDS = 2048.0  # Up to here, visiting every state is the quicker way to a node.
_NODE_LOG_CUTOFF = 10.0


def _fill_one_step(out: Floats, alpha: Floats, beta: Floats, odds: Floats) -> None:
    for k in range(len(out)):
        out[k] = bernoulli_one_step(alpha[k], beta[k], odds[k])


class BernoulliSolver:
    """The `Solver` of Beta posteriors, whose coordinates are alpha and beta."""

    tolerances = (2e-7, 1e-10)

    def one_step(self, alpha: Floats, beta: Floats, odds: Floats) -> Floats:
        return in_chunks(_fill_one_step, alpha, beta, odds)

    def solve(self, alpha: float, beta: float, lookahead: Lookahead) -> float:
        if lookahead.discounted:
            return call(bernoulli_lookahead, alpha, beta, lookahead.odds, lookahead.depth)
        if lookahead.odds:
            return _deep(alpha, beta, lookahead, 1e-9)
        return alpha / (alpha + beta)

    def bounds(self, alpha: float, beta: float, odds: float, tolerance: float) -> Bounds:
        """Return bounds that are rigorous, up to rounding."""
        mean = alpha / (alpha + beta)
        if odds == 0.0:
            return Bounds(mean, mean, mean)

        def solve(lookahead: Lookahead) -> float:
            return _deep(alpha, beta, lookahead, tolerance / 4.0)

        def advantage(lookahead: Lookahead, level: float) -> float:
            tree = BernoulliTree(alpha, beta, lookahead)
            return call(advantage_and_duration, tree, level)[0]

        width = max(tolerance * beta_dist.sd(alpha, beta), 1e-13 * mean)
        return bracket(deepening(alpha + beta, odds, tolerance), solve, advantage, width)

    def unit_seconds(self, alpha: Floats, beta: Floats, bracketed: bool) -> float:
        return 2.5e-8


def _deep(alpha: float, beta: float, lookahead: Lookahead, tolerance: float) -> float:
    return converged(call(solve_deep_tree, BernoulliTree(alpha, beta, lookahead), tolerance))


def converged(index: float) -> float:
    """Return the index, or raise if its solver gave up."""
    if math.isnan(index):
        raise ArithmeticError("the index did not converge")
    return index


@compiled
def node_tree(
    alpha: float, beta: float, trials: float, odds: float, max_depth: float
) -> BernoulliTree:
    """Return the tree of a node.

    A skewed posterior's index lies many sds above its mean, so it needs more digits.
    """
    tolerance = NODE_TOLERANCE * min(1.0, alpha, beta)
    lookahead = node_lookahead((alpha + beta) / trials, odds, max_depth, tolerance)
    return BernoulliTree(alpha, beta, lookahead, _NODE_LOG_CUTOFF)


def _exact_node(alpha: float, beta: float, odds: float, max_depth: float) -> float:
    tolerance = 1e-3 * min(1.0, math.sqrt(odds / (alpha + beta)))
    tree = node_tree(alpha, beta, 1.0, odds, max_depth)
    index = solve_deep_tree(tree, tolerance)
    if math.isnan(index):
        # The events left out can blur a tiny bonus by more than that share of it.
        index = solve_deep_tree(tree, NODE_TOLERANCE)
    return at_least_tiny((index - alpha / (alpha + beta)) / beta_dist.sd(alpha, beta))


def _strided_node(alpha: float, beta: float, odds: float, max_depth: float) -> float:
    return at_least_tiny(strided_z(node_tree(alpha, beta, 1.0, odds, max_depth), 1.0))


def _solver_for(odds: float, max_depth: float) -> NodeSolver:
    if odds > MOST_UNSTRIDED_ODDS and max_depth in (math.inf, UNDISCOUNTED):
        return _strided_node
    return _exact_node


TABLE_SPEC = TableSpec(_solver_for, ((-11, 41), (-11, 41)))
