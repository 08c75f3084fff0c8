"""The manifest, which alone says what a folder of results holds."""

import hashlib
import json
import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError

from ogi.errors import OgiError
from ogi.families.setting import Setting, Strict

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
TABLES = ("regret", "arms")
PART_FILE = re.compile(r"part-[0-9a-f]{12}-\d{8}-\d{8}\.parquet")


class DamagedManifest(OgiError):
    """Unlike a newer or a foreign manifest, this one may be overwritten."""


class PlotOptions(Strict):
    log_x: bool = False
    bound: bool = False
    baseline: str | None = None


class Part(BaseModel):
    """Runs start..stop-1 of one series: a file in each table."""

    start: int
    stop: int
    cpu_seconds: float
    sha256: dict[str, str]


class StoredSeries(BaseModel):
    label: str
    name: str
    parameters: dict[str, Any]
    code_digest: str | None = None  # Of a user's policy.
    retired: bool = False  # No longer in the spec. Its parts are kept, in case it comes back.
    cpu_seconds: float = 0.0
    parts: list[Part] = []

    def file_name(self, part: Part) -> str:
        return f"part-{hashlib.sha256(self.label.encode()).hexdigest()[:12]}-{part.start:08}-{part.stop:08}.parquet"

    def finished_runs(self) -> int:
        return sum(part.stop - part.start for part in self.parts)

    def missing(self, runs: int) -> list[range]:
        parts = sorted(self.parts, key=lambda part: part.start)
        gaps = zip([0, *(part.stop for part in parts)], [*(part.start for part in parts), runs], strict=True)
        return [gap for start, stop in gaps if (gap := range(start, min(stop, runs)))]


class ExperimentRecord(BaseModel):
    name: str
    title: str
    description: str
    runs: int
    setting: Setting
    plot: PlotOptions


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    spec: ExperimentRecord
    versions: dict[str, str]  # Of the packages, and under `numerics` a digest of ogi's numerical code.
    series: list[StoredSeries]


class SweepPoint(BaseModel):
    folder: Annotated[str, Field(pattern=r"^[A-Za-z0-9_=,+-][A-Za-z0-9_=.,+-]*$")]
    values: dict[str, int | float | str]


class SweepManifest(BaseModel):
    format_version: int = FORMAT_VERSION
    name: str
    title: str
    points: list[SweepPoint]


def read_manifest(folder: Path) -> Manifest | SweepManifest | None:
    path = folder / MANIFEST
    damaged = DamagedManifest(f"{path} is damaged; restore it, or simulate again with --overwrite")
    try:
        content = json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return None
    except ValueError:
        raise damaged from None
    if not isinstance(content, dict) or not isinstance(version := content.get("format_version"), int):
        raise OgiError(f"{path} was not written by ogi")
    if version > FORMAT_VERSION:
        raise OgiError(f"{path} has format version {version}, and this ogi reads up to {FORMAT_VERSION}; upgrade ogi")
    try:
        return (SweepManifest if "points" in content else Manifest).model_validate(content)
    except ValidationError:
        raise damaged from None
