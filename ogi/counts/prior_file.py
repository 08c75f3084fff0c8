"""A prior or a truth that is given as a file of counts."""

import json
import warnings
from typing import Any

import numpy as np

from ogi.common.document import Document, Keys
from ogi.common.errors import OgiError, OgiWarning
from ogi.common.option_groups import FileOptions
from ogi.common.validation import check_keys, dotted, typed
from ogi.common.words import options_spelt
from ogi.core.families.family import Family
from ogi.core.families.registry import read_distribution
from ogi.counts.reader import read_counts
from ogi.inference.priors import model_of, noise_of, prior_warnings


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


def read_prior_file(
    document: Document, keys: Keys, value: Any, family: Family, noise_sd: list[Any]
) -> list[Any] | None:
    """Return each arm's posterior given a file's counts, or None after complaining."""
    entry = dict(value) if isinstance(value, dict) else {"file": value}
    path = document.folder / str(entry.pop("file"))
    options = _file_options(document, keys, entry)
    distribution = read_distribution(document, keys, entry, family, False)
    if options is None or distribution is None or None in noise_sd:
        return None
    given_distribution = distribution if entry else None
    try:
        with options_spelt(_as_spec_key):
            file = read_counts(path, options.pooled(), [family])
        counts = file.tests[""]
        noise = noise_of(counts, noise_sd)
        model = model_of(counts, given_distribution, noise.sds)
    except OgiError as error:
        document.complain(keys, f"{dotted(keys)}: {error}")
        return None

    for doubt in [
        *file.warnings,
        *noise.warnings,
        *prior_warnings(model, counts.names, given_distribution),
    ]:
        warnings.warn(f"{path}: {doubt}", OgiWarning, stacklevel=2)
    earlier_names = document.arm_names
    if earlier_names != counts.names and sorted(earlier_names) == sorted(counts.names):
        document.complain(
            keys, f"{path} lists the arms in another order than the spec's other file"
        )
    document.arm_names = earlier_names or counts.names

    distributions = []
    for parameters in np.transpose(model.posterior_parameters()).tolist():
        by_name = dict(zip(family.distribution.model_fields, parameters, strict=True))
        distributions.append(typed(document, keys, by_name, family.distribution))
    return distributions
