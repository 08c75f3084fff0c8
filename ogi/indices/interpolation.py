"""Deep indices for policies: tables of log((index - mean) / sd), filled on demand and read by cubic interpolation.

Nodes stand at fractional powers of 2, in alpha and beta or in a Gaussian posterior's weight. A node's value
depends on nothing else, so threads may share a table and fill it in any order.
"""

import math
from typing import NamedTuple

from ogi.indices.bernoulli_lookahead import BernoulliTree, solve_deep_tree
from ogi.indices.gaussian_lookahead import GaussianTree, gaussian_lookahead
from ogi.indices.gittins import likely_depth
from ogi.numerics import beta as beta_law
from ogi.numerics.compilation import Floats, Record, compiled, compiled_methods, inlined

NODES_PER_OCTAVE, LEVELS_PER_OCTAVE = 6, 2
WIDEST_SKIP = 3
TOLERANCE = 0.005  # In posterior sds: what the tests hold the interpolated index to.
ENDLESS = 2**62  # The lookahead that stands for infinity.
_NODE_TOLERANCE, _SMOOTH_WEIGHT = 3e-4, 200.0


@compiled_methods
class BernoulliNodes(NamedTuple):
    lookahead: int

    def coordinates(self, belief: Record) -> tuple[float, float]:
        return belief.alpha, belief.beta

    def score_at(self, alpha: float, beta: float, odds: float) -> float:
        weight = alpha + beta
        depth = likely_depth(weight, odds, _NODE_TOLERANCE * min(1.0, alpha, beta))
        tree = BernoulliTree(alpha, beta, odds, min(depth, self.lookahead), self.lookahead < depth, 10.0)
        index = solve_deep_tree(tree, 1e-3 * min(1.0, math.sqrt(odds / weight)))
        return (index - alpha / weight) / beta_law.sd(alpha, beta)


@compiled_methods
class GaussianNodes(NamedTuple):
    lookahead: int

    def coordinates(self, belief: Record) -> tuple[float, float]:
        return belief.weight, 1.0

    def score_at(self, weight: float, unused: float, odds: float) -> float:
        depth = likely_depth(weight, odds, _NODE_TOLERANCE / 10.0)
        return gaussian_lookahead(
            GaussianTree(weight, odds, min(depth, self.lookahead), self.lookahead < depth, 1.7, 1 / 128)
        )


class ScoreTable(NamedTuple):
    solver: BernoulliNodes | GaussianNodes
    odds: Floats  # Of each level.
    corner: tuple[int, int]  # The first node's place on the two axes.
    log_scores: Floats  # By level and the two axes. NaN until needed.


@inlined
def cubic_weights(place: float) -> tuple[int, tuple[float, float, float, float]]:
    """The first of the four nodes around `place`, and their Lagrange weights."""
    below = math.floor(place)
    u = place - below
    inner, outer = (u + 1.0) * (u - 2.0) / 2.0, u * (u - 1.0) / 6.0
    return below - 1, (outer * (2.0 - u), inner * (u - 1.0), -inner * u, outer * (u + 1.0))


@compiled
def _solve_node(table: ScoreTable, level: int, row: int, column: int) -> float:
    score = table.solver.score_at(
        2.0 ** (row / NODES_PER_OCTAVE), 2.0 ** (column / NODES_PER_OCTAVE), table.odds[level]
    )
    return math.log(max(score, 1e-12))


@compiled
def log_score(table: ScoreTable, level: int, belief: Record) -> float:
    first, second = table.solver.coordinates(belief)
    # With few pulls a Bernoulli index has kinks, where a next state starts to be worth keeping. Later it is smooth.
    skip = 1 if belief.weight < _SMOOTH_WEIGHT else WIDEST_SKIP
    top, row_weights = cubic_weights(NODES_PER_OCTAVE / skip * math.log2(first))
    left, column_weights = cubic_weights(NODES_PER_OCTAVE / skip * math.log2(second))
    total = 0.0
    for i in range(4):
        for j in range(4):
            weight, row, column = row_weights[i] * column_weights[j], skip * (top + i), skip * (left + j)
            if weight != 0.0:
                node = level, row - table.corner[0], column - table.corner[1]
                if math.isnan(table.log_scores[node]):
                    table.log_scores[node] = _solve_node(table, level, row, column)
                total += weight * table.log_scores[node]
    return total
