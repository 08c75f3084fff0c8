"""A plan says what a study still needs, given what is stored.

Planning changes no results, so it can refuse before any work.
"""

import heapq
import shutil
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from ogi.common import limits
from ogi.common.errors import OgiError, refuse_unknown
from ogi.common.words import listed, option
from ogi.core.metrics import OPTIONAL_METRICS
from ogi.experiments.runner.conflicts import refusal
from ogi.experiments.runner.reuse import Reuse
from ogi.experiments.runner.tasks import Task, cut_into_tasks
from ogi.experiments.runner.unstated_prior import check_unstated_prior
from ogi.experiments.spec.study import Experiment, Study
from ogi.experiments.store import files
from ogi.experiments.store.discards import Discard
from ogi.experiments.store.manifest import (
    Manifest,
    StoredSeries,
    SweepManifest,
    SweepPoint,
)
from ogi.experiments.store.stored import StoredStudy
from ogi.experiments.store.writer import Writer, previous_manifest

# A little above what parquet needs. An arm's row has more columns.
_BYTES_PER_ROW = 10
_BYTES_PER_ARM = 14


class MissingRuns(NamedTuple):
    whole: Task
    gaps: list[range]
    writer: Writer
    series: StoredSeries
    copies: list["MissingRuns"]  # Other points of the sweep lack the very same runs.

    @property
    def runs(self) -> int:
        return sum(map(len, self.gaps))

    @property
    def seconds(self) -> float:
        return self.runs * self.whole.seconds_per_run

    @property
    def rows(self) -> int:
        return self.runs * self.whole.rows_per_run

    def tasks(self) -> Iterator[tuple[Task, "MissingRuns"]]:
        return ((task, self) for task in cut_into_tasks(self.whole, self.gaps))


@dataclass
class Plan:
    """A study, with what each of its experiments keeps of the stored results."""

    study: Study
    folder: Path | None
    reuses: list[Reuse]

    def missing_runs(self) -> list[list[MissingRuns]]:
        return [list(_missing_runs(reuse.experiment, reuse.writer)) for reuse in self.reuses]

    def users_work(self) -> list[Task]:
        """Return the whole task of each series of users' code that it plays, or plays again."""
        replayed = [replay.whole for reuse in self.reuses for replay in reuse.replays]
        missing = chain.from_iterable(self.missing_runs())
        return replayed + [one.whole for one in missing if one.gaps and one.whole.users_code]

    def stored(self) -> StoredStudy:
        return StoredStudy(
            name=self.study.name,
            title=self.study.title,
            folder=self.folder,
            points=[(reuse.experiment.point, reuse.writer) for reuse in self.reuses],
            is_sweep=self.study.is_sweep,
            notes=tuple(dict.fromkeys(note for reuse in self.reuses for note in reuse.notes)),
        )

    def begin(self) -> None:
        """Make the first changes on disk, once nothing can be refused any more."""
        if self.folder and self.study.is_sweep:
            points = [
                SweepPoint(folder=one.name, values=one.point) for one in self.study.experiments
            ]
            sweep = SweepManifest(name=self.study.name, title=self.study.title, points=points)
            files.write_manifest(self.folder, sweep)
        for reuse in self.reuses:
            for series, label in reuse.new_labels:
                reuse.writer.relabel(series, label)
        self.tidy()

    def tidy(self) -> None:
        with ExitStack() as all_of_them:  # One that fails must not keep the others from saving.
            for reuse in self.reuses:
                all_of_them.callback(reuse.writer.tidy)


def _missing_runs(experiment: Experiment, writer: Writer) -> Iterator[MissingRuns]:
    # The manifest also lists retired series, which come last and lack nothing.
    for series, stored in zip(experiment.series, writer.manifest.series, strict=False):
        has_twins = bool(stored.has_twins) and experiment.allows_twins
        whole = replace(Task.whole(experiment, series), has_twins=has_twins)
        gaps = stored.missing(experiment.runs, whole.tables)
        yield MissingRuns(whole, gaps, writer, stored, copies=[])


def without_repeats(by_experiment: list[list[MissingRuns]]) -> list[list[MissingRuns]]:
    """Keep one copy of the runs that several points lack, as a tuned policy's baselines do."""
    first_with: dict[str, MissingRuns] = {}
    kept: list[list[MissingRuns]] = []
    for of_experiment in by_experiment:
        kept.append([])
        for missing in of_experiment:
            spec = missing.writer.manifest.spec
            request = spec.model_dump_json(
                include={"setting", "runs", "metrics", "estimate", "world_digest"}
            )
            series = missing.series.model_dump_json(exclude={"parts", "cpu_seconds", "colour"})
            first = first_with.setdefault(f"{request}{series}{missing.gaps}", missing)
            if first is missing:
                kept[-1].append(missing)
            else:
                first.copies.append(missing)
    return kept


