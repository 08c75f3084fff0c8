"""The Gittins index, bracketed. By Lemma 3.2 it lies between the pessimistic and the optimistic index of any depth."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from ogi.errors import OgiError
from ogi.indices import bernoulli_lookahead as bernoulli
from ogi.indices import gaussian_lookahead as gaussian
from ogi.numerics import beta as beta_law
from ogi.numerics.compilation import compiled, kernel

BERNOULLI_TOLERANCE, GAUSSIAN_TOLERANCE = 2e-7, 5e-6


class Bounds(NamedTuple):
    """An estimate of the Gittins index, which lies in [lower, upper]. They are numbers, or arrays of them."""

    estimate: Any
    lower: Any
    upper: Any


@compiled
def likely_depth(weight: float, odds: float, tolerance: float) -> int:
    """A first guess at the depth whose gap is `tolerance` sds: where discounting and learning leave that little."""
    depth = 4.0
    while (odds / (1.0 + odds)) ** depth * (weight + 1.0) / (weight + 1.0 + depth) > 12.0 * tolerance:
        depth *= 1.1
    return int(depth)


def _depths(weight: float, odds: float, tolerance: float) -> Iterator[int]:
    depth = likely_depth(weight, odds, tolerance)
    for _ in range(6):
        yield depth
        depth += depth // 2
    raise OgiError(f"the Gittins index cannot be bracketed to {tolerance:g} sd here; ask for a looser tolerance")


@cache
def _bernoulli_kernels() -> tuple[Any, Any]:
    tree = bernoulli.BernoulliTree(1.0, 1.0, 1.0, 2, False)
    return kernel(bernoulli.solve_deep_tree, tree, 0.5), kernel(bernoulli.advantage_and_duration, tree, 0.5)


def bernoulli_gittins(alpha: float, beta: float, odds: float, tolerance: float) -> Bounds:
    """The bounds are rigorous, up to rounding. The lower one converges far sooner, so it is also the estimate."""
    mean = alpha / (alpha + beta)
    if odds == 0.0:
        return Bounds(mean, mean, mean)
    tree = bernoulli.BernoulliTree(alpha, beta, odds, 2, False)
    solve, advantage = _bernoulli_kernels()
    width = max(tolerance * beta_law.sd(alpha, beta), 1e-13 * mean)
    for depth in _depths(alpha + beta, odds, tolerance):
        lower = solve(tree._replace(lookahead=depth), tolerance / 4.0)
        upper = min(lower + width, 1.0)
        if upper == 1.0 or advantage(tree._replace(lookahead=depth, optimistic=True), upper)[0] <= 0.0:
            break
    return Bounds(lower, lower, upper)


def gaussian_gittins(weight: float, odds: float, tolerance: float) -> Bounds:
    """In sds above the mean. The bounds are widened by an estimate of the quadrature error: two grids' difference."""
    solve = kernel(gaussian.gaussian_lookahead, gaussian.GaussianTree(1.0, 1.0, 2, False))
    for attempt, depth in enumerate(_depths(weight, odds, tolerance)):
        finer = 1.3**attempt
        tree = gaussian.GaussianTree(weight, odds, depth, False, gaussian.FINE * finer)
        lower, upper = solve(tree), solve(tree._replace(optimistic=True))
        error = abs(lower - solve(tree._replace(resolution=gaussian.COARSE * finer))) + 1e-8 * lower
        if upper - lower + 2 * error <= tolerance:
            break
    return Bounds(lower, max(lower - error, 0.0), max(upper, lower) + error)
