"""Lock, write, check and remove ogi's own files, and no others."""

import hashlib
import re
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ogi.common.errors import OgiError
from ogi.common.files import FIGURE_FORMATS, FIGURE_MARK, delete_file, move_file, replace_file
from ogi.common.words import option
from ogi.core.metrics import FIGURES
from ogi.experiments.store.manifest import (
    MANIFEST,
    NEXT_MANIFEST,
    PART_FILE,
    PART_NAME_LENGTH,
    TABLES,
    WORKSPACE,
    Manifest,
    Part,
    StoredSeries,
    SweepManifest,
    as_bytes,
    read_manifest,
)

_SAFE_PATH_LENGTH = 259  # What Windows allows by default.
SUMMARY = "summary.csv"
REPORT = "README.md"
REPORT_MARK = "<!-- Written by `ogi report` from the stored results. Edits will be lost. -->"
_FIGURE_NAME = re.compile("|".join([*FIGURES, r"(\w+_)?(difference|sweep|heat_map)"]))


def locked(folder: Path) -> AbstractContextManager[object]:
    """Take the lock on a folder. The system drops it when the process ends, even by a kill."""
    path = folder / WORKSPACE / "lock"
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        return FileLock(path).acquire(timeout=0)
    except Timeout:
        raise OgiError(
            f"{folder} is in use by another ogi simulate; wait for it, or choose another name. "
            f"If none is running on any machine, delete {path}"
        ) from None
    except OSError as error:
        raise OgiError(
            f"cannot lock {path} ({error.strerror}), so two writers could mix their results; "
            f"use {option('out')} to choose a folder where files can be locked"
        ) from None


def check_path_length(study: Path, experiment: Path) -> None:
    """Refuse before any work if the system cannot make the longest path that a part may have."""
    length = len(str(experiment.absolute() / max(TABLES, key=len))) + 1 + PART_NAME_LENGTH
    if length <= _SAFE_PATH_LENGTH:
        return
    workspace = study.absolute() / WORKSPACE
    probe = workspace / ("x" * min(length - len(str(workspace)) - 1, 255))
    try:
        probe.touch()
    except OSError:
        raise OgiError(
            f"the files in {experiment} need paths of {length} characters, which is more than this "
            f"system allows; choose a shorter {option('out')} or name, or enable long paths"
        ) from None
    delete_file(probe)


def write_whole(folder: Path, name: str, content: bytes) -> None:
    """Write a file of results.

    The caller holds the lock. The draft stays out of the tables' folders, which hold only finished
    parts.
    """
    replace_file(folder / name, content, folder / WORKSPACE / "draft")


def write_manifest(folder: Path, manifest: Manifest | SweepManifest) -> None:
    write_whole(folder, NEXT_MANIFEST, as_bytes(manifest))
    move_file(folder / NEXT_MANIFEST, folder / MANIFEST)


def is_users_file(figure: Path) -> bool:
    """Tell whether a file has a figure's name but was not drawn by ogi."""
    return figure.is_file() and FIGURE_MARK.encode() not in figure.read_bytes()


def part_files(folder: Path) -> list[Path]:
    """List the files of parts in the folder, whether or not its manifest does."""
    return [
        path
        for table in TABLES
        for path in (folder / table).glob("*")
        if PART_FILE.fullmatch(path.name)
    ]


def drop_damaged(folder: Path, series: StoredSeries) -> list[Path]:
    """Leave the series its sound parts, and return a faulty file of each of the others."""
    faults = [_damaged_file(folder, series, part) for part in series.parts]
    series.keep([part for part, fault in zip(series.parts, faults, strict=True) if not fault])
    return [fault for fault in faults if fault]


def _damaged_file(folder: Path, series: StoredSeries, part: Part) -> Path | None:
    """Return the first of the part's files that is missing, or is not what was written."""
    for table, digest in part.sha256.items():
        path = folder / table / series.file_name(part)
        try:
            if hashlib.sha256(path.read_bytes()).hexdigest() != digest:
                return path
        except FileNotFoundError:
            return path
    return None


def sweep_points(folder: Path) -> list[Path]:
    """Return the folders of any sweep, past or present.

    A point's manifest bears its folder's name, which a user's copy does not.
    """
    points = []
    for path in folder.glob("*=*"):
        with suppress(OgiError):
            manifest = read_manifest(path)
            if isinstance(manifest, Manifest) and manifest.spec.name == path.name:
                points.append(path)
    return points


def remove_results(folder: Path) -> None:
    """Remove what ogi wrote.

    The manifest goes last, so that a folder left half emptied is still known to be ogi's.
    """
    remove_derived(folder)
    for path in [*part_files(folder), folder / NEXT_MANIFEST, folder / MANIFEST]:
        delete_file(path)
    for emptied in (*(folder / name for name in (*TABLES, WORKSPACE)), folder):
        with suppress(OSError):
            emptied.rmdir()


def is_report(path: Path) -> bool:
    return path.is_file() and path.read_bytes().startswith(REPORT_MARK.encode())


def remove_derived(folder: Path) -> None:
    """Remove the summary, the figures and any report, which must not outlive what they show."""
    if not (folder / MANIFEST).exists():
        return
    pictures = [path for suffix in FIGURE_FORMATS for path in folder.glob(f"*.{suffix}")]
    figures = [
        path for path in pictures if _FIGURE_NAME.fullmatch(path.stem) and not is_users_file(path)
    ]
    reports = filter(is_report, [folder / REPORT, folder.absolute().parent / REPORT])
    for path in [*folder.glob(SUMMARY), *figures, *reports]:
        delete_file(path)
