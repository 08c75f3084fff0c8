"""The indices as users call them: checked, and broadcast over arrays."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ogi import limits
from ogi.errors import OgiError
from ogi.indices import cost, gittins
from ogi.indices.bernoulli_lookahead import bernoulli_lookahead
from ogi.indices.gaussian_lookahead import GaussianTree, gaussian_lookahead
from ogi.indices.gittins import Bounds
from ogi.indices.one_step import bernoulli_one_step, gaussian_one_step
from ogi.numerics.compilation import Floats, call, kernel

_CHUNK = 100_000  # Ctrl-C waits for a compiled call.


def bernoulli_index(alpha: ArrayLike, beta: ArrayLike, discount: ArrayLike, lookahead: float = 1) -> Any:
    """OGI(lookahead) of a Beta(alpha, beta) posterior; `math.inf` gives the Gittins index. Arrays broadcast."""
    depth = parse_lookahead(lookahead)
    if depth == math.inf:
        return bernoulli_bounds(alpha, beta, discount).estimate
    states = _bernoulli_states(alpha, beta, discount)
    if depth == 1:
        return _in_chunks(_fill_bernoulli_one_step, *states)[()]
    cost.check("bernoulli", states[0] + states[1], states[2], depth, 0.0)
    solve = kernel(bernoulli_lookahead, 1.0, 1.0, 1.0, 2)
    return _each_distinct(lambda alpha, beta, odds: (solve(alpha, beta, odds, int(depth)),), 1, *states)[0][()]


def gaussian_index(
    mean: ArrayLike, sd: ArrayLike, discount: ArrayLike, lookahead: float = 1, noise_sd: ArrayLike = 1
) -> Any:
    """OGI(lookahead) of a N(mean, sd²) posterior; `math.inf` gives the Gittins index. Arrays broadcast."""
    depth = parse_lookahead(lookahead)
    if depth == math.inf:
        return gaussian_bounds(mean, sd, discount, noise_sd).estimate
    means, sds, weights, odds = _gaussian_states(mean, sd, discount, noise_sd)
    if depth == 1:
        return means + sds * _in_chunks(_fill_gaussian_one_step, odds)
    cost.check("gaussian", weights, odds, depth, 0.0)
    solve = kernel(gaussian_lookahead, GaussianTree(1.0, 1.0, 2, True))
    scores = _each_distinct(
        lambda weight, odds: (solve(GaussianTree(weight, odds, int(depth), True)),), 1, weights, odds
    )
    return means + sds * scores[0]


def bernoulli_bounds(alpha: ArrayLike, beta: ArrayLike, discount: ArrayLike, tolerance: float | None = None) -> Bounds:
    """The Gittins index with rigorous bounds at most `tolerance` posterior sds apart (by default 2e-7)."""
    width = _tolerance(tolerance, gittins.BERNOULLI_TOLERANCE, 1e-10)
    states = _bernoulli_states(alpha, beta, discount)
    cost.check("bernoulli", states[0] + states[1], states[2], math.inf, width)
    columns = _each_distinct(lambda a, b, odds: gittins.bernoulli_gittins(a, b, odds, width), 3, *states)
    return Bounds(*(column[()] for column in columns))


def gaussian_bounds(
    mean: ArrayLike, sd: ArrayLike, discount: ArrayLike, noise_sd: ArrayLike = 1, tolerance: float | None = None
) -> Bounds:
    """The Gittins index with bounds at most `tolerance` sds apart (by default 5e-6), quadrature error included."""
    width = _tolerance(tolerance, gittins.GAUSSIAN_TOLERANCE, 5e-7)
    means, sds, weights, odds = _gaussian_states(mean, sd, discount, noise_sd)
    cost.check("gaussian", weights, odds, math.inf, width)
    columns = _each_distinct(lambda weight, odds: gittins.gaussian_gittins(weight, odds, width), 3, weights, odds)
    return Bounds(*(means + sds * column for column in columns))


def parse_lookahead(value: Any) -> float:
    try:
        lookahead = math.inf if value in ("∞", ".inf") else float(value)
    except (TypeError, ValueError):
        lookahead = math.nan
    if lookahead != math.inf and not (1 <= lookahead <= limits.LOOKAHEAD and lookahead.is_integer()):
        raise OgiError(f"lookahead must be a whole number from 1 to {limits.LOOKAHEAD:,}, or inf, not {value}")
    return lookahead


def checked(name: str, values: ArrayLike, low: float, high: float, wanted: str | None = None) -> Floats:
    try:
        array = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError):
        raise OgiError(f"{name} must be a number or an array of numbers, not {values!r}") from None
    if (outside := array[~((array >= low) & (array <= high))]).size:
        raise OgiError(f"{name} must be {wanted or f'from {low:g} to {high:g}'}, not {outside[0]:.15g}")
    return array


def _tolerance(tolerance: float | None, default: float, least: float) -> float:
    return default if tolerance is None else float(checked("tolerance", tolerance, least, 1.0))


def _odds(discount: ArrayLike) -> Floats:
    discounts = checked("discount", discount, 0.0, 1.0 - 1e-14, "at least 0 and below 1")
    return discounts / (1.0 - discounts)


def _bernoulli_states(alpha: ArrayLike, beta: ArrayLike, discount: ArrayLike) -> tuple[Floats, ...]:
    shapes = limits.SMALLEST_SHAPE, limits.LARGEST_SHAPE
    return tuple(np.broadcast_arrays(checked("alpha", alpha, *shapes), checked("beta", beta, *shapes), _odds(discount)))


def _gaussian_states(mean: ArrayLike, sd: ArrayLike, discount: ArrayLike, noise_sd: ArrayLike) -> tuple[Floats, ...]:
    most = limits.LARGEST_REWARD
    sds, noise = checked("sd", sd, limits.SMALLEST_SD, most), checked("noise sd", noise_sd, limits.SMALLEST_SD, most)
    weights, odds = np.broadcast_arrays((noise / sds) ** 2, _odds(discount))
    return checked("mean", mean, -most, most), sds, weights, odds


def _fill_bernoulli_one_step(out: Floats, alpha: Floats, beta: Floats, odds: Floats) -> None:
    for k in range(len(out)):
        out[k] = bernoulli_one_step(alpha[k], beta[k], odds[k])


def _fill_gaussian_one_step(out: Floats, odds: Floats) -> None:
    for k in range(len(out)):
        out[k] = gaussian_one_step(odds[k])


def _in_chunks(fill: Callable[..., None], *arrays: Floats) -> Floats:
    columns = [np.empty(arrays[0].size), *(array.flatten() for array in arrays)]
    for start in range(0, arrays[0].size, _CHUNK):
        call(fill, *(column[start : start + _CHUNK] for column in columns))
    return columns[0].reshape(arrays[0].shape)


def _each_distinct(solve: Callable[..., tuple[float, ...]], outputs: int, *arrays: Floats) -> list[Floats]:
    distinct, inverse = np.unique(np.stack([array.ravel() for array in arrays], axis=1), axis=0, return_inverse=True)
    solved = np.array([solve(*state) for state in distinct.tolist()]).reshape(-1, outputs)
    return [column[inverse.ravel()].reshape(arrays[0].shape) for column in solved.T]
