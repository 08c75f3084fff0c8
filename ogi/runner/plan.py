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
from ogi.numerics.compilation import numerics_version
from ogi.runner.tasks import Task, cut_into_tasks
from ogi.spec.study import Experiment, Study
from ogi.store import files
from ogi.store.manifest import MANIFEST, ExperimentRecord, Manifest, StoredSeries, SweepManifest, SweepPoint
from ogi.store.parts import bytes_per_run
from ogi.store.stored import StoredStudy
from ogi.store.writers import FolderWriter, MemoryWriter, previous_manifest, refusal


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

    @property
    def sweep(self) -> SweepManifest:
        points = [SweepPoint(folder=experiment.name, values=experiment.point) for experiment in self.study.experiments]
        return SweepManifest(name=self.study.name, title=self.study.title, points=points)

    @property
    def new_bytes(self) -> int:
        return sum(
            len(gap) * bytes_per_run(experiment.setting) for experiment, _, _, gaps in self._gaps() for gap in gaps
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
            for task in cut_into_tasks(experiment.setting, experiment.series[position], experiment.runs, gaps)
        ]
        order = {writer: number for number, writer in enumerate(self.writers)}
        return sorted(jobs, key=lambda job: (order[job.writer], job.task.runs.start))

    def stored(self) -> StoredStudy:
        points = [
            (one.point, writer.stored()) for one, writer in zip(self.study.experiments, self.writers, strict=True)
        ]
        notes = tuple(note for writer in self.writers for note in writer.notes)
        return StoredStudy(self.study.name, self.study.title, self.folder, points, self.study.is_sweep, notes)

    def begin(self) -> None:
        if self.folder and self.overwrite:
            for point in files.sweep_points(self.folder):
                files.remove_results(point)
        if self.folder and self.study.is_sweep:
            if self.overwrite:
                files.remove_results(self.folder)
            files.write_whole(self.folder, MANIFEST, self.sweep.model_dump_json(indent=1).encode())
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
    writers = [
        FolderWriter(_wanted(experiment), folder / experiment.name if study.is_sweep else folder, overwrite, redo)
        for experiment in study.experiments
    ]
    return Plan(study, folder, overwrite, list(writers))


def check_redo(plans: list[Plan], redo: Collection[str]) -> None:
    writers = [writer for plan in plans for writer in plan.writers if isinstance(writer, FolderWriter)]
    known = [
        label for writer in writers for label in [*writer.known_labels, *(one.label for one in writer.manifest.series)]
    ]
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
    spec = ExperimentRecord(**{key: getattr(experiment, key) for key in ExperimentRecord.model_fields})
    series = [
        StoredSeries(label=one.label, name=one.name, parameters=one.parameters, code_digest=one.code_digest)
        for one in experiment.series
    ]
    return Manifest(spec=spec, versions=dict(_versions()), series=series)


@cache
def _versions() -> dict[str, str]:
    packages = {name: version(name) for name in ("numpy", "scipy", "numba", "pyarrow")}
    return {"ogi": __version__, "numerics": numerics_version(), "python": platform.python_version(), **packages}
