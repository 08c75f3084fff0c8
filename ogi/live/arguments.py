"""The arguments of a new `Bandit`, checked as a spec's keys are and turned into its first state."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

import numpy as np

from ogi.common import limits
from ogi.common.document import Document, plain_values
from ogi.common.errors import OgiError
from ogi.common.validation import Sd, count, validated
from ogi.common.words import canonical
from ogi.core.families.distribution import Distribution, parameters_of
from ogi.core.families.family import Family
from ogi.core.families.registry import family_named, names_file, read_distributions
from ogi.core.policies.entry import FITTED
from ogi.core.posteriors import no_totals
from ogi.core.problem import Problem
from ogi.live.state import ArmState, BanditState, read_policy

_FOR_FIGURES = ("label", "colour", "color")  # A spec's entry may have these.


def first_state(
    arms: Any,
    policy: Any,
    family_name: str,
    prior: Any,
    noise_sd: Any,
    horizon: Any,
    stream: list[int],
) -> BanditState:
    """Return the state of a bandit that has made no pull."""
    names = _names(arms)
    family = family_named(family_name)
    entry = _entry(policy)
    if isinstance(prior, str) and canonical(prior) == FITTED:
        entry["prior"] = FITTED
        prior = None
    noise_sds = _noise_sds(plain_values(noise_sd), family, len(names))
    priors = _priors(plain_values(prior), family, noise_sds)
    if canonical(entry.get("prior")) == FITTED:
        entry["prior"] = FITTED
    elif "prior" in entry:
        priors = entry["prior"] = _priors(entry["prior"], family, noise_sds)
    name, config, options = read_policy(entry)
    if horizon is not None:
        horizon = validated(horizon, count(1, limits.HORIZON), "horizon")
    elif config.needs_horizon:
        raise OgiError(f"{name} plans for a number of steps, so it needs `horizon`")
    problem = Problem(
        family=family,
        prior=parameters_of(priors, len(names)),
        noise_sd=np.array(noise_sds),
        history=no_totals(len(names)),
        horizon=horizon or 1,
    )
    refusal = options.refusal(options.applied_to(problem, config), config)
    if refusal:
        raise OgiError(f"{name} cannot play this bandit: {refusal}")
    config = config.resolved(problem)
    stored_options = {key: value for key, value in options.given.items() if value is not priors}
    return BanditState(
        family=family.name,
        policy={"name": name} | config.recorded_parameters() | stored_options,
        horizon=horizon if config.needs_horizon else None,
        arms=[
            ArmState(name=arm, prior=dict(own_prior), noise_sd=sd)
            for arm, own_prior, sd in zip(names, priors, noise_sds, strict=True)
        ],
        stream=[f"{word:x}" for word in stream],
    )


def _entry(policy: Any) -> dict[str, Any]:
    """Return the policy's entry, without the keys that only a spec has a use for."""
    given = plain_values(policy) if isinstance(policy, Mapping) else {"name": policy}
    entry = {}
    for key, value in given.items():
        is_prior_by_arm = key == "prior" and isinstance(value, list) and len(value) > 1
        if isinstance(value, list) and not is_prior_by_arm:
            if len(value) != 1:
                raise OgiError("a Bandit plays one policy, so each parameter takes one value")
            (value,) = value
        if key not in _FOR_FIGURES and not (key == "prior" and value is None):
            entry[key] = value
    return entry


def _for_each_arm(values: list[Any], name: str, arms: int) -> list[Any]:
    if len(values) != arms:
        raise OgiError(f"{name} has {len(values):,} values, but there are {arms:,} arms")
    return values


def _noise_sds(noise_sd: Any, family: Family, arms: int) -> list[float]:
    if noise_sd is None:
        return [1.0] * arms
    if not family.has_noise_sd:
        raise OgiError(f"`noise_sd` does not apply to {family.title} arms")
    if not isinstance(noise_sd, list):
        noise_sd = [noise_sd] * arms
    return _for_each_arm([validated(sd, Sd, "noise_sd") for sd in noise_sd], "noise_sd", arms)


def _priors(prior: Any, family: Family, noise_sds: list[float]) -> list[Distribution]:
    document = Document({})
    if names_file(prior):
        from ogi.counts.prior_file import read_prior_file  # It loads the spreadsheet reader.

        priors = read_prior_file(document, ("prior",), prior, family, noise_sds)
    else:
        priors = read_distributions(document, ("prior",), prior, family) or [family.distribution()]
        if not isinstance(prior, list):
            priors *= len(noise_sds)
    document.raise_problems()
    return _for_each_arm(priors or [], "prior", len(noise_sds))


def _is_count(arms: Any) -> bool:
    return isinstance(arms, Integral) and not isinstance(arms, bool)


def _names(arms: Any) -> list[str | int]:
    if _is_count(arms):
        return list(range(validated(int(arms), count(1, limits.ARMS), "arms")))
    if isinstance(arms, str | set | frozenset) or not isinstance(arms, Iterable):
        raise OgiError(f"the arms must be a count or a list of names, not {arms!r:.40}")
    names = [arm_name(name) for name in arms]
    validated(len(names), count(1, limits.ARMS), "arms")
    return names


def arm_name(name: Any) -> str | int:
    """Return a name as JSON can keep it."""
    if _is_count(name):
        return int(name)
    if isinstance(name, str):
        return str(name)
    raise OgiError(f"an arm's name must be text or a whole number, not {name!r:.40}")
