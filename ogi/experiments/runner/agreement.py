"""Compare two plays of the same runs."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from ogi.common.types import Mask
from ogi.experiments.store.manifest import BASIC_TABLES
from ogi.experiments.store.parts import FinishedPart, as_numpy, decode

Tables = Mapping[str, pa.Table]  # The basic tables of some runs, by name.
_ROUNDING = 1e-12  # Of a column's largest value. Another processor may round a mean differently.


def basic_tables(finished: FinishedPart) -> Tables:
    return {name: decode(finished.files[name]) for name in BASIC_TABLES}


def differing_runs(one: Tables, other: Tables, runs: range) -> Mask:
    """Tell for each of these runs, which both hold, whether any of its numbers differ."""
    differs = np.zeros(len(runs), bool)
    for name in BASIC_TABLES:
        for column in one[name].drop_columns("policy").column_names:
            before = _by_run(one[name], column, runs)
            after = _by_run(other[name], column, runs)
            differs |= (abs(after - before) > _ROUNDING * abs(before).max()).any(axis=1)
    return differs


def _by_run(table: pa.Table, column: str, runs: range) -> np.ndarray:
    numbers = as_numpy(table["run"])
    is_wanted = (runs.start <= numbers) & (numbers < runs.stop)
    return as_numpy(table[column])[is_wanted].reshape(len(runs), -1)
