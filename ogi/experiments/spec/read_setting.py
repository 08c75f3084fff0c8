"""Read the keys of a spec that describe the bandit."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from ogi.common import limits
from ogi.common.document import Document, Keys, yaml_value
from ogi.common.errors import OgiError
from ogi.common.validation import (
    Sd,
    Strict,
    between,
    count,
    entries,
    one_of,
    read_key,
    typed,
    whole_number,
)
from ogi.common.words import canonical
from ogi.core.families.family import Family
from ogi.core.families.registry import FAMILIES, names_file, read_distributions, shared
from ogi.core.policies.entry import FITTED
from ogi.experiments.setting import Setting
from ogi.experiments.user_code.function import WORLD_ARGUMENTS, user_function
from ogi.experiments.user_code.world import World, checked_world

_OF_THE_ARMS = ("family", "arms", "prior", "noise_sd", "means", "truth", "world")
KEYS = (*_OF_THE_ARMS, "horizon", "plays", "batch", "delay", "seed", "checkpoints", "spacing")
_Family = one_of(FAMILIES)
_Spacing = one_of(["linear", "log"])
_Step = count(1, limits.HORIZON)
_Arms = count(1, limits.ARMS)
_Seed = count(0, 2**63 - 1)
_Delay = count(0, limits.HORIZON)


class _Checkpoints(Strict):
    count: Annotated[int, Field(ge=1, le=limits.CHECKPOINTS), BeforeValidator(whole_number)] = 100
    spacing: Annotated[Literal["linear", "log"], BeforeValidator(canonical)] = "linear"


def read_setting(document: Document) -> Setting | None:
    """Return the setting.

    It is None if the keys are at fault, in which case the document has been told how. `read_world`
    adds any world.
    """
    known_problems = len(document.problems)
    family = FAMILIES.get(read_key(document, "family", _Family))
    horizon = read_key(document, "horizon", _Step)
    noise_sd = _true_noise_sd(document)
    means = _one_or_each(document, "means", between(*family.reward_range) if family else float)
    prior = truth = None
    if family:
        prior = read_prior(document, ("prior",), document.values.get("prior"), family, noise_sd)
        truth = read_prior(document, ("truth",), document.values.get("truth"), family, noise_sd)
    if family and not family.has_noise_sd and document.values.get("noise_sd") is not None:
        document.complain(
            ("noise_sd",), f"noise_sd is for Gaussian arms, but the family is {family.name}"
        )
    sources = [key for key in ("means", "truth", "world") if document.values.get(key) is not None]
    if len(sources) > 1:
        document.complain((sources[1],), f"give either {sources[0]} or {sources[1]}, not both")
    lists = {"means": means, "prior": prior, "truth": truth, "noise_sd": noise_sd}
    arms = _arm_count(document, lists)
    checkpoints = _checkpoints(document, horizon)
    seed = read_key(document, "seed", _Seed, 0)
    batch = read_key(document, "batch", _Step, 1)
    plays = read_key(document, "plays", count(1, arms or limits.ARMS), 1)
    delay = read_key(document, "delay", _Delay, 0)
    if len(document.problems) > known_problems or not family:
        return None
    if min(delay, horizon) * plays > limits.PENDING_PULLS:
        document.complain(
            ("delay",),
            f"delay · plays is {delay * plays:,}, and the limit is {limits.PENDING_PULLS:,}",
        )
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


def read_world(document: Document, setting: Setting) -> World | None:
    """Load and check the spec's world, if it has one."""
    entry = document.values.get("world")
    if entry is None:
        return None
    if isinstance(entry, dict):
        parameters = dict(entry)
    else:
        parameters = {"name": entry}
    try:
        function = user_function(parameters.pop("name", ""), WORLD_ARGUMENTS, document.folder)
        return checked_world(function.bound(yaml_value(parameters)), setting)
    except OgiError as error:
        document.complain_of(("world",), error)
        return None


def _one_or_each(document: Document, key: str, kind: Any) -> list[Any] | None:
    items = entries(document, (key,), document.values.get(key))
    return [typed(document, keys, item, kind) for keys, item in items] or None


def _true_noise_sd(document: Document) -> list[Any]:
    if canonical(document.values.get("noise_sd")) == FITTED:
        document.complain(
            ("noise_sd",),
            "here noise_sd is the arms' true sd; for a policy to estimate it, "
            "write {name: ogi, noise_sd: fitted}",
        )
        return [1.0]
    return _one_or_each(document, "noise_sd", Sd) or [1.0]


def _arm_count(document: Document, lists: dict[str, list[Any] | None]) -> Any:
    given = document.values
    per_arm = [
        key
        for key in lists
        if isinstance(given.get(key), list) or key == "means" or _is_file(document, key)
    ]
    sizes = {key: len(items) for key, items in lists.items() if items and key in per_arm}
    if given.get("arms") is None and not any(given.get(key) is not None for key in per_arm):
        document.complain(("arms",), "arms is missing; give it, or a list of means or priors")
    arms = read_key(document, "arms", _Arms, next(iter(sizes.values()), None))
    for key, size in sizes.items():
        if arms and size != arms:
            document.complain((key,), f"{key} has {size:,} values, but there are {arms:,} arms")
    return arms


def _is_file(document: Document, key: str) -> bool:
    return key in ("prior", "truth") and names_file(document.values.get(key))


def _checkpoints(document: Document, horizon: int | None) -> list[int]:
    value = document.values.get("checkpoints")
    spacing = read_key(document, "spacing", _Spacing, "linear")
    if isinstance(value, list):
        kind = count(1, horizon or limits.HORIZON)
        steps = entries(document, ("checkpoints",), value, limits.CHECKPOINTS)
        given = {typed(document, keys, item, kind) or 0 for keys, item in steps}
        return sorted({*given, horizon or 0})
    if not isinstance(value, dict):
        value = {"count": read_key(document, "checkpoints", count(1, limits.CHECKPOINTS), 100) or 1}
    value = {"spacing": spacing or "linear", **value}
    wish = typed(document, ("checkpoints",), value, _Checkpoints)
    if not (wish and horizon):
        return []
    if wish.spacing == "log":
        return sorted({*np.geomspace(horizon, 1, wish.count).round().astype(int).tolist(), horizon})
    return sorted({-(-horizon * number // wish.count) for number in range(1, wish.count + 1)})


def read_prior(
    document: Document, keys: Keys, value: Any, family: Family, noise_sd: list[Any]
) -> list[Any] | None:
    """Read a prior or a truth: one distribution, one for each arm, or a file of counts."""
    if not names_file(value):
        return read_distributions(document, keys, value, family)
    from ogi.counts.prior_file import read_prior_file  # It loads pandas.

    return read_prior_file(document, keys, value, family, noise_sd)
