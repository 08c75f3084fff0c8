"""These checks refuse the numbers that a user should not give."""

from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import BaseModel, ConfigDict, Field

from ogi.common import limits
from ogi.common.errors import OgiError

Shape = Annotated[float, Field(ge=limits.SMALLEST_SHAPE, le=limits.LARGEST_SHAPE)]
Reward = Annotated[float, Field(ge=-limits.LARGEST_REWARD, le=limits.LARGEST_REWARD)]
Sd = Annotated[float, Field(ge=limits.SMALLEST_SD, le=limits.LARGEST_REWARD)]
Share = Annotated[float, Field(ge=0, le=1)]


class Strict(BaseModel):
    """A strict model is immutable, and refuses unknown keys and numbers that are not finite."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def checked(
    name: str, values: ArrayLike, low: float, high: float, wanted: str | None = None
) -> NDArray[np.float64]:
    """Return the values as floats, or refuse any that are not from low to high."""
    try:
        array = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError):
        raise OgiError(f"{name} must be a number or an array of numbers, not {values!r}") from None
    outside = array[~((array >= low) & (array <= high))]
    if outside.size:
        wanted = wanted or f"from {low:g} to {high:g}"
        raise OgiError(f"{name} must be {wanted}, not {outside[0]:.15g}")
    return array


def whole(name: str, values: ArrayLike, low: float, high: float) -> NDArray[np.float64]:
    """Return the values as floats, or refuse any that are not whole and in range."""
    wanted = f"a whole number from {low:,.0f} to {high:,.0f}"
    array = checked(name, values, low, high, wanted)
    fractions = array[array % 1 != 0]
    if fractions.size:
        raise OgiError(f"{name} must be {wanted}, not {fractions[0]:.15g}")
    return array
