"""A conflict is a difference that keeps a request from adding to stored results."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from ogi.common.errors import OgiError
from ogi.common.words import option
from ogi.core.policies.registry import POLICIES
from ogi.experiments.setting import Setting
from ogi.experiments.store.manifest import StoredSeries
from ogi.experiments.user_code.function import OPAQUE_VALUE


def refusal(folder: Path, changes: list[str], redoable: Collection[str] = ()) -> OgiError:
    """Return the error that lists the changes, and the options that would settle them."""
    remedies = [f"{option('overwrite', True)} to replace them all"]
    if redoable:
        remedies.insert(0, f"{option('redo', list(redoable))} to replace only that")
    rename = option("set", {"name": "NEW"})
    lines = "".join(f"\n  {change}" for change in changes)
    return OgiError(
        f"{folder} holds results that differ from this request:{lines}\n"
        f"Use {', '.join(remedies)}, or another name ({rename}) to keep both."
    )


def setting_changes(stored: Setting, wanted: Setting) -> list[str]:
    before, after = ({**dict(one), "family": one.family.name} for one in (stored, wanted))
    changed = [key for key in before if before[key] != after[key]]
    if "horizon" in changed:
        changed.remove("checkpoints")  # They end at the horizon, so they changed with it.
    return [_change(key, before[key], after[key]) for key in changed]


def series_changes(stored: list[StoredSeries], wanted: list[StoredSeries]) -> dict[str, str]:
    """Describe each change, by stored label.

    A changed parameter may change the label too, and look like one series dropped and one added.
    """
    by_label = {series.label: series for series in wanted}
    known = {series.label for series in stored}
    changes = {}
    for old in stored:
        if old.label in by_label:
            successors = [by_label[old.label]]
        elif old.retired or any(not differences(old, new) for new in wanted):
            continue
        else:
            successors = [new for new in wanted if new.name == old.name and new.label not in known]
        if not (old.parts and successors):
            continue
        found = differences(old, successors[0])
        if found:
            changes[old.label] = f"'{old.label}': {'; '.join(found)}"
    return changes


def all_parameters(series: StoredSeries) -> dict[str, Any]:
    """Return the stored parameters, and the defaults of any that the policy has gained since."""
    defaults = {}
    if series.name in POLICIES and not series.code_digest:
        defaults = {key: field.default for key, field in POLICIES[series.name].model_fields.items()}
    return defaults | series.parameters | series.options


def differences(old: StoredSeries, new: StoredSeries) -> list[str]:
    """Describe each way in which two series differ, apart from their labels."""
    if old.name != new.name or bool(old.code_digest) != bool(new.code_digest):
        return [_change("the policy", old.name, new.name)]
    before = all_parameters(old)
    after = all_parameters(new)
    changed = [key for key in before | after if before.get(key) != after.get(key)]
    # Whether a change to an array or a function matters is for a replay to say.
    opaque = [
        key
        for key in changed
        if all(OPAQUE_VALUE.fullmatch(str(one.get(key))) for one in (before, after))
    ]
    return [_change(key, before.get(key), after.get(key)) for key in changed if key not in opaque]


def _change(key: str, before: Any, after: Any) -> str:
    if isinstance(before, list) and isinstance(after, list) and len(before) == len(after) > 1:
        position = next(at for at in range(len(before)) if before[at] != after[at])
        return _change(f"{key}.{position}", before[position], after[position])
    if _shown(before) == _shown(after):
        return f"{key} was {before!r} and is now {after!r}"
    return f"{key} was {_shown(before)} and is now {_shown(after)}"


def _shown(value: Any) -> str:
    if isinstance(value, list):
        if len(value) == 1:
            return _shown(value[0])
        return f"a list of {len(value)}"
    if value is None:
        return "not set"
    if isinstance(value, float):
        return f"{value:.15g}"
    return str(value)
