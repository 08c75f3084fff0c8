"""OGI(1) for any posterior of an arm's mean, in plain NumPy.

The paper's equation (19) is λ = E[θ] + γ · E[(λ - θ)⁺]. With odds = γ / (1 - γ) it becomes

    λ - E[θ] = odds · E[(θ - λ)⁺],

which loses no digits as γ nears 1. The last expectation is called the *excess* below.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ogi.common import limits
from ogi.common.errors import OgiError
from ogi.common.public import public
from ogi.common.types import Floats
from ogi.common.validation import checked
from ogi.core.indices.closed_forms import closed_form
from ogi.core.indices.density import Moments, integrated
from ogi.core.indices.scaled import scaled_odds

_LARGEST = np.finfo(float).max
_POSTERIORS_AT_ONCE = 1024
_MOST_STEPS = 200


@public
def optimistic_index(
    posterior: Any,
    discount: ArrayLike,
    weights: ArrayLike | None = None,
    noise_sd: ArrayLike | None = None,
) -> Any:
    """Return OGI(1), the λ with λ = E[θ] + γ · E[(λ - θ)⁺], for each posterior of a mean θ.

    For draws and support points the root is exact. For a distribution it is within 1e-5 of the
    posterior's sd, or else `OgiError` is raised.

    Args:
        posterior: A continuous SciPy distribution, whose parameters may be arrays. Or an array
            whose last axis holds posterior draws, or support points. Masked ones are left out.
        discount: The weight γ of the next step, at least 0 and below 1. It broadcasts against the
            posteriors.
        weights: The probabilities of the support points. They need not sum to 1.
        noise_sd: The sd of one reward. With it the result is scaled OGI, which is close to the
            Gittins index. A posterior of infinite variance still gets OGI(1).

    Example:
        >>> from scipy import stats
        >>> print(f"{optimistic_index(stats.beta(1, 1), discount=0.9):.4f}")
        0.7597
        >>> print(f"{optimistic_index([0, 1], discount=0.5, weights=[3, 1]):.4f}")
        0.4000
    """
    gamma = checked("discount", discount, 0.0, np.nextafter(1.0, 0.0), "at least 0 and below 1")
    odds = gamma / (1.0 - gamma)
    noise = checked("noise_sd", 0.0 if noise_sd is None else noise_sd, 0.0, limits.LARGEST_REWARD)
    with np.errstate(all="ignore"):  # A density may overflow far out, where it is then taken as 0.
        if not hasattr(posterior, "cdf"):
            return _of_points(posterior, odds, noise, weights)[()]
        if weights is not None:
            raise OgiError("weights belong to support points, so a distribution takes none")
        if hasattr(posterior, "icdf"):
            return _of_new_style(posterior, odds, noise)[()]
        return _of_frozen(posterior, odds, noise)[()]


def _scaled(odds: Floats, noise_sd: Floats, variance: Floats) -> Floats:
    weight = np.minimum(noise_sd**2 / variance, 1e200)
    return np.where(weight > 0.0, scaled_odds(odds, weight), odds)


def _broadcast(names: str, *shapes: tuple[int, ...]) -> tuple[int, ...]:
    try:
        return np.broadcast_shapes(*shapes)
    except ValueError:
        sizes = " and ".join(map(str, shapes))
        raise OgiError(f"the shapes of {names} do not broadcast: {sizes}") from None


def _of_points(posterior: Any, odds: Floats, noise_sd: Floats, weights: ArrayLike | None) -> Floats:
    """Solve the piecewise linear equation.

    Counting only the k highest points in the excess makes it linear in λ, and can only lower it. So
    the root is the greatest of those linear equations' roots.
    """
    if np.ma.is_masked(posterior) or np.ma.is_masked(weights):
        given: Any = np.ma.asarray(1.0 if weights is None else weights).filled(0)
        _broadcast("the points and the weights", np.shape(posterior), given.shape)
        weights = given * ~np.ma.getmaskarray(posterior)
        posterior = np.ma.filled(posterior, 0)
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
    _broadcast("the posteriors and the discount", points.shape[:-1], odds.shape, noise_sd.shape)

    gains = points - mean
    if noise_sd.any() or noise_sd.ndim:
        odds = _scaled(odds, noise_sd, (gains**2 * masses).sum(axis=-1))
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


def _of_new_style(posterior: Any, odds: Floats, noise_sd: Floats) -> Floats:
    support = posterior.support()
    shape = _broadcast(
        "the parameters and the discount", np.shape(support[0]), odds.shape, noise_sd.shape
    )
    odds = np.broadcast_to(odds, shape)
    moments = integrated(posterior.pdf, posterior.cdf, posterior.icdf, support, odds)
    return _root(moments, odds, noise_sd)


def _of_frozen(posterior: Any, odds: Floats, noise_sd: Floats) -> Floats:
    """Solve at loc 0 and scale 1, so that a large loc costs no digits."""
    from scipy.stats import rv_continuous  # Slow to load, but the caller has loaded it already.

    if isinstance(posterior, rv_continuous) and not posterior.shapes:
        posterior = posterior()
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
    sizes = [one.shape for one in [*parameters, odds, noise_sd]]
    _broadcast("the parameters and the discount", *sizes)
    if np.isnan(kind.support(*shapes)[1]).any():
        raise OgiError(f"a posterior's parameters are not valid for scipy.stats.{kind.name}")

    relative_noise = noise_sd / scale if noise_sd.any() else noise_sd
    arrays = np.broadcast_arrays(odds, relative_noise, *shapes)
    columns = [array.ravel() for array in arrays]
    indices = np.empty(arrays[0].size)
    for start in range(0, len(indices), _POSTERIORS_AT_ONCE):
        rows = slice(start, start + _POSTERIORS_AT_ONCE)
        indices[rows] = _of_standard(kind, *(column[rows] for column in columns))
    return loc + scale * indices.reshape(arrays[0].shape)


def _of_standard(kind: Any, odds: Floats, noise_sd: Floats, *shapes: Floats) -> Floats:
    moments = closed_form(kind, shapes)
    if moments is None:
        frozen = kind(*shapes)
        moments = integrated(frozen.pdf, frozen.cdf, frozen.ppf, frozen.support(), odds)
    return _root(moments, odds, noise_sd)


def _root(moments: Moments, odds: Floats, noise_sd: Floats) -> Floats:
    """The equation is convex, so Newton's method climbs from the mean and never passes the root."""
    if not np.isfinite(moments.mean).all():
        raise OgiError(
            "a posterior has no finite mean, or a tail too heavy for its mean to be found, "
            "so it has no index"
        )
    odds = _scaled(odds, noise_sd, moments.variance)
    bonus = np.zeros(odds.shape)
    for _ in range(_MOST_STEPS):
        index = moments.mean + bonus
        tail, excess = moments.tail_and_excess(index)
        step = (odds * excess - bonus) / (odds * tail + 1.0)
        bonus = bonus + step
        if (step <= 1e-8 * bonus + 2.0 * np.spacing(abs(index))).all():
            return moments.mean + bonus
    raise OgiError("the index of a posterior did not converge")
