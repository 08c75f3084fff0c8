"""The keys of a spec that describe the bandit."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from ogi import limits
from ogi.errors import OgiError
from ogi.families.setting import BetaLaw, FamilyName, Law, NormalLaw, Reward, Sd, Setting, Strict
from ogi.sheets.arms_file import ArmsFormat, read_arms
from ogi.spec.document import Document, Keys
from ogi.spec.validation import count, dotted, typed, whole_number
from ogi.words import canonical

KEYS = ("family", "arms", "horizon", "seed", "prior", "noise_sd", "means", "truth", "checkpoints", "spacing", "batch")
_LAWS: dict[str, type[Law]] = {"bernoulli": BetaLaw, "gaussian": NormalLaw}
_Family = Annotated[FamilyName, BeforeValidator(canonical)]
_Spacing = Annotated[Literal["linear", "log"], BeforeValidator(canonical)]
_Chance = Annotated[float, Field(ge=0, le=1)]
_Step, _Arms, _Seed = count(1, limits.HORIZON), count(1, limits.ARMS), count(0, 2**63 - 1)


class _Checkpoints(Strict):
    count: Annotated[int, Field(ge=1, le=limits.CHECKPOINTS), BeforeValidator(whole_number)] = 100
    spacing: _Spacing = "linear"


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
    family, horizon = read_key(document, "family", _Family), read_key(document, "horizon", _Step)
    seed, batch = read_key(document, "seed", _Seed, 0), read_key(document, "batch", _Step, 1)
    noise_sd = _one_or_each(document, "noise_sd", Sd) or [1.0]
    means = _one_or_each(document, "means", _Chance if family == "bernoulli" else Reward)
    prior, truth = (_laws(document, key, family, noise_sd) if family else None for key in ("prior", "truth"))
    if family == "bernoulli" and document.values.get("noise_sd") is not None:
        document.complain(("noise_sd",), "noise_sd is for Gaussian arms, but the family is bernoulli")
    if means and truth:
        document.complain(("truth",), "give either means or truth, not both")
    arms = _arm_count(document, {"means": means, "prior": prior, "truth": truth, "noise_sd": noise_sd})
    checkpoints = _checkpoints(document, horizon)
    if len(document.problems) > known_problems:
        return None
    return Setting(
        family=family,
        arms=arms,
        horizon=horizon,
        prior=_shared(prior or [_LAWS[family]()]),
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


def _law(document: Document, keys: Keys, value: Any, family: str) -> Law | None:
    other = next(law for name, law in _LAWS.items() if name != family)
    if isinstance(value, dict) and value.keys() & other.model_fields.keys():
        kind, wanted = other.__name__.removesuffix("Law"), " and ".join(_LAWS[family].model_fields)
        document.complain(keys, f"{dotted(keys)} is a {kind} law, but {family.title()} arms take {wanted}")
        return None
    return typed(document, keys, value, _LAWS[family])


def _names_file(value: Any) -> bool:
    return isinstance(value, str) or (isinstance(value, dict) and "file" in value)


def _laws(document: Document, key: str, family: str, noise_sd: list[Any]) -> list[Any] | None:
    value: Any = document.values.get(key)
    if not _names_file(value):
        return [_law(document, keys, item, family) for keys, item in _entries(document, key)] or None
    options = dict(value) if isinstance(value, dict) else {"file": value}
    path = document.folder / str(options.pop("file"))
    shape = {name: options.pop(name) for name in ArmsFormat.model_fields if name in options}
    arms_format, before = typed(document, (key,), shape, ArmsFormat), _law(document, (key,), options, family)
    if arms_format is None or before is None or None in noise_sd:
        return None
    try:
        return read_arms(path, arms_format, family).posteriors(before if options else None, noise_sd)
    except OgiError as error:
        document.complain((key,), f"{key}: {error}")
        return None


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
