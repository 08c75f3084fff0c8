"""Results are discarded in such a way that no kill can leave old runs to be mixed with new.

The whole intent, for every folder, is recorded before the first deletion, and forgotten after the
last. Any later command that finds the record finishes it.
"""

from collections.abc import Collection
from pathlib import Path

from pydantic import BaseModel, TypeAdapter

from ogi.common.files import delete_file
from ogi.experiments.store import files
from ogi.experiments.store.manifest import (
    WORKSPACE,
    Manifest,
    StoredSeries,
    read_manifest,
)

_INTENT = f"{WORKSPACE}/discard.json"


class Discard(BaseModel):
    everything: bool = False
    labels: list[str] = []  # Or names of policies.

    def __bool__(self) -> bool:
        return self.everything or bool(self.labels)

    def labels_among(self, series: list[StoredSeries]) -> set[str]:
        """Return the labels to discard. A word that is no label stands for a policy's name."""
        labels = {one.label for one in series}
        names = {word.rpartition(".py:")[2] for word in self.labels if word not in labels}
        return {one.label for one in series if one.label in self.labels or one.name in names}


_Intent = TypeAdapter(dict[str, Discard])  # By the name of a study's folder.


def is_being_discarded(folder: Path) -> bool:
    """Tell whether a discard is unfinished. A point of a sweep goes with its study."""
    return any((own / _INTENT).exists() for own in (folder, folder.absolute().parent))


def intended(
    out: Path, names: list[str], everything: bool, labels: Collection[str]
) -> dict[str, Discard]:
    """Return what is asked for now, and what an earlier command left unfinished."""
    paths = [out / name / _INTENT for name in names]
    earlier = [_Intent.validate_json(path.read_bytes()) for path in paths if path.exists()]
    found = {name: [intent[name] for intent in earlier if name in intent] for name in names}
    return {
        name: Discard(
            everything=everything or any(one.everything for one in own),
            labels=sorted({*labels, *(label for one in own for label in one.labels)}),
        )
        for name, own in found.items()
    }


def carry_out(out: Path, intent: dict[str, Discard]) -> None:
    """Discard what is intended. The caller holds the folders' locks."""
    names = [name for name, discard in intent.items() if discard]
    for name in names:
        files.write_whole(out / name, _INTENT, _Intent.dump_json(intent))
    for name in names:
        folders = [*files.sweep_points(out / name), out / name]
        if intent[name].everything:
            for folder in folders:
                files.remove_results(folder)
        else:
            for folder in folders:
                _drop_series(folder, intent[name], out / name)
    for name in names:
        delete_file(out / name / _INTENT)


def _drop_series(folder: Path, discard: Discard, study: Path) -> None:
    manifest = read_manifest(folder)
    if isinstance(manifest, Manifest) and (labels := discard.labels_among(manifest.series)):
        files.remove_derived(study)
        files.remove_derived(folder)
        for series in manifest.series:
            series.keep([] if series.label in labels else series.parts)
        files.write_manifest(folder, manifest)
