"""Index policies that decide from bounds, and pull exactly the arms that scoring every arm would.

An idle arm's index never falls as t rises, so its index at a later step, its *expiry*, is a *ceiling* until then.
The arm just pulled, the *leader*, has a *floor* that is cheap to keep. While that floor is above every ceiling, the
leader is pulled again and no index is computed. Otherwise a contest computes indices, for overlapping arms only.
"""

import math
from typing import Any, NamedTuple, Protocol

import numpy as np

from ogi.families.beliefs import Posteriors, alike
from ogi.families.setting import Setting
from ogi.numerics.compilation import (
    Integers,
    Record,
    Records,
    compiled,
    compiled_methods,
    fields,
    inlined,
    rarely_called,
    records,
)
from ogi.numerics.streams import pick
from ogi.policies.selection.ceilings import empty_tree, expire_all, expiry_of, set_ceiling, withdraw

# `span` is about how many steps a ceiling is set to last. Arms with the same belief need only one ceiling, so all but
# one of them wait outside the tree, and name that one as their `spokesman`.
_SEAT = fields(span="i8", index="f8", indexed_at="i8", spokesman="i4", has_twins="?", contending="?")
_FIRST_SPAN, _RELAXATION = 32, 4
_widened: Any = np.int64  # One integer type for arms, so that each helper is compiled once.


class Index(Protocol):
    def index_of(self, posteriors: Posteriors, arm: int, t: int) -> float:
        """A function of the arm's belief and t alone, which never falls as t rises."""


class Floor(Protocol):
    def anchor(self, posteriors: Posteriors, arm: int, t: int, index: float, rival: float) -> None:
        """`arm` leads at step t with this index. `rival` is the highest ceiling."""

    def stays_above(self, posteriors: Posteriors, arm: int, rival: float) -> bool:
        """True only if the index of the anchored arm, which has been pulled since, is surely above `rival`."""


@compiled_methods
class Race(NamedTuple):
    formula: Index
    floor: Floor
    horizon: int
    state: Record
    tree: Records
    seats: Records
    contenders: Integers

    def restart(self, posteriors: Posteriors) -> None:
        self.state.leader = -1
        expire_all(self.tree)
        for arm in range(len(self.seats)):
            seat = self.seats[arm]
            seat.span, seat.indexed_at, seat.spokesman, seat.has_twins = _FIRST_SPAN, 0, arm, False

    def choose(self, posteriors: Posteriors, t: int, stream: Record) -> int:
        root, leader = self.tree[1], self.state.leader
        if t <= root.expiry and self.floor.stays_above(posteriors, leader, root.ceiling):
            return leader
        return _contest(self, posteriors, t, stream)

    def notice(self, posteriors: Posteriors, arm: int) -> None:
        pass


def race(setting: Setting, formula: Index, floor: Floor) -> Race:
    state, seats = records(1, fields(leader="i8"))[0], records(setting.arms, _SEAT)
    return Race(
        formula, floor, setting.horizon, state, empty_tree(setting.arms), seats, np.zeros(setting.arms, np.int64)
    )


@inlined
def _index_now(race: Race, posteriors: Posteriors, arm: int, t: int) -> float:
    seat = race.seats[arm]
    if seat.indexed_at != t:
        seat.index, seat.indexed_at = race.formula.index_of(posteriors, arm, t), t
    return seat.index


@inlined
def _seat(race: Race, posteriors: Posteriors, arm: int, t: int) -> None:
    """Give the arm a ceiling. Expiries are round numbers, so that runs ask for the same ones."""
    span = race.seats[arm].span
    expiry = min((t + (span >> 1)) | (span - 1) >> 1, race.horizon)
    ceiling = _index_now(race, posteriors, arm, t) if expiry == t else race.formula.index_of(posteriors, arm, expiry)
    set_ceiling(race.tree, arm, ceiling, expiry)


@inlined
def _shorten(race: Race, arm: int, t: int, share: float) -> None:
    """The arm's ceiling would have been low enough with about this share of its life."""
    seat, life = race.seats[arm], expiry_of(race.tree, arm) - t
    seat.span >>= 1
    while seat.span > 1 and seat.span > share * life:
        seat.span >>= 1


@inlined
def _contest(race: Race, posteriors: Posteriors, t: int, stream: Record) -> int:
    root, leader, contenders = race.tree[1], race.state.leader, race.contenders
    while root.expiry < t:
        seat = race.seats[root.earliest]
        seat.span = min(seat.span * _RELAXATION, 2**40)
        _seat(race, posteriors, _widened(root.earliest), t)
    best, count = -math.inf, 0
    if leader >= 0:
        if race.floor.stays_above(posteriors, leader, root.ceiling):
            return leader
        best, contenders[0], count = _index_now(race, posteriors, leader, t), leader, 1

    # The contenders are out of the tree, and have index `best`. When the loop ends, every other arm is surely lower.
    while root.ceiling >= best:
        arm = _widened(root.highest)
        index = _index_now(race, posteriors, arm, t)
        if index < best:
            _shorten(race, arm, t, (best - index) / (root.ceiling - index))
            _seat(race, posteriors, arm, t)
            continue
        withdraw(race.tree, arm)
        while index > best and count > 0:
            count -= 1
            _seat(race, posteriors, contenders[count], t)
        best, contenders[count], count = index, arm, count + 1

    leader = contenders[0]
    if count > 1 or race.seats[leader].has_twins:
        leader = _break_tie(race, posteriors, t, count, stream)
    race.state.leader = leader
    race.floor.anchor(posteriors, leader, t, best, root.ceiling)
    return leader


@compiled
def _break_tie(race: Race, posteriors: Posteriors, t: int, count: int, stream: Record) -> int:
    """Draw one of the contenders and their twins, in the order of the arms, and seat the rest."""
    rarely_called()
    seats, tied = race.seats, 0
    for k in range(count):
        seats[race.contenders[k]].contending = True
    for arm in range(len(seats)):
        if seats[seats[arm].spokesman].contending:
            race.contenders[tied], tied = arm, tied + 1
    winner, spokesman = race.contenders[pick(stream, tied)], -1
    for k in range(tied):
        arm = race.contenders[k]
        seats[arm].spokesman, seats[arm].has_twins, seats[arm].contending = arm, False, False
        if arm == winner:
            continue
        if spokesman >= 0 and alike(posteriors.beliefs[arm], posteriors.beliefs[spokesman]):
            seats[arm].spokesman, seats[spokesman].has_twins = spokesman, True
        else:
            spokesman = arm
            _seat(race, posteriors, arm, t)
    return winner
