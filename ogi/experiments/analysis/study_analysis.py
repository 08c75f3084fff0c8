"""A study has one comparison, or one for each point of its sweep."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from ogi.common.errors import OgiError, refuse_unknown
from ogi.common.tables import Table
from ogi.common.words import option, swept_words
from ogi.core.metrics import METRICS
from ogi.experiments.analysis.comparison import Comparison, matching_label
from ogi.experiments.analysis.estimates import STORED_COLUMNS, Metric, summarise
from ogi.experiments.analysis.stopping import StoppingRule
from ogi.experiments.analysis.trial import Trial
from ogi.experiments.spec.study import shown_value
from ogi.experiments.store.files import SUMMARY, write_whole
from ogi.experiments.store.stored import StoredStudy

_OF_THE_BEST_ARM = {"simple_regret", "wrong", "p_best", "expected_loss"}


class StudyAnalysis:
    """Analysis of those experiments of a study that have runs, with notes on them all."""

    def __init__(self, study: StoredStudy, labels: Sequence[str] = ()) -> None:
        every = [(values, Comparison(stored, labels)) for values, stored in study.points]
        self.study = study
        self.points = [(values, comparison) for values, comparison in every if comparison.runs]
        self.comparisons = [comparison for _, comparison in self.points]
        self.notes = list(study.notes)
        for _, comparison in every:
            self.notes += comparison.notes()

    def require_runs(self) -> None:
        if not self.points:
            raise OgiError(
                f"{self.study.folder} is unfinished, with no runs to compare yet; "
                "run ogi simulate again"
            )

    def summary(
        self,
        baseline: str | None = None,
        trial: Trial | None = None,
        stop: StoppingRule | None = None,
        columns: Collection[str] = (),
        metric: Metric = "regret",
    ) -> list[dict[str, Any]]:
        """Return a record for each policy at each point of the sweep.

        It has any stored metrics of finding the best arm, and any others that `columns` names.
        """
        self.require_runs()
        summary = []
        for values, comparison in self.points:
            wanted = {*columns, *(set(comparison.spec.metrics) & _OF_THE_BEST_ARM)}
            if trial:
                wanted.discard("reward")  # A trial has a column of that name.
            extras = [name for name in METRICS if name in wanted]
            records = summarise(comparison, baseline, extras, metric)
            for series, record in zip(comparison.series, records, strict=True):
                if trial:
                    record |= trial.outcome(comparison, series, self.null_for(values, trial))
                if stop:
                    record.pop("wrong", None)
                    record |= stop.outcome(comparison, series)
                summary.append(values | record)
        return summary

    def null_for(self, values: Mapping[str, Any], trial: Trial) -> Comparison | None:
        """Return the point that has the trial's null values, and these values of any other keys."""
        if not trial.null:
            return None
        complaint = f"{option('null')} needs a swept key, not '{{}}'"
        refuse_unknown(map(str, trial.null), values, complaint)
        wanted = {**values, **{key: shown_value(value) for key, value in trial.null.items()}}
        for other, comparison in self.points:
            if other == wanted:
                return comparison
        raise OgiError(f"the sweep has no finished point with {swept_words(wanted)}")

    def named_points(self, with_study: bool = True) -> dict[str, Comparison]:
        """Return each experiment, by the study's name and its swept values."""
        if with_study or not self.study.is_sweep:
            start = [self.study.name]
        else:
            start = []
        return {
            ", ".join(filter(None, [*start, swept_words(values)])): comparison
            for values, comparison in self.points
        }

    def save_summaries(self) -> list[dict[str, Any]]:
        """Write summary.csv for each experiment and for a sweep, and return the whole summary."""
        everything = []
        for_sweep = []
        for values, comparison in self.points:
            of_best_arm = [name for name in comparison.spec.metrics if name in _OF_THE_BEST_ARM]
            records = summarise(comparison, extras=of_best_arm)
            stored = [{key: _rounded(record[key]) for key in STORED_COLUMNS} for record in records]
            if comparison.stored.folder:
                _save(comparison.stored.folder, stored)
            everything += [values | record for record in records]
            for_sweep += [values | record for record in stored]
        if self.study.is_sweep and self.study.folder:
            _save(self.study.folder, for_sweep)
        return everything


def _rounded(value: Any) -> Any:
    """Drop the last digits, which differ between processors and would change a committed file."""
    return float(f"{value:.10g}") if isinstance(value, float) else value


def _save(folder: Path, records: list[dict[str, Any]]) -> None:
    write_whole(folder, SUMMARY, Table(records).csv().encode())


def has_policy(study: StoredStudy, label: str) -> bool:
    return any(matching_label(label, stored.manifest.series) for _, stored in study.points)
