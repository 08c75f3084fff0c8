"""These are the Bernoulli indices that `ogi` offers to Python."""

from __future__ import annotations

from typing import Any

from numpy.typing import ArrayLike

from ogi.core.families.bernoulli.family import Bernoulli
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
