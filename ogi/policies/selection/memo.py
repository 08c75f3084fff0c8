"""Indices that remember their values, since the same states recur in run after run.

Each slot holds a whole key, and a collision overwrites it. So a value never depends on what was asked before.
"""

from typing import NamedTuple, Protocol

from ogi.families.beliefs import Posteriors
from ogi.numerics.compilation import Records, compiled_methods, fields, records

_BETA_BITS, _SCORE_SLOTS = 17, 2**13


class BetaSolver(Protocol):
    def solve(self, alpha: float, beta: float, t: int) -> float: ...

    def failure_cost(self, alpha: float, beta: float) -> float:
        """Roughly how much a failure lowers the index. It steers the search for a floor, never a choice."""


class ScoreSolver(Protocol):
    def score(self, t: int) -> float: ...


@compiled_methods
class BetaMemo(NamedTuple):
    """An index of a Beta posterior."""

    solver: BetaSolver
    slots: Records

    def recall(self, alpha: float, beta: float, t: int) -> float:
        mixed = int(alpha * 1024) * 0x2545F4914F6CDD1D + int(beta * 1024) * 0x5851F42D4C957F2D + t * 0x61C8864680B583EB
        slot = self.slots[(mixed >> (64 - _BETA_BITS)) & (2**_BETA_BITS - 1)]
        if not (slot.alpha == alpha) & (slot.beta == beta) & (slot.t == t):
            slot.index = self.solver.solve(alpha, beta, t)
            slot.alpha, slot.beta, slot.t = alpha, beta, t
        return slot.index

    def index_of(self, posteriors: Posteriors, arm: int, t: int) -> float:
        return self.recall(posteriors.beliefs[arm].alpha, posteriors.beliefs[arm].beta, t)


@compiled_methods
class ScoreMemo(NamedTuple):
    """The index mean + sd · z_t."""

    solver: ScoreSolver
    slots: Records

    def score_of_step(self, t: int) -> float:
        slot = self.slots[t & (_SCORE_SLOTS - 1)]
        if slot.t != t:
            slot.z, slot.t = self.solver.score(t), t
        return slot.z

    def index_of(self, posteriors: Posteriors, arm: int, t: int) -> float:
        return posteriors.beliefs[arm].mean + posteriors.posterior_sd(arm) * self.score_of_step(t)


def beta_memo(solver: BetaSolver) -> BetaMemo:
    return BetaMemo(solver, records(2**_BETA_BITS, fields(alpha="f8", beta="f8", t="i8", index="f8")))


def score_memo(solver: ScoreSolver) -> ScoreMemo:
    return ScoreMemo(solver, records(_SCORE_SLOTS, fields(t="i8", z="f8")))
