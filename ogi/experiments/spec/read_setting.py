"""Read the keys of a spec that describe the bandit."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from ogi.common import limits
from ogi.common.document import Document, yaml_value
from ogi.common.errors import Keys
from ogi.common.validation import Sd, between, count, one_of
from ogi.common.words import canonical
from ogi.core.families.family import Family
from ogi.core.families.registry import FAMILIES, names_file, read_distributions, shared
from ogi.core.policies.entry import FITTED
from ogi.experiments.setting import Setting
from ogi.experiments.spec.read_feedback import read_batch, read_delay
from ogi.experiments.user_code.function import WORLD_ARGUMENTS, user_function
from ogi.experiments.user_code.world import World, checked_world

_OF_THE_ARMS = ("family", "arms", "prior", "noise_sd", "means", "truth", "world")
KEYS = (*_OF_THE_ARMS, "horizon", "plays", "batch", "delay", "seed", "checkpoints", "spacing")
_PRIORS = ("prior", "truth")
_Family = one_of(FAMILIES)
_Spacing = one_of(["linear", "log"])
_Step = count(1, limits.HORIZON)


def read_setting(document: Document) -> Setting | None:
    """Return the setting without its world, or None after complaining of its keys."""
    known_problems = len(document.problems)
    family = FAMILIES.get(document.read("family", _Family))
    horizon = document.read("horizon", _Step)
    noise_sd = _true_noise_sd(document)
    means = document.read_list("means", between(*family.reward_range) if family else float)
    prior = truth = None
    if family:
        files = {
            key: _file_at(document, (key,), document.values.get(key), family) for key in _PRIORS
        }
        if document.values.get("noise_sd") is None:
            noise_sd = _noise_sds_in(files.values()) or noise_sd
        prior, truth = (
            _distributions(document, (key,), document.values.get(key), files[key], family, noise_sd)
            for key in _PRIORS
        )
    if family and not family.has_noise_sd and document.values.get("noise_sd") is not None:
        document.complain(
            ("noise_sd",), f"noise_sd is for Gaussian arms, but the family is {family.name}"
        )
    sources = [key for key in ("means", "truth", "world") if document.values.get(key) is not None]
    if len(sources) > 1:
        document.complain((sources[1],), f"give either {sources[0]} or {sources[1]}, not both")
    lists = {"means": means, "prior": prior, "truth": truth, "noise_sd": noise_sd}
    arms = _arm_count(document, lists)
    checkpoints = _checkpoints(document, horizon or limits.HORIZON)
    seed = document.read("seed", count(0, 2**63 - 1), 0)
    batch = document.attempt(("batch",), read_batch, document.values.get("batch"), horizon or 1)
    plays = document.read("plays", count(1, arms or limits.ARMS), 1)
    sizes = horizon or 1, arms or 1, plays or 1
    delay = document.attempt(("delay",), read_delay, document.values.get("delay"), *sizes)
    if len(document.problems) > known_problems or not family:
        return None
    return Setting(
        family=family,
        arms=arms,
        horizon=horizon,
        prior=shared(prior or [family.distribution()]),
        noise_sd=shared(noise_sd),
        means=means,
        truth=truth and shared(truth),
        checkpoints=checkpoints,
        batch=batch,
        seed=seed,
        plays=plays,
        delay=delay,
    )


def read_world(entry: Any, folder: Path, setting: Setting) -> World:
    name, parameters = name_and_parameters(entry)
    function = user_function(name, WORLD_ARGUMENTS, folder)
    return checked_world(function.bound(yaml_value(parameters)), setting)


def name_and_parameters(entry: Any) -> tuple[Any, dict[str, Any]]:
    """Split a policy or a world, which is a name or a mapping with one."""
    if not isinstance(entry, dict):
        return entry, {}
    parameters = dict(entry)
    return parameters.pop("name", None), parameters


def _true_noise_sd(document: Document) -> list[Any]:
    if canonical(document.values.get("noise_sd")) == FITTED:
        document.complain(
            ("noise_sd",),
            "here noise_sd is the arms' true sd; for a policy to estimate it, "
            "write {name: ogi, noise_sd: fitted}",
        )
        return [1.0]
    return document.read_list("noise_sd", Sd) or [1.0]


def _arm_count(document: Document, lists: dict[str, list[Any] | None]) -> Any:
    given = document.values
    per_arm = [key for key in lists if isinstance(given.get(key), list) or key == "means"]
    per_arm += [key for key in ("prior", "truth") if names_file(given.get(key))]
    sizes = {key: len(items) for key, items in lists.items() if items and key in per_arm}
    if given.get("arms") is None and not any(given.get(key) is not None for key in per_arm):
        document.complain(("arms",), "arms is missing; give it, or a list of means or priors")
    arms = document.read("arms", count(1, limits.ARMS), next(iter(sizes.values()), None))
    for key, size in sizes.items():
        if arms and size != arms:
            document.complain((key,), f"{key} has {size:,} values, but there are {arms:,} arms")
    return arms


def _checkpoints(document: Document, horizon: int) -> list[int]:
    spacing = document.read("spacing", _Spacing, "linear")
    if isinstance(document.values.get("checkpoints"), list):
        step: Any = count(1, horizon)
        kind = Annotated[list[step], Field(min_length=1, max_length=limits.CHECKPOINTS)]
        return sorted({*(document.read("checkpoints", kind) or []), horizon})
    number = document.read("checkpoints", count(1, limits.CHECKPOINTS), 100) or 1
    if spacing == "log":
        return sorted({*np.geomspace(horizon, 1, number).round().astype(int).tolist(), horizon})
    return sorted({-(-horizon * place // number) for place in range(1, number + 1)})


def read_prior(
    document: Document, keys: Keys, value: Any, family: Family, noise_sd: list[Any]
) -> list[Any] | None:
    """Read a prior or a truth: one distribution, one for each arm, or a file of counts."""
    file = _file_at(document, keys, value, family)
    return _distributions(document, keys, value, file, family, noise_sd)


def _file_at(document: Document, keys: Keys, value: Any, family: Family) -> Any:
    """Return the `PriorFile` that a value names, if it names one that can be read."""
    if not names_file(value):
        return None
    from ogi.counts.prior_file import read_prior_counts  # It loads pandas.

    file = document.attempt(keys, read_prior_counts, value, family, document.folder, keys)
    if file is None:
        return None
    names = file.counts.names
    if document.arm_names != names and sorted(document.arm_names) == sorted(names):
        cause = f"{file.name} lists the arms in another order than the spec's other file"
        document.complain(keys, cause)
    document.arm_names = document.arm_names or names
    return file


def _noise_sds_in(files: Iterable[Any]) -> list[float] | None:
    for file in filter(None, files):
        from ogi.counts.prior_file import noise_sds_of

        if sds := noise_sds_of(file):
            return sds
    return None


def _distributions(
    document: Document, keys: Keys, value: Any, file: Any, family: Family, noise_sd: list[Any]
) -> list[Any] | None:
    if not names_file(value):
        return document.attempt(keys, read_distributions, value, family, *keys)
    from ogi.counts.prior_file import posteriors_of

    return file and document.attempt(keys, posteriors_of, file, noise_sd, keys)
