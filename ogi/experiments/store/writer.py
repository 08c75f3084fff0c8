"""A writer puts finished parts in a folder, or keeps them in memory."""

import time
from pathlib import Path

from ogi.common.errors import OgiError
from ogi.common.files import delete_file
from ogi.common.words import option
from ogi.experiments.store import files
from ogi.experiments.store.manifest import (
    BASIC_TABLES,
    MANIFEST,
    DamagedManifest,
    Manifest,
    StoredSeries,
    SweepManifest,
    read_manifest,
)
from ogi.experiments.store.parts import FinishedPart, labelled
from ogi.experiments.store.stored import StoredExperiment

_SAVING_SHARE = 0.02  # Of the time. A large manifest is saved less often.


def previous_manifest(folder: Path, overwrite: bool) -> Manifest | SweepManifest | None:
    """Return what a new run must agree with, or refuse a folder that it cannot account for."""
    try:
        manifest = read_manifest(folder)
    except DamagedManifest:
        if not overwrite:
            raise
        return None
    if manifest is None and not overwrite and files.part_files(folder):
        raise OgiError(
            f"{folder} has parts but no {MANIFEST}; "
            f"restore it, or use {option('overwrite', True)} or another name"
        )
    if overwrite:
        return None
    return manifest


class Writer(StoredExperiment):
    """A stored experiment that takes more parts.

    A part is listed only after its files are in place, and unlisted files are removed. So a kill at
    any moment costs only the latest parts.
    """

    _next_save = 0.0

    def add(self, series: StoredSeries, finished: FinishedPart) -> None:
        """Add a part, in place of any that has the same runs in fewer tables."""
        new = finished.part
        self._put(series, finished)
        others = [old for old in series.parts if old.stop <= new.start or new.stop <= old.start]
        series.keep([new, *others])
        if self.folder and time.monotonic() >= self._next_save:
            self._save(self.folder)

    def relabel(self, series: StoredSeries, label: str) -> None:
        """Give a series another label. Its old files stay listed on disk until `tidy`."""
        assert self.folder
        renamed = series.model_copy(update={"label": label})
        parts = []
        for part in series.parts:
            tables = {
                name: self.table(series, part, name).drop_columns("policy") for name in part.sha256
            }
            finished = labelled(label, part.runs, tables, part.cpu_seconds)
            self._put(renamed, finished)
            parts.append(finished.part)
        files.remove_derived(self.folder)
        series.label = label
        series.parts = parts

    def tidy(self) -> None:
        """Leave the folder in order, whether or not its results are finished."""
        if not self.folder:
            return
        self._save(self.folder)
        for table in BASIC_TABLES:
            (self.folder / table).mkdir(exist_ok=True)
        listed = {
            (table, series.file_name(part))
            for series in self.manifest.series
            for part in series.parts
            for table in part.sha256
        }
        for path in files.part_files(self.folder):
            if (path.parent.name, path.name) not in listed:
                delete_file(path)

    def _put(self, series: StoredSeries, finished: FinishedPart) -> None:
        for table, content in finished.files.items():
            name = f"{table}/{series.file_name(finished.part)}"
            if self.folder:
                files.write_whole(self.folder, name, content)
            else:
                self._in_memory[name] = content

    def _save(self, folder: Path) -> None:
        started = time.monotonic()
        files.write_manifest(folder, self.manifest)
        self._next_save = started + (time.monotonic() - started) / _SAVING_SHARE
