"""Carry stored runs over to a new request, or refuse to."""

import platform
from collections.abc import Collection
from functools import cache
from importlib import metadata
from pathlib import Path

from ogi import __version__
from ogi.common.words import option
from ogi.core.compiler.cache import SOURCE_DIGEST
from ogi.experiments.runner.conflicts import differences, refusal, series_changes, setting_changes
from ogi.experiments.runner.replay import Replay
from ogi.experiments.runner.tasks import Task
from ogi.experiments.setting import Setting
from ogi.experiments.spec.series import built_in_series
from ogi.experiments.spec.study import Experiment
from ogi.experiments.store.files import drop_damaged
from ogi.experiments.store.manifest import Manifest, StoredSeries
from ogi.experiments.store.writer import Writer


class Reuse:
    """The stored series that still hold, moved into `wanted` with no change on disk."""

    def __init__(self, experiment: Experiment, folder: Path | None) -> None:
        self.experiment = experiment
        self.folder = folder or Path()
        self.wanted = _wanted(experiment)
        self.writer = Writer(self.wanted, folder)
        self.stored_series: list[StoredSeries] = []
        self.notes: list[str] = []
        self.replays: list[Replay] = []  # These must agree before any work.
        self.new_labels: list[tuple[StoredSeries, str]] = []
        self.outdated: set[str] = set()  # The labels of series that cannot be played again.

    def carry_over(self, stored: Manifest, redo: Collection[str]) -> None:
        """Keep every stored series but those to redo, or refuse if they do not fit the request."""
        self.stored_series = stored.series
        unclaimed = [
            series for series in stored.series if series.label not in redo and series.parts
        ]
        if not unclaimed:
            return
        self._check_request(stored, unclaimed)

        fresh = self.wanted.series  # As they would be recorded if nothing were stored.
        kept = []
        for series in fresh:
            old = self._matching_stored(series, unclaimed)
            if old is None:
                kept.append(series)
            else:
                unclaimed.remove(old)
                kept.append(self._continued(old, series))
        retired = [series.model_copy(update={"retired": True}) for series in unclaimed]
        self.wanted.series = kept + retired

        self._check_revisions(fresh)
        self._list_replays(stored, retired)
        self._merge_versions(stored.versions)

    def _check_request(self, stored: Manifest, kept: list[StoredSeries]) -> None:
        stored_setting = Setting.from_manifest(stored.spec.setting)
        changes = setting_changes(stored_setting, self.experiment.setting)
        if changes:
            raise refusal(self.folder, changes)
        by_label = series_changes(kept, self.wanted.series)
        if by_label:
            raise refusal(self.folder, list(by_label.values()), by_label)

    def _matching_stored(
        self, fresh: StoredSeries, unclaimed: list[StoredSeries]
    ) -> StoredSeries | None:
        """Find the series of this label, or else one that differs only in a label that has gone."""
        for old in unclaimed:
            if old.label == fresh.label:
                return old
        labels = [series.label for series in self.experiment.series]
        for old in unclaimed:
            if old.label not in labels and not differences(old, fresh):
                return old
        return None

    def _continued(self, old: StoredSeries, fresh: StoredSeries) -> StoredSeries:
        """Return the stored series with its sound parts, and note what will become of it."""
        renewed = fresh.model_dump(include={"retired", "colour", "code_digest", "parameters"})
        old = old.model_copy(update=renewed)
        for path in drop_damaged(self.folder, old):
            self.notes.append(f"{path} is damaged or missing, so its runs are computed again")
        if any(
            set(self.experiment.tables(old.has_twins)) - part.sha256.keys() for part in old.parts
        ):
            self.notes.append(
                f"'{old.label}' was stored without some of the metrics, "
                "so those runs are played again"
            )
        if old.label != fresh.label:
            self.new_labels.append((old, fresh.label))
            self.notes.append(f"the stored runs of '{old.label}' are now labelled '{fresh.label}'")
        elif not old.parts:
            return fresh
        return old

    def _list_replays(self, stored: Manifest, retired: list[StoredSeries]) -> None:
        playable = list(zip(self.experiment.series, self.wanted.series, strict=False))
        # Series that have left the spec can still be compared, so their world must match too.
        for kept in retired if self.experiment.world else []:
            drop_damaged(self.folder, kept)
            series = built_in_series(kept, self.experiment.setting)
            if series:
                playable.append((series, kept))
        for series, kept in playable:
            whole = Task.whole(self.experiment, series)
            if whole.users_code and kept.parts:
                self.replays.append(Replay(whole, self.writer, kept))

        has_new_world = stored.spec.world_digest != self.wanted.spec.world_digest
        if retired and has_new_world and not any(kept.parts for _, kept in playable):
            labels = [series.label for series in retired]
            cause = "the world's code has changed since these runs were stored"
            raise refusal(self.folder, [f"'{label}': {cause}" for label in labels], labels)

    def judge_replays(self, resume: bool) -> None:
        """Refuse if a replay differs. Under `resume`, code that does not repeat gets a note."""
        changes = {}
        for replay in self.replays:
            label = replay.series.label
            start = f"'{label}': {replay.whole.whose_code}"
            if not replay.repeats and resume:
                self.outdated.add(label)
                self.notes.append(f"{start} does not repeat, so its stored runs are unchecked")
            elif not replay.repeats:
                changes[label] = (
                    f"{start} does not repeat: two plays of the same runs differ, as when it draws "
                    f"from np.random instead of rng. {option('resume', True)} keeps its runs anyway"
                )
            elif replay.difference:
                changes[label] = (
                    f"{start} has changed, or data that it reads: a replay gives other results"
                )
        if changes:
            raise refusal(self.folder, list(changes.values()), changes)

    def _is_unfinished(self, series: StoredSeries) -> bool:
        gaps = series.missing(self.experiment.runs, self.experiment.tables(series.has_twins))
        return bool(gaps) and not series.retired

    def _check_revisions(self, fresh_series: list[StoredSeries]) -> None:
        """Refuse to add runs to those of another revision.

        Another engine or family may give other rewards, so no new run may join them. Another
        revision of a policy blocks only that policy.
        """
        has_work = any(map(self._is_unfinished, self.wanted.series))
        blocked = {}
        for fresh, kept in zip(fresh_series, self.wanted.series, strict=False):
            for component, revision in fresh.revisions.items():
                before = kept.revisions.get(component, "unknown")
                if before == revision:
                    continue
                cause = (
                    f"'{kept.label}' came from revision {before} of the {component}'s numerical "
                    f"code, and this is revision {revision}"
                )
                if self._is_unfinished(kept) or (has_work and component != "policy"):
                    blocked[kept.label] = cause
                self.outdated.add(kept.label)
                self.notes.append(f"{cause}; {option('redo', [kept.label])} computes it again")
                break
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
                    f"the stored runs used {package} {' and '.join(used)}, "
                    f"and the new ones use {version}"
                )
                used.append(version)
            self.wanted.versions[package] = ", ".join(used)


def _wanted(experiment: Experiment) -> Manifest:
    spec = {
        key: getattr(experiment, key)
        for key in ("name", "title", "description", "runs", "metrics", "arm_names", "estimate")
    }
    spec |= {"setting": experiment.setting.to_manifest(), "plot": experiment.plot.to_manifest()}
    spec["world_digest"] = experiment.world and experiment.world.function.code.digest
    spec["world_pays_rewards"] = bool(experiment.world and experiment.world.pays_rewards)
    series = [one.to_manifest(experiment.setting) for one in experiment.series]
    return Manifest.model_validate({"spec": spec, "versions": _versions(), "series": series})


@cache
def _versions() -> dict[str, str]:
    packages = {name: metadata.version(name) for name in ("numpy", "scipy", "numba", "pyarrow")}
    return {
        "ogi": __version__,
        "numerics": SOURCE_DIGEST,
        "python": platform.python_version(),
        **packages,
    }