def in_order(
    missing_runs: list[list[MissingRuns]], of_users_code: bool
) -> Iterator[tuple[Task, MissingRuns]]:
    """Yield the tasks, made as they are asked for.

    Early runs come first, so an unfinished experiment's policies share most.
    """
    for of_experiment in missing_runs:
        wanted = [one for one in of_experiment if bool(one.whole.users_code) == of_users_code]
        yield from heapq.merge(*map(MissingRuns.tasks, wanted), key=lambda pair: pair[0].runs.start)


def plan_in_memory(study: Study) -> Plan:
    for experiment in study.experiments:
        check_unstated_prior(experiment)
    plan = Plan(study, None, [Reuse(experiment, None) for experiment in study.experiments])
    rows = sum(missing.rows for of_experiment in plan.missing_runs() for missing in of_experiment)
    if rows > limits.ROWS_IN_MEMORY:
        raise OgiError(
            f"{rows:,} rows are over the limit of {limits.ROWS_IN_MEMORY:,} in memory; "
            "give a folder as out"
        )
    return plan


def plan_in_folder(study: Study, folder: Path, discard: Discard) -> Plan:
    """Plan a study beside its stored results. The caller holds the lock on the folder."""
    if study.is_sweep:
        stored = previous_manifest(folder, discard.everything)
        if isinstance(stored, Manifest):
            raise refusal(folder, ["they are a single experiment, and this is a sweep"])
        study = study.with_named_points(stored.points if stored else ())
    folders = [folder / one.name if study.is_sweep else folder for one in study.experiments]
    files.check_path_length(folder, max(folders, key=lambda own: len(own.name)))
    reuses = [_reuse(*pair, discard) for pair in zip(study.experiments, folders, strict=True)]
    return Plan(study, folder, reuses)


def _reuse(experiment: Experiment, folder: Path, discard: Discard) -> Reuse:
    stored = previous_manifest(folder, discard.everything)
    if isinstance(stored, SweepManifest):
        raise OgiError(
            f"{folder} holds a sweep over {' and '.join(stored.points[0].values)}, "
            "and this request is a single experiment. List its value in the sweep to add it there, "
            f"or give it another name ({option('set', {'name': 'NEW'})})."
        )
    if stored is None:
        check_unstated_prior(experiment)
        return Reuse(experiment, folder)

    # A part is replaced whole, so a metric that has left the spec must be found again to be kept.
    redone = discard.labels_among(stored.series)
    kept_series = [series for series in stored.series if series.label not in redone]
    tables = {table for series in kept_series for part in series.parts for table in part.sha256}
    metrics = tuple(name for name in OPTIONAL_METRICS if name in {*tables, *experiment.metrics})
    unlisted = [name for name in metrics if name not in experiment.metrics]
    reuse = Reuse(replace(experiment, metrics=metrics), folder)
    if unlisted:
        reuse.notes.append(
            f"{folder} also keeps {listed(unlisted)}, no longer in the spec's metrics"
        )
    reuse.carry_over(stored, redone)
    return reuse


def check_redo(plans: list[Plan], redo: Collection[str]) -> None:
    reuses = [reuse for plan in plans for reuse in plan.reuses]
    series = [one for reuse in reuses for one in [*reuse.wanted.series, *reuse.stored_series]]
    unknown = [word for word in redo if not Discard(labels=[word]).labels_among(series)]
    known = [word for one in series for word in (one.name, one.label)]
    refuse_unknown(unknown, known, f"{option('redo')}: no policy has the label or name '{{}}'")


def check_room(plans: list[Plan], out: Path, cleared: list[str]) -> None:
    freed = sum(
        path.stat().st_size for name in cleared for path in (out / name).rglob("part-*.parquet")
    )
    missing_runs = [one for plan in plans for one in chain.from_iterable(plan.missing_runs())]
    needed = sum(
        _BYTES_PER_ROW * missing.rows
        + _BYTES_PER_ARM * missing.runs * missing.whole.experiment.setting.arms
        for missing in missing_runs
    )
    free = shutil.disk_usage(out).free + freed
    if needed > free:
        raise OgiError(
            f"the results need about {needed / 1e6:,.1f} MB, "
            f"and {out} has {free / 1e6:,.1f} MB free; make room, or lower runs or checkpoints"
        )
