"""Solve Gaussian indices in full, for users and for the nodes of tables.

Each is in posterior sds above the mean.
"""

from ogi.common.types import Floats
from ogi.core.compiler.jit import call
from ogi.core.families.gaussian.lookahead import COARSE, FINE, GaussianTree, gaussian_lookahead
from ogi.core.families.gaussian.one_step import gaussian_one_step
from ogi.core.indices.exact import in_chunks
from ogi.core.indices.gittins import Bounds, deepening
from ogi.core.indices.lookahead import Lookahead, node_lookahead
from ogi.core.indices.table import NODE_TOLERANCE, TableSpec, at_least_tiny

_NODE_RESOLUTION = 1.7
_NODE_STRIDE = 1 / 128


def _fill_one_step(out: Floats, odds: Floats) -> None:
    for k in range(len(out)):
        out[k] = gaussian_one_step(odds[k])


class GaussianSolver:
    """The `Solver` of normal posteriors, whose only coordinate is the weight."""

    tolerances = (5e-6, 5e-7)

    def one_step(self, weight: Floats, unused: Floats, odds: Floats) -> Floats:
        return in_chunks(_fill_one_step, odds)

    def solve(self, weight: float, unused: float, lookahead: Lookahead) -> float:
        return call(gaussian_lookahead, GaussianTree(weight, lookahead))

    def bounds(self, weight: float, unused: float, odds: float, tolerance: float) -> Bounds:
        """Return bounds that are widened by the difference of two grids, for quadrature error."""
        for attempt, lookahead in enumerate(deepening(weight, odds, tolerance)):
            finer = 1.3**attempt
            lower = call(gaussian_lookahead, GaussianTree(weight, lookahead, FINE * finer))
            optimistic = lookahead._replace(optimistic=True)
            upper = call(gaussian_lookahead, GaussianTree(weight, optimistic, FINE * finer))
            coarse = call(gaussian_lookahead, GaussianTree(weight, lookahead, COARSE * finer))
            error = abs(lower - coarse) + 1e-8 * lower
            if upper - lower + 2 * error <= tolerance:
                break
        return Bounds(lower, max(lower - error, 0.0), max(upper, lower) + error)

    def unit_seconds(self, weight: Floats, unused: Floats, bracketed: bool) -> float:
        return 4e-7 if bracketed else 1.6e-7


def _node(weight: float, unused: float, odds: float, max_depth: float) -> float:
    lookahead = node_lookahead(weight, odds, max_depth, NODE_TOLERANCE / 10.0)
    tree = GaussianTree(weight, lookahead, _NODE_RESOLUTION, _NODE_STRIDE)
    return at_least_tiny(gaussian_lookahead(tree))


TABLE_SPEC = TableSpec(lambda odds, max_depth: _node, ((-400, 400), (0, 0)))
