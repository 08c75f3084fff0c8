"""How the discount changes with the step."""

from typing import Annotated, NamedTuple

from pydantic import Field

from ogi import limits
from ogi.numerics.compilation import compiled_methods

Offset = Annotated[float, Field(ge=0, le=limits.OFFSET)]
DEFAULT_OFFSET = 100.0


@compiled_methods
class Schedule(NamedTuple):
    """The odds γ / (1 - γ) at step t."""

    start: float
    rate: float
    doubling: bool = False

    def odds_at(self, t: int) -> float:
        if self.doubling:
            epoch = 1
            while 2 * epoch <= t:
                epoch *= 2
            return epoch - 1.0
        return self.start + self.rate * (t - 1)


def rising(offset: float) -> Schedule:
    """γ_t = 1 - 1/(t + offset)."""
    return Schedule(float(offset), 1.0)


def fixed(discount: float) -> Schedule:
    return Schedule(discount / (1.0 - discount), 0.0)


def doubling() -> Schedule:
    """γ_t = 1 - 1/2^(k-1) for 2^(k-1) <= t < 2^k."""
    return Schedule(0.0, 0.0, True)
