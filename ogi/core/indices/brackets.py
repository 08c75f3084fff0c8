"""Brackets are cheap bounds on both sides of each arm's index, for an index that rises with t.

A policy compares brackets, and solves an index only where two of them overlap. So it pulls the same
arms as if it solved them all. The index depends on the step only through a *level*, such as the
odds or a normal quantile, which never falls.
"""

from collections.abc import Callable
from typing import Protocol

from ogi.core.posteriors import Posteriors


class Brackets(Protocol):
    def are_exact(self) -> bool:
        """Tell whether both bounds are always the index itself."""

    def level_at(self, t: int) -> float: ...

    def follow(self, posteriors: Posteriors, arm: int) -> None:
        """Take note of the arm's belief, which may have changed."""

    def bounds(self, arm: int, level: float) -> tuple[float, float]:
        """Return a lower and an upper bound on the index."""

    def tighten(self, arm: int, level: float) -> None:
        """Bring the bounds at this level closer together, if that can be done."""

    def pace(self, arm: int, level: float) -> float:
        """Return roughly how fast the index rises with the level. It never decides a pull."""


BracketMaker = Callable[[int], Brackets]  # It is given the number of arms.
