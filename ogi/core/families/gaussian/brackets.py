"""Brackets on Gaussian scaled OGI, which is mean + sd · z, with OGI(1)'s z at the arm's own odds.

The odds are z / E[(Z - z)+], which is convex in z. So z is concave in the odds, and a chord between
two nodes of a table bounds it from below. A test checks how far above the chord it can be.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ogi.common.types import Floats, Records
from ogi.core.compiler.jit import compiled_methods, fields, inlined, records, unsigned
from ogi.core.families.gaussian.one_step import gaussian_one_step
from ogi.core.indices.scaled import scaled_odds
from ogi.core.indices.schedule import Schedule
from ogi.core.posteriors import Posteriors

# The nodes are the floats with 5 bits of mantissa, from 2^-16 to 2^64. The first chord starts at 0.
_DROPPED_BITS = 52 - 5
_FIRST_NODE = (1023 - 16) << 5
_NODES = 80 << 5
_CHORD_ERROR = 1e-4  # z is never this far above its chord.
_ROUNDING = 1e-12


@compiled_methods
class ChordBrackets(NamedTuple):
    schedule: Schedule
    chords: Floats  # The intercept and the slope, by node.
    arms: Records

    def are_exact(self) -> bool:
        return False

    def level_at(self, t: int) -> float:
        return self.schedule.odds_at(t)

    def follow(self, posteriors: Posteriors, arm: int) -> None:
        self.arms[arm].mean = posteriors.beliefs[arm].mean
        self.arms[arm].weight = posteriors.beliefs[arm].weight
        self.arms[arm].sd = posteriors.posterior_sd(arm)

    def bounds(self, arm: int, level: float) -> tuple[float, float]:
        belief = self.arms[arm]
        odds = scaled_odds(level, belief.weight)
        node = _node_below(odds)
        z = self.chords[node, 0] + self.chords[node, 1] * odds
        belief.rise = belief.sd * self.chords[node, 1] * odds  # For each unit of ln(odds).
        low = belief.mean + belief.sd * (z - _ROUNDING)
        high = belief.mean + belief.sd * (z + _CHORD_ERROR)
        return low, high

    def tighten(self, arm: int, level: float) -> None:
        pass

    def pace(self, arm: int, level: float) -> float:
        return self.arms[arm].rise / level


@inlined
def _node_below(odds: float) -> int:
    bits: Any = np.float64(odds).view(np.int64)
    return unsigned(max((bits >> _DROPPED_BITS) - _FIRST_NODE, 0))


@cache
def _chords() -> Floats:
    odds = ((_FIRST_NODE + np.arange(_NODES + 1)) << _DROPPED_BITS).view(np.float64)
    odds[0] = 0.0
    zs = np.array([gaussian_one_step(one) for one in odds.tolist()])
    slopes = np.diff(zs) / np.diff(odds)
    return np.column_stack([zs[:-1] - slopes * odds[:-1], slopes])


def chord_brackets(schedule: Schedule, arms: int) -> ChordBrackets:
    belief = fields(mean="f8", sd="f8", weight="f8", rise="f8")
    return ChordBrackets(schedule, _chords(), records(arms, belief))
