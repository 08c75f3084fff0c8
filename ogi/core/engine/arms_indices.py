"""A user's policy can read the same indices as the built-in policies do."""

from collections.abc import Callable
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from ogi.common.errors import OgiError
from ogi.common.types import Floats, Record
from ogi.core.compiler.jit import bound, compiled_methods, kernel, struct
from ogi.core.indices.exact import odds_and_lookahead
from ogi.core.indices.index import Formula
from ogi.core.indices.interpolation import TableIndex, table_reader
from ogi.core.indices.lookahead import UNDISCOUNTED
from ogi.core.indices.schedule import Countdown, Schedule
from ogi.core.indices.table import table_for
from ogi.core.posteriors import Posteriors
from ogi.core.problem import Problem

_MOST_READERS = 16


@compiled_methods
class AskedOdds(NamedTuple):
    """Stand-in for a schedule, which gives the odds that were last asked for."""

    state: Record

    def odds_at(self, t: int) -> float:
        return self.state.odds


def _fill_indices(formula: Formula, posteriors: Posteriors, t: int, out: Floats) -> None:
    for arm in range(len(out)):
        out[arm] = formula.index_of(posteriors, arm, t)


class BlockIndices:
    """Indices that last through a block of runs.

    An arm's place in a table is thus found again only when its belief changes.
    """

    def __init__(self, problem: Problem, posteriors: Posteriors) -> None:
        self._problem = problem
        self._posteriors = posteriors
        # By their tables, each with its kernel.
        self._readers: dict[int, tuple[TableIndex, Any]] = {}
        self._asked: Any = AskedOdds(struct(odds="f8"))
        self._solvers: dict[float, Callable[..., None] | None] = {UNDISCOUNTED: None}  # By depth.
        numbers = count(1)
        self._number_of = lru_cache(_MOST_READERS)(lambda odds: next(numbers))
        self._first_asked: tuple[int, set[float]] | None = None

    def at(self, t: int, discount: Any, lookahead: Any, remaining: Any) -> Floats:
        array, depth = odds_and_lookahead(discount, lookahead, remaining)
        if array.ndim:
            raise OgiError(
                "arms.index takes one discount, or one number of pulls remaining, for all the arms"
            )
        family = self._problem.family
        odds = float(array)
        out = np.empty(len(self._posteriors.beliefs))
        solver = self._solver(depth, out)
        if solver:
            self._asked.state["odds"] = odds
            # A memo knows the odds by their step, so a number of their own stands in for it.
            solver(self._number_of(odds), out)
            return out
        schedule: Schedule | Countdown
        if depth == UNDISCOUNTED:
            schedule = Countdown(0, int(odds) + 1)
        else:
            schedule = self._schedule(t, odds)
        table = table_for(family.table_spec, depth, schedule, range(1, 2))
        if id(table) not in self._readers:
            reader = table_reader(table, schedule, len(out))
            self._readers = dict(list(self._readers.items())[-_MOST_READERS:])
            self._readers[id(table)] = (
                reader,
                kernel(_fill_indices, reader, self._posteriors, 1, out),
            )
        reader, fill = self._readers[id(table)]
        fill(reader._replace(schedule=schedule), self._posteriors, 1, out)
        return out

    def _solver(self, depth: float, out: Floats) -> Callable[..., None] | None:
        """Return what solves this lookahead, with a memo for all the runs, unless a table must."""
        if depth not in self._solvers:
            index = self._problem.family.solved_index(self._asked, depth)
            self._solvers[depth] = None
            if index:
                self._solvers[depth] = bound(
                    _fill_indices, (index.formula, self._posteriors), 1, out
                )
        return self._solvers[depth]

    def _schedule(self, t: int, odds: float) -> Schedule:
        """A discount of the first step has its own slice, as `gittins` has.

        Later ones are read as `ogi`'s are.
        """
        first_step, first_odds = self._first_asked = self._first_asked or (t, set())
        if t == first_step:
            first_odds.add(odds)
        return Schedule(odds, 0.0 if odds in first_odds else 1.0)
