"""A spec's prior or truth is one law, a list with a law for each arm, or a file of arms."""

import json
import warnings
from typing import Any

import numpy as np

from ogi.common.document import Document, Keys
from ogi.common.errors import OgiError, OgiWarning
from ogi.common.option_groups import FileOptions
from ogi.common.validation import check_keys, dotted, entries, typed
from ogi.common.words import options_spelt
from ogi.core.families.distribution import Law
from ogi.core.families.family import Family
from ogi.core.families.registry import law_named_by


def names_file(value: Any) -> bool:
    """Tell whether a prior or a truth is given as a file."""
    return isinstance(value, str) or (isinstance(value, dict) and "file" in value)


def shared(items: list[Any]) -> list[Any]:
    """Return one item if they are all equal, and otherwise all of them."""
    if all(item == items[0] for item in items):
        return items[:1]
    return items


def read_laws(
    document: Document, keys: Keys, value: Any, family: Family, noise_sd: list[Any]
) -> list[Any] | None:
    """Return one law or a law for each arm, or None if there is none to read."""
    if names_file(value):
        entry = dict(value) if isinstance(value, dict) else {"file": value}
        return _from_file(document, keys, entry, family, noise_sd)
    laws = [
        _law(document, own, item, family, keys == ("truth",))
        for own, item in entries(document, keys, value)
    ]
    if len({type(law) for law in laws if law}) > 1:
        document.complain(keys, f"{dotted(keys)} must list laws of one kind")
    return laws or None


def _law(document: Document, keys: Keys, value: Any, family: Family, is_truth: bool) -> Law | None:
    """A truth may be any law whose values the family's means can take."""
    kind = law_named_by(value if isinstance(value, dict) else (), family)
    if kind is not family.law and not is_truth:
        wanted = " and ".join(family.law.model_fields)
        document.complain(
            keys, f"{dotted(keys)} is a {kind.title} law, but {family.title} arms take {wanted}"
        )
        return None
    law = typed(document, keys, value, kind)
    low, high = family.reward_range
    if law and not low <= law.support[0] <= law.support[1] <= high:
        document.complain(
            keys,
            f"{dotted(keys)} is {law}, "
            f"but the means of {family.title} arms lie from {low:g} to {high:g}",
        )
    return law


def _as_spec_key(name: str, value: Any) -> str:
    """Spell an option of a file as the long form of a prior takes it."""
    if name.endswith("_column"):
        return f"`columns: {{{name.removesuffix('_column')}: {value or 'HEADING'}}}`"
    if value is None:
        return f"`{name}`"
    return f"`{name}: {json.dumps(value)}`"


def _file_options(document: Document, keys: Keys, entry: dict[str, Any]) -> FileOptions | None:
    """Take the keys that say how to read the file out of the entry."""
    known = vars(FileOptions()).keys() - {"family"}
    given = {name: entry.pop(name) for name in known & entry.keys()}
    columns = typed(document, (*keys, "columns"), entry.pop("columns", {}), dict[str, str]) or {}
    roles = [name.removesuffix("_column") for name in sorted(known) if name.endswith("_column")]
    check_keys(document, (*keys, "columns"), columns, roles)
    given |= {f"{role}_column": heading for role, heading in columns.items()}
    return typed(document, keys, given, FileOptions)


def _from_file(
    document: Document, keys: Keys, entry: dict[str, Any], family: Family, noise_sd: list[Any]
) -> list[Any] | None:
    from ogi.counts.reader import read_counts
    from ogi.inference.priors import model_of, noise_of, prior_warnings

    path = document.folder / str(entry.pop("file"))
    options = _file_options(document, keys, entry)
    law = _law(document, keys, entry, family, False)
    if options is None or law is None or None in noise_sd:
        return None
    given_law = law if entry else None
    try:
        with options_spelt(_as_spec_key):
            file = read_counts(path, options.pooled(), [family])
        counts = file.tests[""]
        noise = noise_of(counts, noise_sd)
        model = model_of(counts, given_law, noise.sds)
    except OgiError as error:
        document.complain(keys, f"{dotted(keys)}: {error}")
        return None

    for doubt in [*file.warnings, *noise.warnings, *prior_warnings(model, counts.names, given_law)]:
        warnings.warn(f"{path}: {doubt}", OgiWarning, stacklevel=2)
    earlier_names = document.arm_names
    if earlier_names != counts.names and sorted(earlier_names) == sorted(counts.names):
        document.complain(
            keys, f"{path} lists the arms in another order than the spec's other file"
        )
    document.arm_names = earlier_names or counts.names

    laws = []
    for parameters in np.transpose(model.posterior_parameters()).tolist():
        by_name = dict(zip(family.law.model_fields, parameters, strict=True))
        laws.append(typed(document, keys, by_name, family.law))
    return laws
