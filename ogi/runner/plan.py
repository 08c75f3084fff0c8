"""What a study still needs, given what is stored. Planning changes no results, so it can refuse before any work."""

import platform
import shutil
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from ogi import __version__, limits
from ogi.errors import OgiError, suggestion
from ogi.numerics.compile_cache import SOURCE_DIGEST
from ogi.runner.conflicts import refusal
from ogi.runner.reuse import Reuse
from ogi.runner.tasks import Task, cut_into_tasks
from ogi.spec.study import Experiment, Study
from ogi.store import files
from ogi.store.manifest import MANIFEST, ExperimentRecord, Manifest, StoredSeries, SweepManifest, SweepPoint, as_bytes
from ogi.store.stored import StoredStudy
from ogi.store.writers import FolderWriter, MemoryWriter, previous_manifest


class Job(NamedTuple):
    task: Task
    writer: MemoryWriter
    series: StoredSeries


@dataclass(frozen=True)
class Plan:
    study: Study
    folder: Path | None
    overwrite: bool
    writers: list[MemoryWriter]  # One for each experiment.
    notes: tuple[str, ...] = ()
    stored_labels: tuple[str, ...] = ()
    redone: tuple[Path, ...] = ()

    @property
    def sweep(self) -> SweepManifest:
        points = [SweepPoint(folder=experiment.name, values=experiment.point) for experiment in self.study.experiments]
        newest = max(writer.manifest.format_version for writer in self.writers)
        return SweepManifest(format_version=newest, name=self.study.name, title=self.study.title, points=points)

    @property
    def new_bytes(self) -> int:
        return sum(
            len(gap) * (10 * len(experiment.setting.checkpoints) + 24 * experiment.setting.arms)
            for experiment, _, _, gaps in self._gaps()
            for gap in gaps
        )

    def _gaps(self) -> list[tuple[Experiment, MemoryWriter, int, list[range]]]:
        return [
            (experiment, writer, position, writer.manifest.series[position].missing(experiment.runs))
            for experiment, writer in zip(self.study.experiments, self.writers, strict=True)
            for position in range(len(experiment.series))
        ]

    def jobs(self) -> list[Job]:
        """In each experiment early runs come first, so that if it is left unfinished its policies share most runs."""
        jobs = [
            Job(task, writer, writer.manifest.series[position])
            for experiment, writer, position, gaps in self._gaps()
            for task in cut_into_tasks(
                Task(experiment.setting, experiment.series[position], (), range(experiment.runs)), gaps
            )
        ]
        order = {writer: number for number, writer in enumerate(self.writers)}
        return sorted(jobs, key=lambda job: (order[job.writer], job.task.runs.start))

    def stored(self) -> StoredStudy:
        points = [
            (one.point, writer.stored()) for one, writer in zip(self.study.experiments, self.writers, strict=True)
        ]
        return StoredStudy(self.study.name, self.study.title, self.folder, points, self.study.is_sweep, self.notes)

    def begin(self) -> None:
        if self.folder and self.overwrite:
            for point in files.sweep_points(self.folder):
                files.remove_results(point)
        if self.folder and self.study.is_sweep:
            if self.overwrite:
                files.remove_results(self.folder)
            files.write_whole(self.folder, MANIFEST, as_bytes(self.sweep))
        for folder in self.redone:
            files.remove_derived(folder)
        for writer in self.writers:
            writer.begin()


def plan_study(study: Study, out: Path | None, overwrite: bool = False, redo: Collection[str] = ()) -> Plan:
    """The caller holds the lock on the study's folder."""
    if out is None:
        rows = sum(
            one.runs * len(one.series) * (one.setting.arms + len(one.setting.checkpoints)) for one in study.experiments
        )
        if rows > limits.ROWS_IN_MEMORY:
            raise OgiError(
                f"{rows:,} rows are over the limit of {limits.ROWS_IN_MEMORY:,} in memory; give a folder as out"
            )
        return Plan(study, None, False, [MemoryWriter(_wanted(experiment)) for experiment in study.experiments])
    folder = out / study.name
    if study.is_sweep and isinstance(previous_manifest(folder, overwrite), Manifest):
        raise refusal(folder, ["they are a single experiment, and this is a sweep"])
    writers, notes, labels, redone = list[MemoryWriter](), list[str](), list[str](), []
    for experiment in study.experiments:
        reuse = Reuse(experiment, _wanted(experiment), folder / experiment.name if study.is_sweep else folder)
        if isinstance(stored := previous_manifest(reuse.folder, overwrite), SweepManifest):
            raise refusal(folder, ["they are a sweep, and this is not"])
        own = [series.label for series in stored.series] if stored else []
        if stored:
            reuse.carry_over(stored, redo)
        writers.append(FolderWriter(reuse.wanted, reuse.folder))
        notes, labels = notes + reuse.notes, labels + own
        redone += [reuse.folder] if overwrite or set(own) & set(redo) else []
    return Plan(study, folder, overwrite, writers, tuple(notes), tuple(labels), tuple(redone))


def check_redo(plans: list[Plan], redo: Collection[str]) -> None:
    known = [series.label for plan in plans for experiment in plan.study.experiments for series in experiment.series]
    known += [label for plan in plans for label in plan.stored_labels]
    for label in set(redo) - set(known):
        raise OgiError(f"--redo: no policy has the label '{label}'; {suggestion(label, known)}")


def check_room(plans: list[Plan], out: Path) -> None:
    freed = sum(
        path.stat().st_size
        for plan in plans
        if plan.overwrite and plan.folder
        for path in plan.folder.rglob("part-*.parquet")
    )
    needed, free = sum(plan.new_bytes for plan in plans), shutil.disk_usage(out).free + freed
    if needed > free:
        raise OgiError(
            f"the results need about {needed / 1e6:,.1f} MB, and {out} has {free / 1e6:,.1f} MB free; "
            "make room, or lower runs or checkpoints"
        )


def _wanted(experiment: Experiment) -> Manifest:
    plain = {key: getattr(experiment, key) for key in ("name", "title", "description", "runs", "metrics")}
    spec = ExperimentRecord.model_validate(
        plain | {"setting": experiment.setting.record(), "plot": experiment.plot.record()}
    )
    series = [
        StoredSeries(
            label=one.label,
            name=one.name,
            parameters=one.parameters,
            revisions=one.revisions(experiment.setting),
            code_digest=one.code_digest,
        )
        for one in experiment.series
    ]
    return Manifest(spec=spec, versions=dict(_versions()), series=series)


@cache
def _versions() -> dict[str, str]:
    packages = {name: version(name) for name in ("numpy", "scipy", "numba", "pyarrow")}
    return {"ogi": __version__, "numerics": SOURCE_DIGEST, "python": platform.python_version(), **packages}
