"""The plain way to play: score every arm at every step, and pull the highest."""

from typing import NamedTuple, Protocol

import numpy as np

from ogi.families.beliefs import Family
from ogi.families.setting import Setting
from ogi.numerics.compilation import Floats, Record, compiled_methods, inlined
from ogi.numerics.streams import pick


class Scorer(Protocol):
    def fill_scores(self, arms: Family, t: int, stream: Record, scores: Floats) -> None: ...


@inlined
def highest(scores: Floats, stream: Record) -> int:
    """The arm with the highest score. Ties are broken uniformly at random."""
    best, winner, tied = scores[0], 0, 0
    for arm in range(1, len(scores)):
        winner = arm if scores[arm] > best else winner
        best = max(best, scores[arm])
    for arm in range(len(scores)):
        tied += scores[arm] == best
    for _ in range(pick(stream, tied)):
        winner += 1
        while scores[winner] != best:
            winner += 1
    return winner


@compiled_methods
class Scoreboard(NamedTuple):
    scorer: Scorer
    scores: Floats

    def restart(self, arms: Family) -> None:
        pass

    def choose(self, arms: Family, t: int, stream: Record) -> int:
        self.scorer.fill_scores(arms, t, stream, self.scores)
        return highest(self.scores, stream)

    def notice(self, arms: Family, arm: int) -> None:
        pass


def scoreboard(setting: Setting, scorer: Scorer) -> Scoreboard:
    return Scoreboard(scorer, np.zeros(setting.arms))
