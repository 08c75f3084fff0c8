"""An index comes with what may be assumed of it, so that it need not always be computed."""

from enum import Enum, auto
from typing import NamedTuple, Protocol

from ogi.common.types import Floats, Record
from ogi.core.indices.brackets import BracketMaker
from ogi.core.indices.floors import Floor, NoFloor
from ogi.core.posteriors import Posteriors


class Formula(Protocol):
    def index_of(self, posteriors: Posteriors, arm: int, t: int) -> float:
        """Return a function of the arm's belief and t alone."""


class Scorer(Protocol):
    def prepare(self, posteriors: Posteriors, arm: int) -> None:
        """The belief about the arm has changed."""

    def fill_scores(self, posteriors: Posteriors, t: int, stream: Record, scores: Floats) -> None:
        """Write each arm's score at step t."""


class Trend(Enum):
    """How the index of an arm that is not pulled moves as the step t rises."""

    RISING = auto()  # It never falls.
    FALLING = auto()  # It never rises.
    STEADY = auto()  # It does not move between two restarts of the policy.
    NONE = auto()


class Index(NamedTuple):
    """A formula, with the facts about it that `selection` uses to skip computing it."""

    formula: Formula
    trend: Trend
    floor: Floor = NoFloor()
    slack: float = 0.0  # In posterior sds: how far an approximate index may go against its trend.
    brackets: BracketMaker | None = None
    is_in_means: bool = True  # Not if it only ranks the arms as some mean would, as a logit does.
    is_dear: bool = False  # Whether to solve it costs far more than to recall it from its memo.
