"""OGI(1) for any posterior of an arm's mean, in plain NumPy.

The paper's equation (19) is λ = E[θ] + γ · E[(λ - θ)⁺]. With odds = γ / (1 - γ) it becomes

    λ - E[θ] = odds · E[(θ - λ)⁺],

which loses no digits as γ nears 1. The last expectation is called the *excess* below.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ogi.common.errors import OgiError, public
from ogi.common.types import Floats, Integers
from ogi.common.validation import checked

_LARGEST = np.finfo(float).max
_POSTERIORS_AT_ONCE = 4096

# The quadrature is the trapezoid rule in τ, at a distance of exp(π/2 · sinh τ) beyond λ (Takahasi
# and Mori 1974). The last node is about 10^277 away, which even a very heavy tail needs.
_FIRST_STEP = 0.5
_FIRST_NODES = np.arange(-3.0, 6.8, _FIRST_STEP)
_NEGLIGIBLE_TERM = 1e-10
_MOST_HALVINGS = 8


class _Tolerance(NamedTuple):
    excess: float  # Relative change at which the quadrature stops halving its step.
    step: float  # Step at which Newton's method stops, in units of the tail's own scale.


_ROUGH = _Tolerance(excess=np.inf, step=0.05)
_FINE = _Tolerance(excess=2e-5, step=1e-3)


@public
def optimistic_index(posterior: Any, discount: ArrayLike, weights: ArrayLike | None = None) -> Any:
    """Return OGI(1), the λ with λ = E[θ] + γ · E[(λ - θ)⁺], for each posterior of a mean θ.

    For draws and support points the root is exact. For a distribution it is found numerically, to
    within 1e-5 of the posterior's sd.

    Args:
        posterior: A frozen continuous SciPy distribution, whose parameters may be arrays. Or an
            array whose last axis holds posterior draws, or support points.
        discount: The weight γ of the next step, at least 0 and below 1. It broadcasts against the
            posteriors.
        weights: The probabilities of the support points. They need not sum to 1.

    Example:
        >>> from scipy import stats
        >>> print(f"{optimistic_index(stats.beta(1, 1), discount=0.9):.4f}")
        0.7597
        >>> print(f"{optimistic_index([0, 1], discount=0.5, weights=[3, 1]):.4f}")
        0.4000
    """
    gamma = checked("discount", discount, 0.0, np.nextafter(1.0, 0.0), "at least 0 and below 1")
    odds = gamma / (1.0 - gamma)
    if not hasattr(posterior, "cdf"):
        return _of_points(posterior, odds, weights)[()]
    if weights is not None:
        raise OgiError("weights belong to support points, so a distribution takes none")
    return _of_distribution(posterior, odds)[()]


def _broadcast(names: str, *shapes: tuple[int, ...]) -> tuple[int, ...]:
    try:
        return np.broadcast_shapes(*shapes)
    except ValueError:
        sizes = " and ".join(map(str, shapes))
        raise OgiError(f"the shapes of {names} do not broadcast: {sizes}") from None


def _of_points(posterior: ArrayLike, odds: Floats, weights: ArrayLike | None) -> Floats:
    """Solve the piecewise linear equation.

    Counting only the k highest points in the excess makes it linear in λ, and can only lower it. So
    the root is the greatest of those linear equations' roots.
    """
    points = checked("the posterior's points", posterior, -_LARGEST, _LARGEST, "finite")
    if points.ndim == 0 or points.shape[-1] == 0:
        raise OgiError("the posterior must be a SciPy distribution, or an array of draws or points")
    if weights is None:
        points = np.sort(points)[..., ::-1]
        mean = points.mean(axis=-1, keepdims=True)
        masses = np.full(points.shape[-1], 1.0 / points.shape[-1])
    else:
        points, masses = _sorted_with_masses(points, weights)
        mean = (points * masses).sum(axis=-1, keepdims=True)
    _broadcast("the posteriors and the discount", points.shape[:-1], odds.shape)

    gains = points - mean
    gains *= masses
    gains = gains.cumsum(axis=-1, out=gains)
    slopes = 1.0 + odds[..., None] * masses.cumsum(axis=-1)
    return mean[..., 0] + odds * (gains / slopes).max(axis=-1, initial=0.0)


def _sorted_with_masses(points: Floats, weights: ArrayLike) -> tuple[Floats, Floats]:
    """Return the points from the highest down, with weights that sum to 1."""
    masses = checked("weights", weights, 0.0, _LARGEST, "finite and at least 0")
    _broadcast("the points and the weights", points.shape, masses.shape)
    if masses.shape[-1:] != points.shape[-1:]:
        raise OgiError(f"weights must have {points.shape[-1]:,} values, one for each point")
    largest = masses.max(axis=-1, keepdims=True)
    if not largest.all():
        raise OgiError("the weights of a posterior cannot all be 0")
    points, masses = np.broadcast_arrays(points, masses / largest)
    order = np.argsort(-points)
    masses = np.take_along_axis(masses, order, axis=-1)
    return np.take_along_axis(points, order, axis=-1), masses / masses.sum(axis=-1, keepdims=True)


class _Standard(NamedTuple):
    """A flat array of distributions of one kind, each with loc 0 and scale 1."""

    kind: Any
    shapes: list[Floats]
    mean: Floats
    top: Floats  # The upper end of the support.
    odds: Floats

    def rows(self, rows: Integers) -> "_Standard":
        shapes = [shape[rows] for shape in self.shapes]
        return _Standard(self.kind, shapes, self.mean[rows], self.top[rows], self.odds[rows])


def _of_distribution(posterior: Any, odds: Floats) -> Floats:
    from scipy.stats import rv_continuous  # Slow to load, but the caller has loaded it already.

    kind = getattr(posterior, "dist", None)
    if not isinstance(kind, rv_continuous):
        raise OgiError(
            "the posterior must be a frozen continuous distribution, such as scipy.stats.t(5); "
            "give a discrete one as support points with weights"
        )
    names = [*(kind.shapes or "").replace(",", " ").split(), "loc", "scale"]
    given = {"loc": 0.0, "scale": 1.0} | dict(zip(names, posterior.args, strict=False))
    given |= posterior.kwds
    parameters = [checked(name, given[name], -np.inf, np.inf, "a number") for name in names]
    *shapes, loc, scale = parameters
    checked("loc", loc, -_LARGEST, _LARGEST, "finite")
    checked("scale", scale, np.nextafter(0.0, 1.0), _LARGEST, "finite and above 0")
    _broadcast("the parameters and the discount", *(one.shape for one in [*parameters, odds]))

    with np.errstate(all="ignore"):  # Far nodes overflow, and their terms are then 0.
        top = kind.support(*shapes)[1]
        if np.isnan(top).any():
            raise OgiError(f"a posterior's parameters are not valid for scipy.stats.{kind.name}")
        mean = kind.mean(*shapes)
        if not np.isfinite(mean).all():
            raise OgiError(f"a {kind.name} posterior here has no finite mean, so it has no index")
        arrays = np.broadcast_arrays(*shapes, mean, top, odds)
        *shapes, mean, top, odds = (array.ravel() for array in arrays)
        posteriors = _Standard(kind, shapes, mean, top, odds)
        indices = mean.astype(float)
        with_future = np.flatnonzero(odds)
        for start in range(0, len(with_future), _POSTERIORS_AT_ONCE):
            rows = with_future[start : start + _POSTERIORS_AT_ONCE]
            indices[rows] = _solve(posteriors.rows(rows))
    return loc + scale * indices.reshape(arrays[0].shape)


def _solve(posteriors: _Standard) -> Floats:
    # An exponential tail has a chance of about ln(odds) / odds above its index.
    chance = np.log1p(posteriors.odds) / (posteriors.odds + 2.0 * np.log1p(posteriors.odds))
    start = np.fmax(posteriors.kind.isf(chance, *posteriors.shapes), posteriors.mean)
    return _refined(posteriors, _refined(posteriors, start, _ROUGH), _FINE)


def _refined(posteriors: _Standard, start: Floats, tolerance: _Tolerance) -> Floats:
    """Newton's method, which bisects instead whenever a step would leave the bracket."""
    indices = start.copy()
    lows = posteriors.mean.copy()
    highs = posteriors.top.astype(float)
    rows = np.arange(len(start))
    for _ in range(200):
        x = indices[rows]
        step, scale = _newton_step(posteriors.rows(rows), x, tolerance)
        lows[rows] = low = np.where(step > 0.0, x, lows[rows])
        highs[rows] = high = np.where(step < 0.0, x, highs[rows])
        is_small = abs(step) <= tolerance.step * scale
        is_inside = (x + step > low) & (x + step < high)
        indices[rows] = np.where(is_inside | is_small, x + step, (low + high) / 2.0)
        is_tight = high - low <= 4.0 * np.spacing(abs(x))
        rows = rows[~(is_small | is_tight)]
        if not len(rows):
            return np.clip(indices, posteriors.mean, posteriors.top)
    raise OgiError(f"the index of a {posteriors.kind.name} posterior did not converge")


