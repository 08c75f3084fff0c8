"""A user's own metric is a function of stored runs, which is called on a part at a time."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from ogi.common.errors import OgiError
from ogi.common.types import Floats, Integers
from ogi.experiments.analysis.comparison import Comparison
from ogi.experiments.store.manifest import Part, StoredSeries


class StoredRuns:
    """Some runs of one policy. Each table is read when it is first used."""

    def __init__(self, comparison: Comparison, series: StoredSeries, part: Part) -> None:
        self._comparison = comparison
        self._series = series
        self._part = part

    @cached_property
    def t(self) -> Integers:
        """The checkpoints."""
        return np.array(self._comparison.setting.checkpoints)

    @cached_property
    def means(self) -> Floats:
        """The true means, of shape (runs, arms)."""
        return self._read("arms", "mean")

    @cached_property
    def regret(self) -> Floats:
        """The regret so far, of shape (runs, checkpoints)."""
        return self._read("regret", "regret")

    @cached_property
    def pulls(self) -> Integers:
        """The pulls so far, of shape (runs, checkpoints, arms). The spec must store them."""
        setting = self._comparison.setting
        return self._read("pulls", "pulls").reshape(-1, len(setting.checkpoints), setting.arms)

    def _read(self, table: str, column: str) -> Any:
        (values,) = self._comparison.shared_runs_of(self._series, self._part, table, column)
        return values


OwnMetric = Callable[[StoredRuns], Any]


def name_of(metric: OwnMetric) -> str:
    name = getattr(metric, "__name__", "")
    return name if name.isidentifier() else "own_metric"


def own_values(comparison: Comparison, series: StoredSeries, metric: OwnMetric) -> Iterator[Floats]:
    """Yield the metric of each part's shared runs, of shape (runs, checkpoints)."""
    steps = comparison.setting.checkpoints
    for part in sorted(series.parts, key=lambda part: part.start):
        runs = part.start + np.flatnonzero(comparison.shared[part.start : part.stop])
        if not len(runs):
            continue
        returned = metric(StoredRuns(comparison, series, part))
        values = _checked(returned, name_of(metric), (len(runs), len(steps)))
        for row, column in np.argwhere(~np.isfinite(values))[:1]:
            raise OgiError(
                f"the metric {name_of(metric)} returned {values[row, column]} for run {runs[row]} "
                f"of '{series.label}' at step {steps[column]:,}; every value must be finite"
            )
        yield values


def _checked(returned: Any, name: str, shape: tuple[int, int]) -> Floats:
    wanted = f"the metric {name} must return numbers of shape (runs, checkpoints), here {shape}"
    try:
        values = np.ma.asarray(returned)
    except ValueError:
        raise OgiError(f"{wanted}, but its rows differ in length") from None
    if values.dtype.kind not in "biuf":
        raise OgiError(f"{wanted}, not {returned!r:.60}")
    if values.shape != shape:
        raise OgiError(f"{wanted}, not {values.shape}")
    return np.ma.filled(values.astype(np.float64), np.nan)
