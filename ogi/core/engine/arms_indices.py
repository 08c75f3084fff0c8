"""A user's policy can read the same indices as the built-in policies do."""

from typing import Any

import numpy as np

from ogi.common.errors import OgiError
from ogi.common.types import Floats
from ogi.core.compiler.jit import kernel
from ogi.core.indices.exact import odds_and_lookahead
from ogi.core.indices.interpolation import TableIndex, table_reader
from ogi.core.indices.lookahead import UNDISCOUNTED
from ogi.core.indices.schedule import Countdown, Schedule
from ogi.core.indices.table import table_for
from ogi.core.posteriors import Posteriors
from ogi.core.problem import Problem

_MOST_READERS = 16


def _fill_indices(reader: TableIndex, posteriors: Posteriors, out: Floats) -> None:
    for arm in range(len(out)):
        out[arm] = reader.index_of(posteriors, arm, 1)


class BlockIndices:
    """Indices that last through a block of runs.

    An arm's place in a table is thus found again only when its belief changes.
    """

    def __init__(self, problem: Problem, posteriors: Posteriors) -> None:
        self._problem = problem
        self._posteriors = posteriors
        # By their tables, each with its kernel.
        self._readers: dict[int, tuple[TableIndex, Any]] = {}
        self._is_solved: dict[float, bool] = {UNDISCOUNTED: False}
        self._first_asked: tuple[int, set[float]] | None = None

    def at(self, t: int, discount: Any, lookahead: Any, remaining: Any) -> Floats:
        """Return every arm's index at step t."""
        array, depth = odds_and_lookahead(discount, lookahead, remaining)
        if array.ndim:
            raise OgiError(
                "arms.index takes one discount, or one number of pulls remaining, for all the arms"
            )
        family = self._problem.family
        beliefs = self._posteriors.beliefs
        odds = float(array)
        if depth not in self._is_solved:
            self._is_solved[depth] = family.solved_index(Schedule(odds, 0.0), depth, 0) is not None
        if self._is_solved[depth]:
            noise_sd = np.resize(self._problem.noise_sd, len(beliefs))
            first, second = family.parameters(beliefs)
            return family.states(first, second, noise_sd).index(discount, depth)
        schedule: Schedule | Countdown
        if depth == UNDISCOUNTED:
            schedule = Countdown(0, int(odds) + 1, 1, 0)
        else:
            schedule = self._schedule(t, odds)
        table = table_for(family.table_spec, depth, schedule, range(1, 2))
        out = np.empty(len(beliefs))
        if id(table) not in self._readers:
            reader = table_reader(table, schedule, len(out))
            self._readers = dict(list(self._readers.items())[-_MOST_READERS:])
            self._readers[id(table)] = reader, kernel(_fill_indices, reader, self._posteriors, out)
        reader, fill = self._readers[id(table)]
        fill(reader._replace(schedule=schedule), self._posteriors, out)
        return out

    def _schedule(self, t: int, odds: float) -> Schedule:
        """A discount of the first step has its own slice, as `gittins` has.

        Later ones are read as `ogi`'s are.
        """
        first_step, first_odds = self._first_asked = self._first_asked or (t, set())
        if t == first_step:
            first_odds.add(odds)
        return Schedule(odds, 0.0 if odds in first_odds else 1.0)
