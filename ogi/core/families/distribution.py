"""A distribution of an arm's mean serves as a prior, or as the truth from which means are drawn."""

from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple, Protocol, Self, TypeAlias

import numpy as np
from pydantic import model_validator

from ogi.common.types import Floats, Record
from ogi.common.validation import Reward, Strict
from ogi.core.compiler.jit import compiled_methods
from ogi.core.numerics.streams import uniform

# A distribution's two parameters, as a NamedTuple with the distribution's own field names, such as
# `alpha` and `beta`. Each field has a value for every arm. Only a family's own code reads the
# fields by name.
Parameters: TypeAlias = Any


class MeanDraws(Protocol):
    def draw_mean(self, stream: Record, first: float, second: float) -> float:
        """Draw one mean from the distribution with these parameters."""


class Distribution(Strict):
    """A distribution's two fields are its parameters. No two distributions share a field's name."""

    title: ClassVar[str]
    draws: ClassVar[MeanDraws]
    parameters: ClassVar[Callable[..., Parameters]]

    @property
    def support(self) -> tuple[float, float]:
        raise NotImplementedError

    def __str__(self) -> str:
        return f"{self.title}({', '.join(f'{value:g}' for _, value in self)})"


def parameters_of(distributions: list[Distribution], arms: int) -> Parameters:
    """Return each arm's parameters, from one distribution for each arm or one for them all."""
    by_distribution = np.array(
        [list(vars(distribution).values()) for distribution in distributions]
    )
    return for_each_arm(type(distributions[0]).parameters(*by_distribution.T), arms)


def for_each_arm(parameters: Parameters, arms: int) -> Parameters:
    """Repeat the parameters' values until there is one for each of this many arms."""
    return parameters._make(np.resize(np.asarray(values, float), arms) for values in parameters)


class UniformParameters(NamedTuple):
    low: Floats
    high: Floats


@compiled_methods
class UniformDraws(NamedTuple):
    def draw_mean(self, stream: Record, low: float, high: float) -> float:
        return low + (high - low) * uniform(stream)


class UniformDistribution(Distribution):
    """A possible truth, which no family has as a prior."""

    title = "Uniform"
    draws = UniformDraws()
    parameters = UniformParameters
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
