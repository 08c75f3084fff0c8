"""Read the `policies` of a spec.

Each entry gives one series, or one for each combination of its listed parameters.
"""

import math
from dataclasses import dataclass, replace
from itertools import product
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator

from ogi.common import limits
from ogi.common.document import Document, yaml_value
from ogi.common.errors import Keys, OgiError
from ogi.common.validation import Label, Strict, dotted, validated
from ogi.common.words import canonical
from ogi.core import engine
from ogi.core.families.distribution import Distribution
from ogi.core.families.registry import names_file, shared
from ogi.core.policies.config import PolicyConfig
from ogi.core.policies.entry import FITTED, OPTIONS, Options, read_parameters
from ogi.core.policies.registry import POLICIES, known_policy_name, policy_name
from ogi.core.problem import Problem
from ogi.experiments.setting import Setting
from ogi.experiments.spec.baselines import shipped_baseline
from ogi.experiments.spec.read_setting import name_and_parameters, read_prior
from ogi.experiments.store.manifest import StoredSeries
from ogi.experiments.user_code.function import POLICY_ARGUMENTS, UserFunction, user_function


def _as_hex(colour: str) -> str:
    from matplotlib import colors  # Most specs name no colour, and this is slow to load.

    if not colors.is_color_like(colour):
        raise ValueError(
            f"'{colour}' is no colour; give a name, or a code in quotes such as '#D55E00'"
        )
    return colors.to_hex(colour).upper()


class _Style(Strict):
    label: Label | None = None
    colour: Annotated[str, AfterValidator(_as_hex)] | None = None


@dataclass(frozen=True)
class Series:
    label: str
    name: str
    policy: PolicyConfig | UserFunction
    options: Options
    colour: str | None = None

    def problem(self, setting: Setting) -> Problem:
        return self.options.applied_to(setting.problem(), self.policy)

    def revisions(self, setting: Setting) -> dict[str, int]:
        if isinstance(self.policy, UserFunction):
            own = 1
        else:
            own = self.policy.revision(self.problem(setting))
        return {"engine": engine.REVISION, "family": setting.family.revision, "policy": own}

    def to_manifest(self, setting: Setting) -> dict[str, Any]:
        code_digest = self.policy.code.digest if isinstance(self.policy, UserFunction) else None
        return {
            "label": self.label,
            "name": self.name,
            "parameters": self.policy.recorded_parameters(),
            "options": self.options.to_manifest(self.policy),
            "revisions": self.revisions(setting),
            "colour": self.colour,
            "code_digest": code_digest,
        }


def built_in_series(stored: StoredSeries, setting: Setting) -> Series | None:
    """Return the series that a manifest records, unless its policy is a user's own."""
    if stored.code_digest:
        return None
    entry = {"name": stored.name, "label": stored.label} | stored.parameters | stored.options
    if isinstance(entry.get("prior"), list) and len(entry["prior"]) == 1:
        entry["prior"] = entry["prior"][0]
    return next(iter(read_series(Document({"policies": [entry]}), setting, [])), None)


def read_series(document: Document, setting: Setting | None, swept: list[Keys]) -> list[Series]:
    """Read the policies.

    Parameters in `swept` are left out of labels, so that a series keeps its label across a sweep.
    """
    entries = document.values.get("policies")
    if entries is None or entries == []:
        document.complain(
            ("policies",), "policies is missing; list at least one, such as [ogi, thompson]"
        )
        return []
    by_label: dict[str, Series] = {}
    for number, entry in enumerate(entries if isinstance(entries, list) else [entries]):
        keys: Keys = ("policies", number) if isinstance(entries, list) else ("policies",)
        hidden = [str(place[len(keys)]) for place in swept if place[: len(keys)] == keys != place]
        reader = _EntryReader(document, keys, setting, hidden)
        room = limits.SERIES - len(by_label)
        for series in document.attempt(keys, reader.expand, entry, room) or []:
            if series.label in by_label:
                document.complain(
                    keys, f"the label '{series.label}' is repeated; give each policy its own label"
                )
            by_label[series.label] = series
    return list(by_label.values())