def _newton_step(posteriors: _Standard, x: Floats, tolerance: _Tolerance) -> tuple[Floats, Floats]:
    """Return a step from x towards the root, and the scale on which the tail falls there."""
    kind, shapes, mean, _, odds = posteriors
    tail = kind.sf(x, *shapes)
    bonus = x - mean
    mills_ratio = tail / kind.pdf(x, *shapes)
    scale = np.where((mills_ratio > 0.0) & (mills_ratio < np.inf), mills_ratio, bonus)
    excess = _excess(posteriors, x, scale, tolerance.excess)

    # The equation is convex, so a plain step never lands above the root. A step on the logarithms
    # of both sides is much longer in a tail.
    plain_step = (odds * excess - bonus) / (odds * tail + 1.0)
    log_step = bonus * np.expm1(np.log(odds * excess / bonus) / (1.0 + bonus * tail / excess))
    return np.fmax(log_step, plain_step), np.fmin(scale, excess / tail)


def _excess(posteriors: _Standard, x: Floats, scale: Floats, tolerance: float) -> Floats:
    """Return E[(θ - x)⁺], which is the integral of P(θ > u) from x upwards."""
    terms = _terms(posteriors, x, scale, _FIRST_NODES)
    step = _FIRST_STEP
    excess = step * terms.sum(axis=1)
    matters = (terms > _NEGLIGIBLE_TERM * excess[:, None]).any(axis=0)
    reach = min(_FIRST_NODES[matters].max(initial=0.0) + step, _FIRST_NODES[-1])
    unsettled = np.flatnonzero(excess > 0.0)
    for _ in range(_MOST_HALVINGS if tolerance < np.inf else 0):
        midpoints = np.arange(_FIRST_NODES[0] + step / 2.0, reach, step)
        terms = _terms(posteriors.rows(unsettled), x[unsettled], scale[unsettled], midpoints)
        change = (step * terms.sum(axis=1) - excess[unsettled]) / 2.0
        excess[unsettled] += change
        unsettled = unsettled[abs(change) > tolerance * excess[unsettled]]
        step /= 2.0
        if not len(unsettled):
            break
    return excess


def _terms(posteriors: _Standard, x: Floats, scale: Floats, nodes: Floats) -> Floats:
    """Return the integrand, by posterior and node. Distances are squeezed into the support."""
    distance = scale[:, None] * np.exp(np.pi / 2.0 * np.sinh(nodes))
    squeeze = 1.0 / (1.0 + distance / (posteriors.top - x)[:, None])
    shapes = [shape[:, None] for shape in posteriors.shapes]
    tail = posteriors.kind.sf(x[:, None] + distance * squeeze, *shapes)
    terms = tail * distance * squeeze**2 * (np.pi / 2.0 * np.cosh(nodes))
    return np.where(terms > 0.0, terms, 0.0)
