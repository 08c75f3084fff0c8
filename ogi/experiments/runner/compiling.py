"""Processes share a list of things to compile, and leave their work in the disk cache.

A fresh process imports this file, so it imports no more than compiling needs.
"""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ogi.core.engine.loop import compile_loop, compile_routines
from ogi.core.engine.simulation import Simulation
from ogi.core.environment.instances import fixed_means
from ogi.core.policies.config import PolicyConfig


class Piece(NamedTuple):
    """A policy's loop, or with no policy the routines that loops call."""

    simulation: Simulation
    policy: PolicyConfig | None

    def compile(self) -> None:
        if self.policy:
            problem = self.simulation.problem
            instances = fixed_means([0.5] * problem.arms, problem.plays)  # These need no kernel.
            compile_loop(replace(self.simulation, instances=instances), self.policy)
        else:
            compile_routines(self.simulation)


def compile_unclaimed(pieces: list[Piece], claims: Path) -> int:
    """Compile each piece that no other process has claimed, and return how many those were."""
    compiled = 0
    for number, piece in enumerate(pieces):
        try:
            (claims / str(number)).touch(exist_ok=False)
        except FileExistsError:
            continue
        piece.compile()
        compiled += 1
    return compiled
