"""Where finished parts go: to a folder, or to memory."""

import time
from collections.abc import Collection
from pathlib import Path

from ogi.errors import OgiError
from ogi.store import files
from ogi.store.conflicts import series_changes, setting_changes
from ogi.store.manifest import MANIFEST, TABLES, DamagedManifest, Manifest, StoredSeries, SweepManifest, read_manifest
from ogi.store.parts import FinishedPart
from ogi.store.stored import StoredExperiment

_SAVING_SHARE = 0.02  # Of the time. A large manifest is saved less often.


def previous_manifest(folder: Path, overwrite: bool) -> Manifest | SweepManifest | None:
    """What a new run must agree with. This refuses a folder whose contents cannot be accounted for."""
    try:
        manifest = read_manifest(folder)
    except DamagedManifest:
        if not overwrite:
            raise
        return None
    if manifest is None and not overwrite and files.part_files(folder):
        raise OgiError(f"{folder} has parts but no {MANIFEST}; restore it, or use --overwrite or another name")
    return None if overwrite else manifest


def refusal(folder: Path, changes: list[str], redoable: Collection[str] = ()) -> OgiError:
    redo = f"{' '.join(f'--redo {label!r}' for label in redoable)} to replace only that, " if redoable else ""
    lines = "".join(f"\n  {change}" for change in changes)
    return OgiError(
        f"{folder} holds results that differ from this request:{lines}\n"
        f"Use {redo}--overwrite to replace them all, or another name (--set name=NEW) to keep both."
    )


class MemoryWriter:
    def __init__(self, wanted: Manifest) -> None:
        self.manifest, self.notes = wanted, list[str]()
        self._files: dict[str, bytes] = {}

    def begin(self) -> None:
        pass

    def add(self, series: StoredSeries, finished: FinishedPart) -> None:
        for table, content in finished.files.items():
            self._put(f"{table}/{series.file_name(finished.part)}", content)
        series.parts.append(finished.part)
        series.cpu_seconds += finished.part.cpu_seconds

    def save(self) -> None:
        pass

    def stored(self) -> StoredExperiment:
        return StoredExperiment(self.manifest, self._files.__getitem__, None, [])

    def _put(self, name: str, content: bytes) -> None:
        self._files[name] = content


class FolderWriter(MemoryWriter):
    """Creating one only looks. Nothing changes on disk until `begin`.

    A part is listed only after its files are in place, and `begin` removes unlisted ones. So a kill at any moment
    costs only the latest parts.
    """

    def __init__(self, wanted: Manifest, folder: Path, overwrite: bool, redo: Collection[str]) -> None:
        super().__init__(wanted)
        self.folder, self._discards, self._next_save = folder, overwrite, 0.0
        stored = previous_manifest(folder, overwrite)
        self.known_labels = [series.label for series in stored.series] if isinstance(stored, Manifest) else []
        if isinstance(stored, SweepManifest):
            raise refusal(folder, ["they are a sweep, and this is not"])
        if stored:
            kept = [series for series in stored.series if series.label not in redo and series.parts]
            self._discards = any(series.label in redo for series in stored.series)
            if kept:
                self._carry_over(stored, kept)

    def _carry_over(self, stored: Manifest, kept: list[StoredSeries]) -> None:
        wanted = self.manifest
        changes, changed_series = setting_changes(stored, wanted), series_changes(kept, wanted.series)
        if changes or changed_series:
            raise refusal(self.folder, [*changes, *changed_series.values()], () if changes else changed_series)
        positions = {series.label: position for position, series in enumerate(wanted.series)}
        for series in kept:
            series.retired = series.label not in positions
            if series.retired:
                wanted.series.append(series)
            else:
                self._drop_damaged(series)
                wanted.series[positions[series.label]] = series
        if any(series.missing(wanted.spec.runs) for series in wanted.series if not series.retired):
            self._check_versions(stored.versions)
        else:
            wanted.versions = stored.versions

    def _drop_damaged(self, series: StoredSeries) -> None:
        for part in list(series.parts):
            if path := files.damaged_file(self.folder, series, part):
                self.notes.append(
                    f"{path} is damaged or missing, so runs {part.start}-{part.stop - 1} are computed again"
                )
                series.parts.remove(part)
                series.cpu_seconds -= part.cpu_seconds

    def _check_versions(self, before: dict[str, str]) -> None:
        now = self.manifest.versions
        if before.get("numerics") != now["numerics"]:
            old, new = (f"ogi {versions.get('ogi')} ({versions.get('numerics')})" for versions in (before, now))
            raise refusal(self.folder, [f"they came from the numerical code of {old}, and this is {new}"])
        for package, version in now.items():
            used = before.get(package, version).split(", ")
            if version not in used:
                self.notes.append(
                    f"the stored runs used {package} {' and '.join(used)}, and the new ones use {version}"
                )
            now[package] = ", ".join(dict.fromkeys([*used, version]))

    def begin(self) -> None:
        if self._discards:
            files.remove_derived(self.folder)
        listed = {series.file_name(part) for series in self.manifest.series for part in series.parts}
        self.save()
        for path in files.part_files(self.folder):
            if path.name not in listed:
                path.unlink()
        for table in TABLES:
            (self.folder / table).mkdir(exist_ok=True)

    def add(self, series: StoredSeries, finished: FinishedPart) -> None:
        super().add(series, finished)
        if time.monotonic() >= self._next_save:
            self.save()

    def save(self) -> None:
        started = time.monotonic()
        for series in self.manifest.series:
            series.parts.sort(key=lambda part: part.start)
        files.write_whole(self.folder, MANIFEST, self.manifest.model_dump_json(indent=1).encode())
        self._next_save = started + (time.monotonic() - started) / _SAVING_SHARE

    def stored(self) -> StoredExperiment:
        return StoredExperiment.in_folder(self.manifest, self.folder, [])

    def _put(self, name: str, content: bytes) -> None:
        files.write_whole(self.folder, name, content)
