"""The keys of a spec that describe the bandit."""

import warnings
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from ogi import limits
from ogi.checks import Sd, Strict
from ogi.errors import OgiError, OgiWarning
from ogi.families.family import Family
from ogi.families.law import Law
from ogi.families.registry import FAMILIES, law_named_by
from ogi.setting import Setting
from ogi.sheets.beliefs import noise_of, posterior_parameters
from ogi.sheets.counts import Reading, read_counts
from ogi.spec.document import Document, Keys
from ogi.spec.validation import between, count, dotted, one_of, typed, whole_number
from ogi.words import canonical

KEYS = ("family", "arms", "horizon", "seed", "prior", "noise_sd", "means", "truth", "checkpoints", "spacing", "batch")
_Family = one_of(FAMILIES)
_Spacing = one_of(["linear", "log"])
_Step, _Arms, _Seed = count(1, limits.HORIZON), count(1, limits.ARMS), count(0, 2**63 - 1)


class _Checkpoints(Strict):
    count: Annotated[int, Field(ge=1, le=limits.CHECKPOINTS), BeforeValidator(whole_number)] = 100
    spacing: Annotated[Literal["linear", "log"], BeforeValidator(canonical)] = "linear"


def read_key(document: Document, key: str, kind: Any, default: Any = ...) -> Any:
    """A top-level value, which is required if it has no default. None if it is at fault."""
    if (value := document.values.get(key)) is not None:
        return typed(document, (key,), value, kind)
    if default is ...:
        document.complain((key,), f"{key} is missing")
        return None
    return default


def read_setting(document: Document) -> Setting | None:
    """None if the keys are at fault, in which case the document has been told how."""
    known_problems = len(document.problems)
    family, horizon = FAMILIES.get(read_key(document, "family", _Family)), read_key(document, "horizon", _Step)
    seed, batch = read_key(document, "seed", _Seed, 0), read_key(document, "batch", _Step, 1)
    noise_sd = _one_or_each(document, "noise_sd", Sd) or [1.0]
    means = _one_or_each(document, "means", between(*family.reward_range) if family else float)
    prior, truth = (_laws(document, key, family, noise_sd) if family else None for key in ("prior", "truth"))
    if family and not family.has_noise_sd and document.values.get("noise_sd") is not None:
        document.complain(("noise_sd",), f"noise_sd is for Gaussian arms, but the family is {family.name}")
    if means and truth:
        document.complain(("truth",), "give either means or truth, not both")
    arms = _arm_count(document, {"means": means, "prior": prior, "truth": truth, "noise_sd": noise_sd})
    checkpoints = _checkpoints(document, horizon)
    if len(document.problems) > known_problems or not family:
        return None
    return Setting(
        family=family,
        arms=arms,
        horizon=horizon,
        prior=_shared(prior or [family.law()]),
        noise_sd=_shared(noise_sd),
        means=means,
        truth=truth and _shared(truth),
        checkpoints=checkpoints,
        batch=batch,
        seed=seed,
    )


def _shared(items: list[Any]) -> list[Any]:
    return items[:1] if all(item == items[0] for item in items) else items


def _entries(document: Document, key: str, most: int = limits.ARMS) -> list[tuple[Keys, Any]]:
    value = document.values.get(key)
    if not isinstance(value, list):
        return [] if value is None else [((key,), value)]
    if not 1 <= len(value) <= most:
        document.complain((key,), f"{key} must list from 1 to {most:,} values, not {len(value):,}")
        return []
    return [((key, number), item) for number, item in enumerate(value)]


def _one_or_each(document: Document, key: str, kind: Any) -> list[Any] | None:
    return [typed(document, keys, item, kind) for keys, item in _entries(document, key)] or None


def _law(document: Document, keys: Keys, value: Any, family: Family) -> Law | None:
    law = law_named_by(value if isinstance(value, dict) else (), family)
    if law is not family.law:
        wanted = " and ".join(family.law.model_fields)
        document.complain(keys, f"{dotted(keys)} is a {law.title} law, but {family.title} arms take {wanted}")
        return None
    return typed(document, keys, value, law)


def _names_file(value: Any) -> bool:
    return isinstance(value, str) or (isinstance(value, dict) and "file" in value)


def _laws(document: Document, key: str, family: Family, noise_sd: list[Any]) -> list[Any] | None:
    value: Any = document.values.get(key)
    if not _names_file(value):
        return [_law(document, keys, item, family) for keys, item in _entries(document, key)] or None
    options = dict(value) if isinstance(value, dict) else {"file": value}
    path = document.folder / str(options.pop("file"))
    shape = {name: options.pop(name) for name in Reading.model_fields if name in options}
    how, before = typed(document, (key,), shape, Reading), _law(document, (key,), options, family)
    if how is None or before is None or None in noise_sd:
        return None
    try:
        file = read_counts(path, how, [family])
        noise = noise_of(file.tests[""], noise_sd)
        parameters, doubts = posterior_parameters(file.tests[""], before if options else None, noise.sds)
    except OgiError as error:
        document.complain((key,), f"{key}: {error}")
        return None
    for doubt in filter(None, [*file.warnings, noise.account, *doubts]):
        warnings.warn(f"{path}: {doubt}", OgiWarning, stacklevel=2)
    document.arm_names = file.tests[""].names
    return [
        typed(document, (key,), dict(zip(family.law.model_fields, own, strict=True)), family.law)
        for own in parameters.T.tolist()
    ]


def _arm_count(document: Document, lists: dict[str, list[Any] | None]) -> Any:
    given = document.values
    per_arm = [key for key in lists if isinstance(given.get(key), list) or key == "means" or _is_file(document, key)]
    sizes = {key: len(items) for key in per_arm if (items := lists[key])}
    if given.get("arms") is None and not any(given.get(key) is not None for key in per_arm):
        document.complain(("arms",), "arms is missing; give it, or a list of means or priors")
    arms = read_key(document, "arms", _Arms, next(iter(sizes.values()), None))
    for key, size in sizes.items():
        if arms and size != arms:
            document.complain((key,), f"{key} has {size:,} values, but there are {arms:,} arms")
    return arms


def _is_file(document: Document, key: str) -> bool:
    return key in ("prior", "truth") and _names_file(document.values.get(key))


def _checkpoints(document: Document, horizon: int | None) -> list[int]:
    value = document.values.get("checkpoints")
    spacing = read_key(document, "spacing", _Spacing, "linear")
    if isinstance(value, list):
        kind = count(1, horizon or limits.HORIZON)
        entries = _entries(document, "checkpoints", limits.CHECKPOINTS)
        return sorted({*(typed(document, keys, item, kind) or 0 for keys, item in entries), horizon or 0})
    if not isinstance(value, dict):
        value = {"count": read_key(document, "checkpoints", count(1, limits.CHECKPOINTS), 100) or 1}
    wish = typed(document, ("checkpoints",), {"spacing": spacing or "linear", **value}, _Checkpoints)
    if not (wish and horizon):
        return []
    if wish.spacing == "log":
        return sorted({*np.geomspace(horizon, 1, wish.count).round().astype(int).tolist(), horizon})
    return sorted({-(-horizon * number // wish.count) for number in range(1, wish.count + 1)})
