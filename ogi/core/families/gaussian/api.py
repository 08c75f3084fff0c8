"""These are the Gaussian indices that `ogi` offers to Python."""

from __future__ import annotations

from typing import Any

from numpy.typing import ArrayLike

from ogi.core.families.gaussian.family import Gaussian
from ogi.core.indices.gittins import Bounds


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
