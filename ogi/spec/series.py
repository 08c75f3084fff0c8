"""The `policies` of a spec. Each entry gives one series, or one for each combination of its listed parameters."""

import math
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from ogi import engine, limits
from ogi.errors import OgiError, suggestion
from ogi.policies.definition import Definition
from ogi.policies.registry import POLICIES, policy_name
from ogi.problem import Problem
from ogi.setting import Setting
from ogi.spec.document import Document, Keys, yaml_value
from ogi.spec.validation import Label, typed
from ogi.user_code.policy import UserPolicy, user_policy


@dataclass(frozen=True)
class Series:
    label: str
    name: str
    policy: Definition | UserPolicy

    @property
    def parameters(self) -> dict[str, Any]:
        return self.policy.recorded_parameters()

    def problem(self, setting: Setting) -> Problem:
        return replace(setting.problem(), counts_pending=self.policy.counts_pending)

    def revisions(self, setting: Setting) -> dict[str, int]:
        own = 1 if isinstance(self.policy, UserPolicy) else self.policy.revision(self.problem(setting))
        return {"engine": engine.REVISION, "family": setting.family.revision, "policy": own}

    @property
    def code_digest(self) -> str | None:
        return self.policy.digest if isinstance(self.policy, UserPolicy) else None


def read_series(document: Document, setting: Setting | None, swept: list[Keys]) -> list[Series]:
    """Parameters in `swept` are left out of labels, so that a series keeps its label across a sweep."""
    entries = document.values.get("policies")
    if entries is None or entries == []:
        document.complain(("policies",), "policies is missing; list at least one, such as [ogi, thompson]")
        return []
    by_label: dict[str, Series] = {}
    for number, entry in enumerate(entries if isinstance(entries, list) else [entries]):
        keys: Keys = ("policies", number) if isinstance(entries, list) else ("policies",)
        hidden = [str(place[-1]) for place in swept if place[:-1] == keys]
        for series in _expand(document, keys, entry, setting, hidden, limits.SERIES - len(by_label)):
            if series.label in by_label:
                document.complain(keys, f"the label '{series.label}' is repeated; give each policy its own label")
            by_label[series.label] = series
    return list(by_label.values())


def _expand(
    document: Document, keys: Keys, entry: Any, setting: Setting | None, hidden: list[str], room: int
) -> list[Series]:
    parameters = dict(entry) if isinstance(entry, dict) else {"name": entry}
    name, label = parameters.pop("name", None), parameters.pop("label", None)
    if not (isinstance(name, str) or callable(name)):
        document.complain(keys, "a policy is a name, or a mapping with one, such as {name: ogi, offset: 50}")
        return []
    if label is not None and (label := typed(document, (*keys, "label"), label, Label)) is None:
        return []
    choices = {key: value if isinstance(value, list) else [value] for key, value in parameters.items()}
    if not 1 <= (size := math.prod(map(len, choices.values()))) <= room:
        cause = f"more series than the limit of {limits.SERIES}" if size else "an empty list of values gives no series"
        document.complain(keys, cause)
        return []
    varying, found = [key for key, values in choices.items() if len(values) > 1], []
    for values in product(*choices.values()):
        if policy := _policy(document, keys, name, dict(zip(choices, values, strict=True))):
            own_label = ", ".join([label, *policy.given(varying)]) if label else policy.label(hidden)
            if isinstance(policy, Definition) and setting:
                if refusal := policy.refusal(setting.problem()):
                    document.complain(keys, f"{policy_name(name)} cannot play this experiment: {refusal}")
                policy = policy.resolved(setting.problem())
            stored_name = policy.name if isinstance(policy, UserPolicy) else policy_name(name)
            found.append(Series(str(own_label), stored_name, policy))
    return found


def _policy(document: Document, keys: Keys, name: Any, parameters: dict[str, Any]) -> Definition | UserPolicy | None:
    if callable(name) or ".py" in name:
        try:
            return user_policy(name, yaml_value(parameters), document.folder)
        except OgiError as error:
            document.complain(keys, str(error))
            return None
    if policy_name(name) not in POLICIES:
        document.complain((*keys, "name"), f"unknown policy '{name}'; {suggestion(policy_name(name), POLICIES)}")
        return None
    definition = POLICIES[policy_name(name)]
    for key in parameters.keys() - definition.model_fields.keys():
        known = suggestion(key, [*definition.model_fields, "label"])
        document.complain((*keys, key), f"{policy_name(name)} has no parameter '{key}'; {known}")
        del parameters[key]
    return typed(document, keys, parameters, definition)
