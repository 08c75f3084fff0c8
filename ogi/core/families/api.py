"""Each family's indices, as `ogi` offers them to Python."""

from __future__ import annotations

from typing import Any

from numpy.typing import ArrayLike

from ogi.core.families.bernoulli.family import Bernoulli
from ogi.core.families.gaussian.family import Gaussian
from ogi.core.families.poisson.family import Poisson
from ogi.core.indices.gittins import Bounds


def bernoulli_index(
    alpha: ArrayLike,
    beta: ArrayLike,
    discount: ArrayLike | None = None,
    lookahead: float = 1,
    *,
    remaining: ArrayLike | None = None,
) -> Any:
    """Return the index of a Bernoulli arm whose mean has a Beta(alpha, beta) posterior.

    Arrays broadcast.

    Args:
        alpha: The successes, the prior's included.
        beta: The failures, the prior's included.
        discount: The weight γ of the next step, at least 0 and below 1.
        lookahead: The K of OGI(K). `math.inf` gives the Gittins index.
        remaining: In place of a discount: the pulls left, this one included, for the finite-horizon
            index.

    Example:
        >>> print(f"{bernoulli_index(1, 1, discount=0.9):.4f}")
        0.7597
    """
    return Bernoulli().states(alpha, beta).index(discount, lookahead, remaining)


def bernoulli_bounds(
    alpha: ArrayLike, beta: ArrayLike, discount: ArrayLike, tolerance: float | None = None
) -> Bounds:
    """Return the Gittins index as (estimate, lower, upper).

    The other arguments are those of `bernoulli_index`.

    Args:
        tolerance: The widest gap between the bounds, in posterior sds. It is 2e-7 by default.

    Example:
        >>> print(f"{bernoulli_bounds(1, 1, discount=0.9).upper:.4f}")
        0.7029
    """
    return Bernoulli().states(alpha, beta).bounds(discount, tolerance)


def gaussian_index(
    mean: ArrayLike,
    sd: ArrayLike,
    discount: ArrayLike | None = None,
    lookahead: float = 1,
    noise_sd: ArrayLike = 1,
    *,
    remaining: ArrayLike | None = None,
) -> Any:
    """Return the index of a Gaussian arm whose mean has a normal posterior. Arrays broadcast.

    Args:
        mean: The posterior mean.
        sd: The posterior sd.
        discount: The weight γ of the next step, at least 0 and below 1.
        lookahead: The K of OGI(K). `math.inf` gives the Gittins index.
        noise_sd: The sd of one reward.
        remaining: In place of a discount: the pulls left, this one included, for the finite-horizon
            index.

    Example:
        >>> print(f"{gaussian_index(0, 1, discount=0.9):.4f}")
        0.9015
    """
    return Gaussian().states(mean, sd, noise_sd).index(discount, lookahead, remaining)


def gaussian_bounds(
    mean: ArrayLike,
    sd: ArrayLike,
    discount: ArrayLike,
    noise_sd: ArrayLike = 1,
    tolerance: float | None = None,
) -> Bounds:
    """Return the Gittins index as (estimate, lower, upper).

    The other arguments are those of `gaussian_index`.

    Args:
        tolerance: The widest gap between the bounds, in posterior sds. It is 5e-6 by default.

    Example:
        >>> print(f"{gaussian_bounds(0, 1, discount=0.9).upper:.4f}")
        0.7466
    """
    return Gaussian().states(mean, sd, noise_sd).bounds(discount, tolerance)


def poisson_index(
    shape: ArrayLike,
    rate: ArrayLike,
    discount: ArrayLike | None = None,
    lookahead: float = 1,
    *,
    remaining: ArrayLike | None = None,
) -> Any:
    """Return the index of a Poisson arm whose mean has a Gamma(shape, rate) posterior.

    Arrays broadcast.

    Args:
        shape: The events, the prior's included.
        rate: The pulls or the exposure, the prior's included.
        discount: The weight γ of the next step, at least 0 and below 1.
        lookahead: The K of OGI(K). `math.inf` gives the Gittins index.
        remaining: In place of a discount: the pulls left, this one included, for the finite-horizon
            index.

    Example:
        >>> print(f"{poisson_index(1, 1, discount=0.9):.4f}")
        2.1010
    """
    return Poisson().states(shape, rate).index(discount, lookahead, remaining)


def poisson_bounds(
    shape: ArrayLike, rate: ArrayLike, discount: ArrayLike, tolerance: float | None = None
) -> Bounds:
    """Return the Gittins index as (estimate, lower, upper).

    The other arguments are those of `poisson_index`.

    Args:
        tolerance: The widest gap between the bounds, in posterior sds. It is 2e-7 by default.

    Example:
        >>> print(f"{poisson_bounds(1, 1, discount=0.8).upper:.4f}")
        1.5633
    """
    return Poisson().states(shape, rate).bounds(discount, tolerance)
