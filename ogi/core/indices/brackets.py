"""Brackets: cheap bounds on both sides of each arm's index, for an index that rises with t.

The index depends on the step only through a *level*, such as the odds or a normal quantile, which
never falls.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np

from ogi.common.types import Floats
from ogi.core.compiler.jit import compiled_methods
from ogi.core.indices.memo import LinearInZ
from ogi.core.posteriors import Posteriors

_MOST_LINEAR_ARMS = 16


class Brackets(Protocol):
    def are_exact(self) -> bool:
        """Tell whether both bounds are always the index itself."""

    def level_at(self, t: int) -> float: ...

    def update(self, posteriors: Posteriors, arm: int) -> None:
        """Follow a change in the arm's belief."""

    def bounds(self, arm: int, level: float) -> tuple[float, float]:
        """Return a lower and an upper bound on the index."""

    def tighten(self, arm: int, level: float) -> None:
        """Bring the bounds at this level closer together."""

    def pace(self, arm: int, level: float) -> float:
        """Return roughly how fast the index rises with the level. It never decides a pull."""


# From the arms' prior and the last step, if every reward is known at once, or else 0. It gives
# None where brackets would be slower than a tree of ceilings.
BracketMaker = Callable[[Any, int], Brackets | None]


@compiled_methods
class LinearBrackets(NamedTuple):
    """An index that is centre + width · z is its own bounds."""

    formula: LinearInZ
    centres: Floats
    widths: Floats

    def are_exact(self) -> bool:
        return True

    def level_at(self, t: int) -> float:
        return self.formula.z.recall(t)

    def update(self, posteriors: Posteriors, arm: int) -> None:
        self.centres[arm], self.widths[arm] = self.formula.centre_and_width(posteriors, arm)

    def bounds(self, arm: int, level: float) -> tuple[float, float]:
        index = self.centres[arm] + self.widths[arm] * level
        return index, index

    def tighten(self, arm: int, level: float) -> None:
        pass

    def pace(self, arm: int, level: float) -> float:
        return self.widths[arm]


def linear_brackets(formula: LinearInZ) -> BracketMaker:
    def make(prior: Any, instant_steps: int) -> Brackets | None:
        arms = len(prior[0])
        if arms > _MOST_LINEAR_ARMS:
            return None
        return LinearBrackets(formula, np.zeros(arms), np.zeros(arms))

    return make
