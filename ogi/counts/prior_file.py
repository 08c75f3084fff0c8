"""A prior or a truth that is given as a file of counts."""

import json
import warnings
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ogi.common import limits
from ogi.common.errors import Keys, OgiError, OgiWarning, refuse_unknown
from ogi.common.option_groups import FileOptions
from ogi.common.validation import validated
from ogi.common.words import options_spelt
from ogi.core.families.distribution import Distribution
from ogi.core.families.family import Family
from ogi.core.families.registry import read_distributions
from ogi.counts.reader import read_counts
from ogi.counts.sources import name_of
from ogi.inference.counts import Counts
from ogi.inference.priors import model_of, noise_of, prior_warnings


def _as_spec_key(name: str, value: Any) -> str:
    """Spell an option of a file as the long form of a prior takes it."""
    if name.endswith("_column"):
        return f"`columns: {{{name.removesuffix('_column')}: {value or 'HEADING'}}}`"
    if value is None:
        return f"`{name}`"
    return f"`{name}: {json.dumps(value)}`"


def _file_options(entry: dict[str, Any], keys: Keys) -> FileOptions:
    """Take the keys that say how to read the file out of the entry."""
    known = vars(FileOptions()).keys() - {"family"}
    given = {name: entry.pop(name) for name in known & entry.keys()}
    columns = validated(entry.pop("columns", {}), dict[str, str], *keys, "columns")
    roles = [name.removesuffix("_column") for name in sorted(known) if name.endswith("_column")]
    refuse_unknown(columns, roles, "there is no column for '{}'")
    given |= {f"{role}_column": heading for role, heading in columns.items()}
    return validated(given, FileOptions, *keys)


class PriorFile(NamedTuple):
    name: str
    counts: Counts
    base: Distribution | None  # The prior before the counts, if one was given.


def read_prior_counts(value: Any, family: Family, folder: Path, keys: Keys) -> PriorFile:
    """Read a path relative to `folder`, a DataFrame, or the long form with a `file`."""
    entry = dict(value) if isinstance(value, dict) else {"file": value}
    source = entry.pop("file")
    if not hasattr(source, "columns"):
        source = folder / str(source)
    options = _file_options(entry, keys)
    bases = read_distributions(entry, family, *keys) if entry else None
    with options_spelt(_as_spec_key):
        file = read_counts(source, options.pooled(), [family])
    if file.by:
        raise OgiError(f"{name_of(source)} holds a test for each '{file.by[0]}'; keep one")
    prior_file = PriorFile(name_of(source), file.tests[()], bases[0] if bases else None)
    warn_of(prior_file, *file.warnings)
    return prior_file


def warn_of(file: PriorFile, *doubts: str) -> None:
    for doubt in doubts:
        warnings.warn(f"{file.name}: {doubt}", OgiWarning, stacklevel=2)


def noise_sds_of(file: PriorFile) -> list[float] | None:
    """Return each arm's sd of one reward, if the file has any."""
    sds = file.counts.sds
    if sds is None or not (sds >= limits.SMALLEST_SD).any():
        return None
    noise = noise_of(file.counts, None)
    warn_of(file, *noise.warnings)
    return noise.sds.tolist()


def posteriors_of(file: PriorFile, noise_sd: list[float], keys: Keys) -> list[Distribution]:
    """Return each arm's posterior. Amounts have no natural scale, so their base prior is fitted."""
    noise = noise_of(file.counts, noise_sd)
    model = model_of(file.counts, file.base, noise.sds)
    if model.family.has_noise_sd and file.base is None:
        model = model._replace(prior=model.family.fitted_prior(model.totals, noise.sds))
    else:
        warn_of(file, *prior_warnings(model, file.counts.names, file.base))
    sds = file.counts.sds
    if sds is not None and (sds != noise.sds)[sds >= limits.SMALLEST_SD].any():
        warn_of(file, *noise.warnings)
    kind: Any = model.family.distribution
    by_arm = np.transpose(model.posterior_parameters()).tolist()
    by_name = [dict(zip(kind.model_fields, parameters, strict=True)) for parameters in by_arm]
    return validated(by_name, list[kind], *keys)
