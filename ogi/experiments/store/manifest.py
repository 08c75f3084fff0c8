"""The manifest alone says what a folder of results holds.

This schema knows nothing of specs or families, so that neither can change what an old manifest
means.
"""

import hashlib
import json
import re
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError

from ogi.common.errors import OgiError
from ogi.common.words import option
from ogi.core.metrics import METRICS

NEWEST_FORMAT = 5  # The one that ogi writes. Each older format is a part of it.
MANIFEST = "manifest.json"
WORKSPACE = ".ogi"
# Each manifest is finished here first. If it cannot then be moved into place, it still counts.
NEXT_MANIFEST = f"{WORKSPACE}/{MANIFEST}"
BASIC_TABLES = ("regret", "arms")
TABLES = ("arms", *METRICS)  # Each part lists those that it has.
PART_FILE = re.compile(r"part-[0-9a-f]{12}-\d{8}-\d{8}\.parquet")
PART_NAME_LENGTH = len("part---.parquet") + 12 + 8 + 8
_DIGESTS_OF_0_1_0 = ("f0a2d49908db22e5", "1281950e03f073f1")


class DamagedManifest(OgiError):
    """Unlike a newer or a foreign manifest, this one may be overwritten."""


class Part(BaseModel):
    """A part is runs start..stop-1 of one series: a file in each of its tables."""

    start: int
    stop: int
    cpu_seconds: float
    sha256: dict[Annotated[str, Field(pattern=r"^\w+$")], str]  # By table.

    @property
    def runs(self) -> range:
        return range(self.start, self.stop)


class StoredSeries(BaseModel):
    label: str
    name: str
    parameters: dict[str, Any]
    options: dict[str, Any] = {}  # Those that any policy may have.
    revisions: dict[str, int] = {}  # Of the engine, the family and the policy.
    code_digest: str | None = None  # Of a user's policy.
    colour: str | None = None  # The spec may choose it.
    retired: bool = False  # No longer in the spec. Its parts are kept, in case it comes back.
    has_twins: bool | None = None  # What its pilot for weighted regret found, if it has had one.
    cpu_seconds: float = 0.0
    parts: list[Part] = []

    def file_name(self, part: Part) -> str:
        """Return the name that the part's file has in each table."""
        digest = hashlib.sha256(self.label.encode()).hexdigest()[:12]
        return f"part-{digest}-{part.start:08}-{part.stop:08}.parquet"

    def keep(self, parts: list[Part]) -> None:
        self.parts = sorted(parts, key=lambda part: part.start)
        self.cpu_seconds = sum(part.cpu_seconds for part in self.parts)

    def finished_runs(self) -> int:
        return sum(part.stop - part.start for part in self.parts)

    def missing(self, runs: int, tables: Collection[str] = ()) -> list[range]:
        """Return the runs below `runs` that no part holds, or whose part lacks a table."""
        parts = sorted(self.parts, key=lambda part: part.start)
        starts = [0, *(part.stop for part in parts)]
        stops = [*(part.start for part in parts), runs]
        gaps = [range(start, min(stop, runs)) for start, stop in zip(starts, stops, strict=True)]
        lacking = [part for part in parts if set(tables) - part.sha256.keys()]
        return [*filter(None, gaps), *(part.runs for part in lacking)]


class ExperimentRecord(BaseModel):
    name: str
    title: str
    description: str
    runs: int
    setting: dict[str, Any]  # `Setting.from_manifest` checks it.
    plot: dict[str, Any]
    metrics: list[str] = []
    arm_names: list[str] = []
    estimate: str = "best"
    world_digest: str | None = None
    world_pays_rewards: bool = False


class Manifest(BaseModel):
    spec: ExperimentRecord
    # Of the packages, and under `numerics` a digest of ogi's numerical code.
    versions: dict[str, str]
    series: list[StoredSeries]


class SweepPoint(BaseModel):
    folder: Annotated[str, Field(pattern=r"^[A-Za-z0-9_=,+-][A-Za-z0-9_=.,+-]*$")]
    values: dict[str, int | float | str]


class SweepManifest(BaseModel):
    name: str
    title: str
    points: list[SweepPoint]


def as_bytes(manifest: Manifest | SweepManifest) -> bytes:
    """Return the manifest's file, in the newest format."""
    content = {"format_version": NEWEST_FORMAT} | manifest.model_dump(mode="json")
    return json.dumps(content, indent=1, ensure_ascii=False).encode()


def read_manifest(folder: Path) -> Manifest | SweepManifest | None:
    path = folder / MANIFEST
    damaged = DamagedManifest(
        f"{path} is damaged; restore it, or simulate again with {option('overwrite', True)}"
    )
    try:
        content = json.loads(_newest_content(folder))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except ValueError:
        raise damaged from None
    version = content.get("format_version") if isinstance(content, dict) else None
    if not isinstance(version, int):
        raise OgiError(f"{path} was not written by ogi")
    if version > NEWEST_FORMAT:
        raise OgiError(
            f"{path} has format version {version}, and this ogi reads up to {NEWEST_FORMAT}; "
            "upgrade ogi"
        )
    try:
        if "points" in content:
            return SweepManifest.model_validate(content)
        return _migrated(Manifest.model_validate(content))
    except ValidationError:
        raise damaged from None


def _newest_content(folder: Path) -> bytes:
    try:
        return (folder / NEXT_MANIFEST).read_bytes()
    except FileNotFoundError:
        return (folder / MANIFEST).read_bytes()


def _migrated(manifest: Manifest) -> Manifest:
    """Say in today's terms what ogi 0.1.0 wrote. Other differences are the fields' defaults."""
    plot = manifest.spec.plot
    if plot.keys() == {"log_x", "bound", "baseline"}:  # It wrote these whether given or not.
        manifest.spec.plot = {key: value for key, value in plot.items() if value}
    if manifest.versions.get("numerics") in _DIGESTS_OF_0_1_0:
        for series in manifest.series:
            series.revisions = series.revisions or {"engine": 1, "family": 1, "policy": 1}
    return manifest
