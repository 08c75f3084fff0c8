"""A memo remembers an index's values, since the same states recur in run after run.

Each slot holds a whole key, and a collision overwrites it. So a value never depends on what was
asked before.
"""

from typing import NamedTuple, Protocol

from ogi.common.types import Records
from ogi.core.compiler.jit import compiled_methods, fields, records

_STATE_BITS = 17
_STEP_SLOTS = 2**13


class StateSolver(Protocol):
    def solve(self, first: float, second: float, t: int) -> float:
        """Return the index of this state at step t."""


class ZSolver(Protocol):
    def z_at(self, t: int) -> float:
        """Return the bonus at step t."""


@compiled_methods
class StateMemo(NamedTuple):
    """Cache of solved indices, keyed by posterior parameters and step."""

    solver: StateSolver
    slots: Records

    def recall(self, first: float, second: float, t: int) -> float:
        mixed = (
            int(first * 1024) * 0x2545F4914F6CDD1D
            + int(second * 1024) * 0x5851F42D4C957F2D
            + t * 0x61C8864680B583EB
        )
        slot = self.slots[(mixed >> (64 - _STATE_BITS)) & (2**_STATE_BITS - 1)]
        if not (slot.first == first) & (slot.second == second) & (slot.t == t):
            slot.index = self.solver.solve(first, second, t)
            slot.first = first
            slot.second = second
            slot.t = t
        return slot.index


@compiled_methods
class StepMemo(NamedTuple):
    """Cache of a bonus that depends on the step alone."""

    solver: ZSolver
    slots: Records

    def recall(self, t: int) -> float:
        slot = self.slots[t & (_STEP_SLOTS - 1)]
        if slot.t != t:
            slot.z = self.solver.z_at(t)
            slot.t = t
        return slot.z


def state_memo(solver: StateSolver) -> StateMemo:
    slot = fields(first="f8", second="f8", t="i8", index="f8")
    return StateMemo(solver, records(2**_STATE_BITS, slot))


def step_memo(solver: ZSolver) -> StepMemo:
    return StepMemo(solver, records(_STEP_SLOTS, fields(t="i8", z="f8")))
