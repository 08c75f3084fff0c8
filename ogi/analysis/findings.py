"""A study's comparisons: one, or one for each point of its sweep."""

from collections.abc import Sequence
from typing import Any

from ogi.analysis.comparison import Comparison, matching_label
from ogi.analysis.estimates import STORED_COLUMNS, summarise
from ogi.errors import OgiError
from ogi.store.files import SUMMARY, write_whole
from ogi.store.stored import StoredStudy
from ogi.tables import Table


class Findings:
    """`points` holds the experiments that have runs to compare. `notes` tells of all of them."""

    def __init__(self, study: StoredStudy, labels: Sequence[str] = ()) -> None:
        every = [(values, Comparison(stored, labels)) for values, stored in study.points]
        self.study, self.points = study, [(values, comparison) for values, comparison in every if comparison.runs]
        self.notes = [*study.notes, *(note for _, comparison in every for note in comparison.notes())]

    def require_runs(self) -> None:
        if not self.points:
            raise OgiError(f"{self.study.folder} is unfinished, with no runs to compare yet; run ogi simulate again")

    def summary(self, baseline: str | None = None) -> list[dict[str, Any]]:
        self.require_runs()
        return [values | record for values, comparison in self.points for record in summarise(comparison, baseline)]

    def save_summaries(self) -> list[dict[str, Any]]:
        """Write summary.csv for each experiment and for a sweep, and return the whole summary."""
        everything, for_sweep = [], []
        for values, comparison in self.points:
            records = summarise(comparison)
            stored = [{key: record[key] for key in STORED_COLUMNS} for record in records]
            if comparison.stored.folder:
                write_whole(comparison.stored.folder, SUMMARY, Table(stored).csv().encode())
            everything += [values | record for record in records]
            for_sweep += [values | record for record in stored]
        if self.study.is_sweep and self.study.folder:
            write_whole(self.study.folder, SUMMARY, Table(for_sweep).csv().encode())
        return everything


def has_policy(study: StoredStudy, label: str) -> bool:
    return any(matching_label(label, stored.manifest.series) for _, stored in study.points)
