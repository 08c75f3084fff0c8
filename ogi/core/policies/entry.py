"""A policy's entry, as in `{name: ogi, offset: 50, forgetting: 0.01}`, for specs and bandits.

Its *parameters* are the policy's own. Its *options* apply to any policy, a user's included.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Protocol

import numpy as np
from pydantic import Field, WrapValidator

from ogi.common.validation import Sd, Share, Strict, validated
from ogi.common.words import canonical, in_words
from ogi.core.families.distribution import parameters_of
from ogi.core.policies.config import PolicyConfig
from ogi.core.policies.registry import POLICIES
from ogi.core.problem import Problem, share_refusal

FITTED = "fitted"
REFIT_OF_SCALE = 1.3


def _or_fitted(value: Any, as_number: Callable[[Any], float]) -> float | str:
    return FITTED if canonical(value) == FITTED else as_number(value)


class HasDefaults(Protocol):
    """A built-in or a user's policy, with its own defaults for two options."""

    refit: ClassVar[float]

    @property
    def counts_pending(self) -> bool: ...


class Options(Strict):
    prior: Any = None  # FITTED, or a list of distributions.
    forgetting: Share | None = None
    counts_pending: bool | None = None
    min_share: Share | None = None
    refit: Annotated[float, Field(ge=1, le=1000)] | None = None
    noise_sd: Annotated[Sd, WrapValidator(_or_fitted)] | None = None

    @property
    def given(self) -> dict[str, Any]:
        return {name: value for name, value in self if value is not None}

    def defaults(self, policy: HasDefaults) -> dict[str, Any]:
        """Return the values of the options that have one even when they are not given."""
        fits_noise = self.given.get("noise_sd") == FITTED
        return {
            "forgetting": 0.0,
            "min_share": 0.0,
            "counts_pending": policy.counts_pending,
            "refit": REFIT_OF_SCALE if fits_noise else policy.refit,
        }

    def applied_to(self, problem: Problem, policy: HasDefaults) -> Problem:
        """Return the problem as the policy sees it under these options."""
        defaults = self.defaults(policy)
        changes = defaults | self.given
        prior = changes.pop("prior", FITTED if defaults["refit"] > 1.0 else None)
        noise_sd = changes.pop("noise_sd", None)
        problem = replace(problem, **changes)
        if noise_sd == FITTED:
            problem = replace(problem, noise_sd=np.ones(problem.arms), fits_noise=True)
        elif noise_sd:
            problem = replace(problem, noise_sd=np.full(problem.arms, noise_sd))
        if prior == FITTED:
            return problem.with_fitted_prior()
        if prior:
            return replace(problem, prior=parameters_of(prior, problem.arms))
        return problem

    def refusal(self, problem: Problem, policy: HasDefaults) -> str | None:
        """Say why the policy cannot play the problem under these options, if it cannot."""
        if isinstance(policy, PolicyConfig):
            own_refusal = policy.refusal(problem)
            if own_refusal:
                return own_refusal
            if policy.refit > 1.0 and self.given.get("prior", FITTED) != FITTED:
                return "it fits its own prior, so it takes none; finite_horizon takes one"
            if "prior" in self.given and not policy.uses_prior:
                return "it ignores the prior, so it takes none"
        if "noise_sd" in self.given and not problem.family.has_noise_sd:
            return f"noise_sd does not apply to {problem.family.title} arms"
        return _options_refusal(problem)

    def to_manifest(self, policy: HasDefaults) -> dict[str, Any]:
        idle = self.defaults(policy)
        changed = {key: value for key, value in self.given.items() if value != idle.get(key)}
        if isinstance(self.prior, list):
            changed["prior"] = list(map(dict, self.prior))
        return changed

    def in_words(self, names: list[str]) -> list[str]:
        return [_in_words(name, self.given[name]) for name in names if name in self.given]


OPTIONS = tuple(Options.model_fields)


def _in_words(name: str, value: Any) -> str:
    if isinstance(value, list):
        if len(value) == 1:
            return f"prior {value[0]}"
        return "own priors"
    return in_words(name, str(value).lower() if isinstance(value, bool) else value)


def read_parameters(name: str, parameters: dict[str, Any], *keys: str | int) -> PolicyConfig:
    return validated(parameters, POLICIES[name], *keys, also_known=["label", "colour", *OPTIONS])


def _options_refusal(problem: Problem) -> str | None:
    refusal = share_refusal(problem, "min_share")
    if refusal:
        return refusal
    if problem.refit > 1.0 and not problem.refits:
        return "refit says how often the prior is fitted, so it needs prior: fitted"
    if problem.min_share and (problem.plays > 1 or min(problem.batch_sizes) < problem.arms):
        return (
            "min_share is a share of each batch, so it needs one play, "
            "and a batch of at least the number of arms"
        )
    return None
