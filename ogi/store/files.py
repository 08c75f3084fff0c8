"""Writing, checking and removing ogi's own files, and no others."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ogi.errors import OgiError
from ogi.store.manifest import MANIFEST, PART_FILE, TABLES, Manifest, Part, StoredSeries, read_manifest

WORKSPACE = ".ogi"
SUMMARY = "summary.csv"
FIGURE_NAMES, FIGURE_FORMATS = ("regret", "difference", "sweep"), ("png", "pdf", "svg")
FIGURE_MARK = "ogi figure"  # In each figure's metadata, to tell it from a user's file of the same name.


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The system drops this lock when its process ends, however that happens."""
    (folder / WORKSPACE).mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder / WORKSPACE / "lock").acquire(timeout=0)
    except Timeout:
        raise OgiError(f"{folder} is in use by another ogi simulate; wait for it, or choose another name") from None
    with held:
        yield


def write_whole(folder: Path, name: str, content: bytes) -> None:
    """The file appears complete or not at all. The caller holds the lock."""
    draft, path = folder / WORKSPACE / "draft", folder / name
    for parent in (draft.parent, path.parent):
        parent.mkdir(parents=True, exist_ok=True)
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def part_files(folder: Path) -> list[Path]:
    return [path for table in TABLES for path in (folder / table).glob("*") if PART_FILE.fullmatch(path.name)]


def drop_damaged(folder: Path, series: StoredSeries) -> list[Path]:
    """Leave the series its sound parts, and return a faulty file of each of the others."""
    faults = [_damaged_file(folder, series, part) for part in series.parts]
    series.keep([part for part, fault in zip(series.parts, faults, strict=True) if not fault])
    return [fault for fault in faults if fault]


def _damaged_file(folder: Path, series: StoredSeries, part: Part) -> Path | None:
    """The first of the part's files that is missing, or is not what was written."""
    for table, digest in part.sha256.items():
        path = folder / table / series.file_name(part)
        try:
            if hashlib.sha256(path.read_bytes()).hexdigest() != digest:
                return path
        except FileNotFoundError:
            return path
    return None


def sweep_points(folder: Path) -> list[Path]:
    """Those of any sweep, past or present. A point's manifest bears its folder's name, which a user's copy does not."""
    points = []
    for path in folder.glob("*=*"):
        with suppress(OgiError):
            if isinstance(manifest := read_manifest(path), Manifest) and manifest.spec.name == path.name:
                points.append(path)
    return points


def remove_results(folder: Path) -> None:
    """The manifest goes last, so that a folder left half emptied is still known to be ogi's."""
    for path in part_files(folder):
        path.unlink()
    remove_derived(folder)
    (folder / MANIFEST).unlink(missing_ok=True)
    for emptied in (*(folder / name for name in (*TABLES, WORKSPACE)), folder):
        with suppress(OSError):
            emptied.rmdir()


def remove_derived(folder: Path) -> None:
    """The summary and the figures, which must not outlive the results that they show."""
    if (folder / MANIFEST).exists():
        (folder / SUMMARY).unlink(missing_ok=True)
        for path in (folder / f"{name}.{suffix}" for name in FIGURE_NAMES for suffix in FIGURE_FORMATS):
            if path.is_file() and FIGURE_MARK.encode() in path.read_bytes():
                path.unlink()
