"""These are the Poisson indices that `ogi` offers to Python."""

from __future__ import annotations

from typing import Any

from numpy.typing import ArrayLike

from ogi.core.families.poisson.family import Poisson
from ogi.core.indices.gittins import Bounds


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
