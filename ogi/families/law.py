"""Laws of an arm's mean: priors, and what true means are drawn from."""

from typing import ClassVar, NamedTuple, Protocol, Self

import numpy as np
from pydantic import model_validator

from ogi.checks import Reward, Strict
from ogi.numerics.compilation import Floats, Record, compiled_methods
from ogi.numerics.streams import uniform


class MeanDraws(Protocol):
    def draw_mean(self, stream: Record, first: float, second: float) -> float: ...


class Law(Strict):
    """Its two fields are its parameters. No two laws share a field's name."""

    title: ClassVar[str]
    draws: ClassVar[MeanDraws]

    @property
    def support(self) -> tuple[float, float]:
        raise NotImplementedError

    def __str__(self) -> str:
        return f"{self.title}({', '.join(f'{value:g}' for _, value in self)})"


def parameters_of(laws: list[Law], arms: int) -> Floats:
    """A row for each parameter and a column for each arm, from one law for each arm or one for all."""
    return np.broadcast_to(np.array([list(vars(law).values()) for law in laws]).T, (2, arms))


@compiled_methods
class UniformDraws(NamedTuple):
    unused: int = 0

    def draw_mean(self, stream: Record, first: float, second: float) -> float:
        return first + (second - first) * uniform(stream)


class UniformLaw(Law):
    title = "Uniform"
    draws = UniformDraws()
    low: Reward = 0.0
    high: Reward = 1.0

    @model_validator(mode="after")
    def _is_in_order(self) -> Self:
        if self.low > self.high:
            raise ValueError(f"low ({self.low:g}) is above high ({self.high:g})")
        return self

    @property
    def support(self) -> tuple[float, float]:
        return self.low, self.high
