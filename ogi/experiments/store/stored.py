"""Read stored results, part by part."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from ogi.common.errors import OgiError
from ogi.core.metrics import POSTERIOR_REGRET, WEIGHTED_REGRET
from ogi.experiments.store.discards import is_being_discarded
from ogi.experiments.store.files import drop_damaged
from ogi.experiments.store.manifest import MANIFEST, Manifest, Part, StoredSeries, read_manifest
from ogi.experiments.store.parts import decode

_NEEDS = {
    POSTERIOR_REGRET: "it needs means drawn from a prior, one play, and ogi 0.5.0 or later",
    WEIGHTED_REGRET: "it needs fixed means, one play, 100 runs, and a policy that twins help",
}


class StoredExperiment:
    """One experiment, in a folder or else in memory. Its manifest lists sound parts only."""

    def __init__(self, manifest: Manifest, folder: Path | None, damage: Sequence[str] = ()) -> None:
        self.manifest = manifest
        self.folder = folder
        self.damage = damage
        self._absolute = folder and folder.absolute()  # The working folder may change later.
        self._in_memory: dict[str, bytes] = {}

    @property
    def where(self) -> str:
        return str(self.folder or self.manifest.spec.name)

    def tables(
        self, series: StoredSeries, table: str, columns: list[str] | None = None
    ) -> Iterator[tuple[Part, pa.Table]]:
        """Yield the parts of a table in the order of their runs."""
        for part in sorted(series.parts, key=lambda part: part.start):
            yield part, self.table(series, part, table, columns)

    def table(
        self, series: StoredSeries, part: Part, table: str, columns: list[str] | None = None
    ) -> pa.Table:
        """Read one table of one part, and check that it is what was written."""
        name = f"{table}/{series.file_name(part)}"
        if table not in part.sha256:
            remedy = _NEEDS.get(table, f"add `metrics: [{table}]` to the spec, and simulate again")
            raise OgiError(f"{self.where} has no {table} for '{series.label}'; {remedy}")
        try:
            if self._absolute:
                content = (self._absolute / name).read_bytes()
            else:
                content = self._in_memory[name]
        except FileNotFoundError:
            content = b""
        if hashlib.sha256(content).hexdigest() != part.sha256[table]:
            raise OgiError(
                f"{self.folder}/{name} has changed since these results were opened; load them again"
            )
        return decode(content, columns)


@dataclass(frozen=True)
class StoredStudy:
    """The results of one spec.

    Each experiment comes with its swept values, which are empty if there is no sweep.
    """

    name: str
    title: str
    folder: Path | None
    points: list[tuple[dict[str, Any], StoredExperiment]]
    is_sweep: bool = False
    notes: tuple[str, ...] = ()


def open_study(folder: Path) -> StoredStudy:
    """Open the experiment or the sweep in this folder, leaving out any damaged parts."""
    if is_being_discarded(folder):
        note = (
            f"{folder} is unfinished: its old results were being discarded; "
            "ogi simulate finishes that"
        )
        return StoredStudy(folder.name, folder.name, folder, [], notes=(note,))
    manifest = read_manifest(folder)
    if isinstance(manifest, Manifest):
        only_point: tuple[dict[str, Any], StoredExperiment] = {}, _open_experiment(manifest, folder)
        return StoredStudy(manifest.spec.name, manifest.spec.title, folder, [only_point])
    assert manifest, "result_folders gives only folders with a manifest"
    points = []
    notes = []
    for point in manifest.points:
        own = read_manifest(folder / point.folder)
        if isinstance(own, Manifest):
            points.append((point.values, _open_experiment(own, folder / point.folder)))
        else:
            notes.append(f"{folder} is unfinished: {point.folder} has not been started")
    return StoredStudy(manifest.name, manifest.title, folder, points, True, tuple(notes))


def _open_experiment(manifest: Manifest, folder: Path) -> StoredExperiment:
    damage = [
        f"{path} is damaged or missing, so it is left out; ogi simulate will compute it again"
        for series in manifest.series
        for path in drop_damaged(folder, series)
    ]
    return StoredExperiment(manifest, folder, damage)


def result_folders(folder: Path) -> list[Path]:
    """Return `folder` if it is an experiment or a sweep, or else those inside it."""
    if not folder.is_dir():
        raise OgiError(
            f"{folder} is not a folder; run ogi simulate first, or give the folder that it wrote"
        )
    if (folder / MANIFEST).exists():
        return [folder]
    inside = sorted(path.parent for path in folder.glob(f"*/{MANIFEST}"))
    if inside:
        return inside
    raise OgiError(f"{folder} holds no stored results (no {MANIFEST}); run ogi simulate first")
