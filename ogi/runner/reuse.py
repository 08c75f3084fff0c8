"""Carrying stored runs over to a new request, or refusing to."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from ogi.runner.conflicts import refusal, series_changes, setting_changes
from ogi.setting import Setting
from ogi.spec.study import Experiment
from ogi.store.files import drop_damaged
from ogi.store.manifest import Manifest, StoredSeries

# ogi 0.1.0 recorded no revisions. These digests of its code stand for revision 1 of everything.
_FIRST_DIGESTS = ("f0a2d49908db22e5", "1281950e03f073f1")
_FIRST_REVISIONS = {"engine": 1, "family": 1, "policy": 1}


@dataclass
class Reuse:
    """Moves the stored series that still hold into `wanted`. It changes nothing on disk."""

    experiment: Experiment
    wanted: Manifest
    folder: Path
    notes: list[str] = field(default_factory=list)

    def carry_over(self, stored: Manifest, redo: Collection[str]) -> None:
        if not (kept := [series for series in stored.series if series.label not in redo and series.parts]):
            return
        for series in kept:
            if not series.revisions and stored.versions.get("numerics") in _FIRST_DIGESTS:
                series.revisions = dict(_FIRST_REVISIONS)
        if changes := setting_changes(Setting.from_record(stored.spec.setting.model_dump()), self.experiment.setting):
            raise refusal(self.folder, changes)
        if changed := series_changes(kept, self.wanted.series):
            raise refusal(self.folder, list(changed.values()), changed)
        fresh = {series.label: series for series in self.wanted.series}
        for series in kept:
            series.retired = series.label not in fresh
            for path in [] if series.retired else drop_damaged(self.folder, series):
                self.notes.append(f"{path} is damaged or missing, so its runs are computed again")
        self.wanted.series = list((fresh | {series.label: series for series in kept}).values())
        self._check_revisions(fresh)
        self._merge_versions(stored.versions)

    def _is_unfinished(self, series: StoredSeries) -> bool:
        return not series.retired and bool(series.missing(self.experiment.runs, self.experiment.metrics))

    def _check_revisions(self, fresh: dict[str, StoredSeries]) -> None:
        """Another engine or family may deal other luck, so no new run may join them. A policy blocks only itself."""
        has_work, blocked = any(map(self._is_unfinished, self.wanted.series)), {}
        for series in self.wanted.series:
            now = fresh.get(series.label, series).revisions
            if differing := [part for part in now if series.revisions.get(part) != now[part]]:
                part = differing[0]
                cause = (
                    f"'{series.label}' came from revision {series.revisions.get(part, 'unknown')} of the {part}'s "
                    f"numerical code, and this is revision {now[part]}"
                )
                if self._is_unfinished(series) or (has_work and part != "policy"):
                    blocked[series.label] = cause
                self.notes.append(f"{cause}; --redo {series.label!r} computes it again")
        if blocked:
            raise refusal(self.folder, list(blocked.values()), blocked)

    def _merge_versions(self, before: dict[str, str]) -> None:
        if not any(map(self._is_unfinished, self.wanted.series)):
            self.wanted.versions = before
            return
        for package, version in self.wanted.versions.items():
            used = before.get(package, version).split(", ")
            if version not in used:
                self.notes.append(
                    f"the stored runs used {package} {' and '.join(used)}, and the new ones use {version}"
                )
            self.wanted.versions[package] = ", ".join(dict.fromkeys([*used, version]))
