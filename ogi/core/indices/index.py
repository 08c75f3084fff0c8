"""An index comes with what may be assumed of it, so that it need not always be computed."""

from enum import Enum, auto
from typing import NamedTuple, Protocol

from ogi.core.indices.floors import Floor, NoFloor
from ogi.core.posteriors import Posteriors


class Formula(Protocol):
    def index_of(self, posteriors: Posteriors, arm: int, t: int) -> float:
        """Return a function of the arm's belief and t alone."""


class Trend(Enum):
    RISING = auto()  # It never falls.
    FALLING = auto()  # It never rises.
    STEADY = auto()  # It does not move between two restarts of the policy.
    NONE = auto()


class Index(NamedTuple):
    formula: Formula
    trend: Trend
    floor: Floor = NoFloor()
    slack: float = 0.0  # In posterior sds: how far an approximate index may go against its trend.
