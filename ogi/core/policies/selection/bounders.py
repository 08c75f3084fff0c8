"""A bounder gives `LazyArgmax` a lower and an upper bound on one arm's index at one step."""

from typing import NamedTuple, Protocol

from ogi.core.compiler.jit import compiled, compiled_methods
from ogi.core.indices.brackets import Brackets
from ogi.core.indices.index import Formula
from ogi.core.posteriors import Posteriors

# The widest that brackets may be left, as shares of the index's rise for each unit of ln(level).
# In a large batch the leading arms stay very close, but a ceiling need not be tight.
_WIDEST_NOW = 2e-6
_WIDEST_CEILING = 0.01


class Bounder(Protocol):
    def bounds_of(self, posteriors: Posteriors, arm: int, t: int) -> tuple[float, float]:
        """Return the two bounds, which are equal if they are the index itself."""

    def ceiling_of(self, posteriors: Posteriors, arm: int, t: int) -> float:
        """Return an upper bound, which may be less tight."""


@compiled_methods
class Solved(NamedTuple):
    formula: Formula

    def bounds_of(self, posteriors: Posteriors, arm: int, t: int) -> tuple[float, float]:
        index = self.formula.index_of(posteriors, arm, t)
        return index, index

    def ceiling_of(self, posteriors: Posteriors, arm: int, t: int) -> float:
        return self.formula.index_of(posteriors, arm, t)


@compiled_methods
class Bracketed(NamedTuple):
    """Bounder for beliefs that never recur, so that a memo would solve every index afresh."""

    formula: Formula
    brackets: Brackets

    def bounds_of(self, posteriors: Posteriors, arm: int, t: int) -> tuple[float, float]:
        return _within(self, posteriors, arm, t, _WIDEST_NOW)

    def ceiling_of(self, posteriors: Posteriors, arm: int, t: int) -> float:
        return _within(self, posteriors, arm, t, _WIDEST_CEILING)[1]


@compiled
def _within(
    bounder: Bracketed, posteriors: Posteriors, arm: int, t: int, widest: float
) -> tuple[float, float]:
    brackets = bounder.brackets
    brackets.follow(posteriors, arm)
    level = brackets.level_at(t)
    for _ in range(3):
        low, high = brackets.bounds(arm, level)
        if high - low < widest * brackets.pace(arm, level) * level:
            return low, high
        brackets.tighten(arm, level)
    index = bounder.formula.index_of(posteriors, arm, t)
    return index, index
