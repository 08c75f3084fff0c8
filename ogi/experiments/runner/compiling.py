"""Processes share a list of things to compile, and leave their work in the disk cache.

A fresh process imports this file, so it imports no more than compiling needs.
"""

import hashlib
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numba

from ogi.core.engine.loop import compile_loop, compile_routines
from ogi.core.engine.simulation import Simulation
from ogi.core.environment.instances import fixed_means
from ogi.core.policies.config import PolicyConfig


class Piece(NamedTuple):
    """A policy's loop, or with no policy the routines that loops call."""

    simulation: Simulation
    policy: PolicyConfig | None


def compile_unclaimed(pieces: list[Piece], claims: Path) -> int:
    """Compile each piece that no other process has claimed, and return how many those were."""
    claimed = 0
    for number, piece in enumerate(pieces):
        if _claim(claims, str(number)):
            _compile(piece, claims)
            claimed += 1
    return claimed


def _compile(piece: Piece, claims: Path) -> None:
    if not piece.policy:
        compile_routines(piece.simulation)
        return
    problem = piece.simulation.problem
    policy = piece.policy.build(problem)
    # Policies of one type, such as Gaussian OGI(1) and Bayes-UCB, have the same loop.
    if _claim(
        claims, f"{problem.family.name} {piece.simulation.is_instant} {numba.typeof(policy)}"
    ):
        instances = fixed_means([0.5] * problem.arms, problem.plays)  # These need no kernel.
        compile_loop(replace(piece.simulation, instances=instances), policy)


def _claim(claims: Path, name: str) -> bool:
    try:
        (claims / hashlib.sha256(name.encode()).hexdigest()[:16]).touch(exist_ok=False)
    except FileExistsError:
        return False
    return True
