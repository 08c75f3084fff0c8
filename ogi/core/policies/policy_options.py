"""Options are what a spec may change about any policy, a user's own included."""

from dataclasses import dataclass, replace
from typing import Any

from ogi.common.document import Document, Keys
from ogi.common.validation import Share, between, dotted, typed
from ogi.common.words import canonical, in_words
from ogi.core.agent.forced_pulls import share_refusal
from ogi.core.families.distribution import Law, parameters_of
from ogi.core.problem import Problem
from ogi.counts.prior_file import names_file, read_laws, shared
from ogi.experiments.setting import Setting

FITTED = "fitted"
_KINDS = {
    "forgetting": between(0, 1),
    "counts_pending": bool,
    "min_share": Share,
    "refit": between(1, 1000),
}
OPTIONS = ("prior", *_KINDS)


@dataclass(frozen=True)
class Options:
    """These are the options that a spec gives one policy."""

    given: dict[str, Any]  # A prior is FITTED, or a list of laws.

    def applied_to(self, problem: Problem) -> Problem:
        """Return the problem as a policy with these options sees it."""
        changes = dict(self.given)
        prior = changes.pop("prior", None)
        if prior == FITTED:
            problem = problem.with_fitted_prior()
        elif prior:
            problem = replace(problem, prior=parameters_of(prior, problem.arms))
        return replace(problem, **changes)

    def to_manifest(self, counts_pending: bool, refit: float) -> dict[str, Any]:
        """Return the options that change something, given the policy's own two defaults."""
        idle = {
            "forgetting": 0.0,
            "min_share": 0.0,
            "counts_pending": counts_pending,
            "refit": refit,
        }
        changed = {key: value for key, value in self.given.items() if value != idle.get(key)}
        return {
            key: [dict(law) for law in value] if isinstance(value, list) else value
            for key, value in changed.items()
        }

    def in_words(self, names: list[str]) -> list[str]:
        """Put the options of these names in words, for a label."""
        return [_in_words(name, value) for name, value in self.given.items() if name in names]


def _in_words(name: str, value: Any) -> str:
    if isinstance(value, list):
        if len(value) == 1:
            return f"prior {value[0]}"
        return "own priors"
    return in_words(name, str(value).lower() if isinstance(value, bool) else value)


def values_to_try(value: Any, is_prior: bool) -> list[Any]:
    """Return a list's items, or the one value. A list of laws is one prior, with a law an arm."""
    if not isinstance(value, list):
        return [value]
    if is_prior and value and all(isinstance(item, dict) for item in value):
        return [value]
    return value


def read_options(
    document: Document, keys: Keys, values: dict[str, Any], setting: Setting | None
) -> Options | None:
    """Return the options, or None after complaining of them."""
    known_problems = len(document.problems)
    given = {}
    for name, value in values.items():
        if name == "prior" and value is not None:
            given[name] = _prior(document, (*keys, name), value, setting)
        elif value is not None:
            given[name] = typed(document, (*keys, name), value, _KINDS[name])
    if len(document.problems) == known_problems and None not in given.values():
        return Options(given)
    return None


def _prior(
    document: Document, keys: Keys, value: Any, setting: Setting | None
) -> str | list[Law] | None:
    if not setting:
        return None
    if canonical(value) == FITTED:
        return FITTED
    laws = read_laws(document, keys, value, setting.family, setting.noise_sd)
    if laws and (isinstance(value, list) or names_file(value)) and len(laws) != setting.arms:
        cause = (
            f"has {len(laws):,} laws, but there are {setting.arms:,} arms; "
            "to compare priors, list the policy again"
        )
        document.complain(keys, f"{dotted(keys)} {cause}")
    return laws and shared(laws)


def options_refusal(problem: Problem) -> str | None:
    """Say why the options cannot be honoured in this problem, if they cannot."""
    refusal = share_refusal(problem, "min_share")
    if refusal:
        return refusal
    if problem.refit > 1.0 and not problem.fits_prior:
        return "refit says how often the prior is fitted, so it needs prior: fitted"
    if problem.min_share and (problem.plays > 1 or problem.batch < problem.arms):
        return (
            "min_share is a share of each batch, so it needs one play, "
            "and a batch of at least the number of arms"
        )
    return None