class _EntryReader(NamedTuple):
    """Reader of one item of `policies`.

    So that a spec's faults are all reported at once, a part that is at fault is None, and the
    document has the cause. That holds for the setting too.
    """

    document: Document
    keys: Keys
    setting: Setting | None
    hidden: list[str]

    def expand(self, entry: Any, room: int) -> list[Series]:
        """Return a series for each combination of the entry's listed values."""
        name, given = name_and_parameters(entry)
        kind = self._kind(name)
        # A user's function receives any option that it has a parameter for.
        option_keys = given.keys() & {*OPTIONS, "colour"}
        if option_keys and isinstance(kind, UserFunction):
            option_keys -= set(kind.taken(option_keys))
        given_style = {"label": given.pop("label", None)}
        if "colour" in option_keys:
            given_style["colour"] = given.pop("colour")
        style = self.document.attempt(self.keys, validated, given_style, _Style, *self.keys)
        choices = {
            key: _values_to_try(value, is_prior=key == "prior" and key in option_keys)
            for key, value in given.items()
        }
        size = math.prod(map(len, choices.values()))
        if size == 0:
            raise OgiError("an empty list of values gives no series")
        if size > room:
            raise OgiError(f"more series than the limit of {limits.SERIES}")

        expanded = []
        for values in product(*choices.values()):
            parameters = dict(zip(choices, values, strict=True))
            given_options = {key: parameters.pop(key) for key in choices if key in option_keys}
            options = self._options(given_options)
            policy = self.document.attempt(self.keys, self._policy, kind, parameters)
            if style and options and policy:
                label = self._label(style.label, policy, options, choices)
                name = kind.name if isinstance(kind, UserFunction) else kind
                expanded.append(self._settled(Series(label, name, policy, options, style.colour)))
        return expanded

    def _kind(self, name: Any) -> str | UserFunction:
        if not (isinstance(name, str) or callable(name)):
            raise OgiError(
                "a policy is a name, or a mapping with one, such as {name: ogi, offset: 50}"
            )
        if callable(name) or ".py" in name:
            return user_function(name, POLICY_ARGUMENTS, self.document.folder)
        if policy_name(name) not in POLICIES and (baseline := shipped_baseline(name)):
            raise OgiError(
                f"'{name}' is not built in, but ships as a baseline; run `ogi copy "
                f"{baseline.config}` in your spec's folder, and name it {baseline.source}"
            )
        return known_policy_name(name)

    def _policy(
        self, kind: str | UserFunction, parameters: dict[str, Any]
    ) -> PolicyConfig | UserFunction:
        if isinstance(kind, UserFunction):
            return kind.bound(yaml_value(parameters))
        return read_parameters(kind, parameters, *self.keys)

    def _label(
        self, own: str | None, policy: Any, options: Options, choices: dict[str, list[Any]]
    ) -> str:
        if own:  # The user's label gains only what tells its series apart.
            shown = [key for key in choices if len(choices[key]) > 1]
            parameters = policy.recorded_parameters()
            words = [own, *policy.given(key for key in shown if key in parameters)]
        else:
            shown = [key for key in choices if key not in self.hidden]
            words = [policy.label(self.hidden)]
        return ", ".join([*words, *options.in_words(shown)])

    def _options(self, given: dict[str, Any]) -> Options | None:
        prior = given.get("prior")
        if prior is None:
            return self.document.attempt(self.keys, validated, given, Options, *self.keys)
        prior = self._prior(prior)
        given = given | {"prior": prior}
        options = self.document.attempt(self.keys, validated, given, Options, *self.keys)
        return None if prior is None else options

    def _prior(self, value: Any) -> str | list[Distribution] | None:
        """Return FITTED, or the distributions."""
        if canonical(value) == FITTED:
            return FITTED
        setting = self.setting
        if setting is None:
            return None
        keys = (*self.keys, "prior")
        priors = read_prior(self.document, keys, value, setting.family, setting.noise_sd)
        if not priors:
            return None
        if (isinstance(value, list) or names_file(value)) and len(priors) != setting.arms:
            self.document.complain(
                self.keys,
                f"{dotted(keys)} has {len(priors):,} distributions, but there are "
                f"{setting.arms:,} arms; to compare priors, list the policy again",
            )
            return None
        return shared(priors)

    def _settled(self, series: Series) -> Series:
        """Check the series against the setting, and fill in the defaults that depend on it."""
        if not self.setting:
            return series
        problem = series.problem(self.setting)
        refusal = series.options.refusal(problem, series.policy)
        if refusal:
            raise OgiError(f"{series.name} cannot play this experiment: {refusal}")
        if isinstance(series.policy, PolicyConfig):
            return replace(series, policy=series.policy.resolved(problem))
        return series


def _values_to_try(value: Any, is_prior: bool) -> list[Any]:
    """Return a list's items, or the one value.

    A list of distributions is one prior, with a distribution an arm.
    """
    if not isinstance(value, list):
        return [value]
    if is_prior and value and all(isinstance(item, dict) for item in value):
        return [value]
    return value
