"""The policies of one experiment are compared on the runs that they share."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ogi.common.errors import OgiError, suggestion
from ogi.core.metrics import POSTERIOR_REGRET, WEIGHTED_REGRET
from ogi.experiments.setting import Setting
from ogi.experiments.spec.plot_options import PlotOptions
from ogi.experiments.store.manifest import Part, StoredSeries
from ogi.experiments.store.parts import ByRun, as_numpy
from ogi.experiments.store.stored import StoredExperiment

_VALUES_PER_BLOCK = 200_000
_ESTIMATES = {"regret": "sample", POSTERIOR_REGRET: "posterior", WEIGHTED_REGRET: "weighted"}


class Comparison:
    """A comparison has some policies of one experiment, and the runs that they all have.

    `labels` may pick any policies, retired ones too. By default they are those of the spec.
    """

    def __init__(self, stored: StoredExperiment, labels: Sequence[str] = ()) -> None:
        self.stored = stored
        self.spec = stored.manifest.spec
        self.setting = Setting.from_manifest(self.spec.setting)
        self.plot = PlotOptions(**self.spec.plot)
        self.where = stored.where
        self._asked = bool(labels)
        current = [series for series in stored.manifest.series if not series.retired]
        self._wanted = [find_series(stored, label) for label in dict.fromkeys(labels)] or current
        self.series = [series for series in self._wanted if series.parts]
        length = max((part.stop for series in self.series for part in series.parts), default=0)
        self.shared = np.ones(length, bool)
        for series in self.series:
            for gap in series.missing(length):
                self.shared[gap.start : gap.stop] = False
        self.runs = int(self.shared.sum())
        parts = [part for series in self.series for part in series.parts]
        # Beside sample regret, posterior regret would lose the pairing of a difference.
        self._has_posterior_regret = all(POSTERIOR_REGRET in part.sha256 for part in parts)

    def table_of(self, series: StoredSeries, metric: str) -> str:
        """Return the table that a metric's mean is estimated from."""
        if metric != "regret" or self.spec.estimate == "sample":
            return metric
        if self._has_posterior_regret:
            return POSTERIOR_REGRET
        if all(WEIGHTED_REGRET in part.sha256 for part in series.parts):
            return WEIGHTED_REGRET
        return metric

    def estimate_of(self, series: StoredSeries) -> str:
        """Return how the series' mean regret is estimated: "posterior", "weighted" or "sample"."""
        return _ESTIMATES[self.table_of(series, "regret")]

    def notes(self) -> list[str]:
        """Return what a reader must know before trusting the numbers."""
        notes = list(self.stored.damage)
        target = self.spec.runs
        behind = [series for series in self._wanted if series.missing(target, self.spec.metrics)]
        if behind:
            counts = ", ".join(f"{one.label} has {one.finished_runs():,}" for one in behind)
            notes.append(
                f"{self.where} is unfinished: of {target:,} runs, {counts}. "
                f"Policies are compared on the {self.runs:,} runs that they share; "
                "ogi simulate finishes it, unless it is told to overwrite or redo"
            )
        elif any(series.finished_runs() > target for series in self.series):
            notes.append(
                f"{self.where} keeps more runs than the {target:,} last asked for; "
                f"{self.runs:,} are shared and used"
            )
        retired = [f"'{series.label}'" for series in self.stored.manifest.series if series.retired]
        if retired and not self._asked:
            notes.append(
                f"{self.where} also keeps {', '.join(retired)}, no longer in the spec; "
                "--policy shows it"
            )
        return notes

    @property
    def default_baseline(self) -> str | None:
        """The spec's, if it is among the policies compared."""
        if self.plot.baseline in [series.label for series in self.series]:
            return self.plot.baseline
        return None

    def baseline(self, label: str) -> StoredSeries:
        series = find_series(self.stored, label)
        if series not in self.series:
            raise OgiError(
                f"the baseline '{label}' is not among the policies of {self.where} that have runs "
                "to compare"
            )
        return series

    def arm(self, name: str | int) -> int:
        """Find an arm by its name, or its number from 0."""
        names = [*self.spec.arm_names, *map(str, range(self.setting.arms))]
        if str(name) not in names:
            raise OgiError(f"{self.where} has no arm '{name}'; {suggestion(str(name), names)}")
        if isinstance(name, int):
            return name
        return names.index(str(name)) % self.setting.arms

    def shared_runs_of(
        self, series: StoredSeries, part: Part, table: str, *columns: str
    ) -> list[ByRun]:
        """Return each column with a row for each of the part's shared runs."""
        content = self.stored.table(series, part, table, list(columns))
        shared = self.shared[part.start : part.stop]
        return [as_numpy(content[column]).reshape(len(shared), -1)[shared] for column in columns]

    def by_run(self, series: StoredSeries, table: str, *columns: str) -> Iterator[list[ByRun]]:
        """Yield each part's shared runs."""
        for part in sorted(series.parts, key=lambda part: part.start):
            yield self.shared_runs_of(series, part, table, *columns)

    def blocks(self, series: StoredSeries, metric: str) -> Iterator[ByRun]:
        return in_blocks(values for (values,) in self.by_run(series, metric, metric))


def in_blocks(parts: Iterable[ByRun]) -> Iterator[ByRun]:
    """Yield the runs in blocks of one size.

    Two series then line up, and no sum depends on the sizes of their parts.
    """
    waiting: list[ByRun] = []
    for values in parts:
        size = max(1, _VALUES_PER_BLOCK // values.shape[1])
        joined = np.concatenate([*waiting, values])
        whole = len(joined) // size * size
        yield from (joined[start : start + size] for start in range(0, whole, size))
        waiting = [joined[whole:]]
    yield from filter(len, waiting)


def matching_label(label: str, series: Sequence[StoredSeries]) -> StoredSeries | None:
    """Find a series by its label.

    Failing that, one series may have it as its label or its policy's name in another letter case.
    """
    exact = [one for one in series if one.label == label]
    loose = [
        one
        for one in series
        if label.casefold() in (one.label.casefold(), one.name.casefold()) and not one.retired
    ]
    if exact or len(loose) == 1:
        return (exact or loose)[0]
    return None


def find_series(stored: StoredExperiment, label: str) -> StoredSeries:
    series = matching_label(label, stored.manifest.series)
    if series:
        return series
    known = suggestion(label, [one.label for one in stored.manifest.series])
    raise OgiError(f"{stored.where} has no policy labelled '{label}'; {known}")
