"""The arguments of a new `Bandit`, checked as a spec's keys are and turned into its first state."""

import re
import secrets
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

from ogi.common import limits
from ogi.common.document import plain_values
from ogi.common.errors import OgiError, warn
from ogi.common.validation import Sd, Share, count, validated
from ogi.common.words import canonical
from ogi.core.engine.live import first_stream
from ogi.core.families.distribution import Distribution
from ogi.core.families.family import Family, prior_model
from ogi.core.families.registry import DEFAULT_FAMILY, family_named, names_file, read_distributions
from ogi.core.policies.config import PolicyConfig
from ogi.core.policies.entry import FITTED, REFIT_OF_SCALE, Options
from ogi.core.problem import problem_of
from ogi.live.state import ArmState, BanditState, Reports, read_policy

_FOR_FIGURES = ("label", "colour")  # A spec's entry may have these.


def first_state(
    arms: Any,
    entry: dict[str, Any],
    family_name: str | None,
    prior: Any,
    noise_sd: Any,
    horizon: Any,
    seed: Any,
    run: Any,
) -> BanditState:
    is_seeded = seed is not None
    stream = first_stream(
        validated(seed, count(0, 2**63 - 1), "seed") if is_seeded else secrets.randbits(63),
        validated(run, count(0, limits.RUNS), "run"),
    )
    names = _names(arms)
    family = family_named(DEFAULT_FAMILY if family_name is None else family_name)
    name, config, options = read_policy(entry)
    if horizon is None and config.needs_horizon:
        raise OgiError(f"{name} plans for a number of steps, so it needs `horizon`")
    prior, noise_sd, stored = _beliefs(
        family, config, options, plain_values(prior), plain_values(noise_sd)
    )
    fits_prior = "prior" in stored or config.refit > 1.0

    noise_sds = _noise_sds(noise_sd, family, len(names))
    priors = _priors(None if _is_file(prior) else prior, family, len(names))
    states = [
        ArmState(name=arm, prior=dict(distribution), noise_sd=sd)
        for arm, distribution, sd in zip(names, priors, noise_sds, strict=True)
    ]
    if _is_file(prior):
        from ogi.live.from_file import arms_from_file  # It loads the spreadsheet reader.

        states = arms_from_file(
            states,
            prior,
            family,
            counts_are_data=fits_prior or "noise_sd" in stored,
            are_numbered=_is_count(arms),
        )

    if horizon is not None:
        horizon = validated(horizon, count(1, limits.HORIZON), "horizon")
    problem = problem_of(prior_model(family, priors, noise_sds), horizon=horizon or 1)
    if prior is not None and not _is_file(prior):
        refusal = Options(prior=priors).refusal(problem, config)
        if refusal and prior is options.given.get("prior"):
            raise OgiError(f"{name} cannot play this bandit: {refusal}")
        if fits_prior:
            warn(f"{name} fits its prior here, so `prior` is not used; give earlier counts instead")
    config = config.resolved(problem)
    watches_reports = (
        family.is_binary and not config.needs_whole_counts and "counts_pending" not in stored
    )
    has_no_prior = prior is None and not fits_prior
    explores_by_prior = config.uses_prior and not config.is_short_sighted
    return BanditState(
        family=family.name,
        policy={"name": name} | config.recorded_parameters() | stored,
        horizon=horizon if config.needs_horizon else None,
        arms=states,
        stream=[f"{word:x}" for word in stream],
        rewards=sum(arm.pulls for arm in states),
        turn=0 if "noise_sd" in stored else None,
        is_seeded=is_seeded,
        takes_fractions=family_name is not None,
        reports=Reports() if watches_reports else None,
        starts_near_others=family.is_binary and has_no_prior and explores_by_prior,
    )


def is_fitted(value: Any) -> bool:
    return isinstance(value, str) and canonical(value) == FITTED


def _is_file(prior: Any) -> bool:
    return names_file(prior) or hasattr(prior, "columns")


def _beliefs(
    family: Family, config: PolicyConfig, options: Options, prior: Any, noise_sd: Any
) -> tuple[Any, Any, dict[str, Any]]:
    """Return the prior and the noise sd that belong to the arms, and the options that remain.

    As in a spec, a policy's own prior and noise sd replace the general ones. Amounts and counts
    have no natural scale, so whatever is not given for them is fitted.
    """
    stored = dict(options.given)
    own_prior = stored.pop("prior", None)
    noise_sd = stored.pop("noise_sd", noise_sd)
    if is_fitted(own_prior):
        stored["prior"] = FITTED
    elif own_prior is not None:
        prior = own_prior
    if is_fitted(prior):
        stored["prior"] = FITTED
        prior = None
    if is_fitted(noise_sd) or (noise_sd is None and family.has_noise_sd):
        stored["noise_sd"] = FITTED
        noise_sd = None
    has_own_base = isinstance(prior, dict) and prior.keys() & family.distribution.model_fields
    lacks_prior = prior is None or (_is_file(prior) and not has_own_base)
    if lacks_prior and config.uses_prior and not family.is_binary and "prior" not in stored:
        stored["prior"] = FITTED
        stored.setdefault("refit", max(config.refit, REFIT_OF_SCALE))
    return prior, noise_sd, stored


def entry_of(policy: Any, forgetting: Any) -> dict[str, Any]:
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
    if forgetting is not None:
        forgetting = validated(plain_values(forgetting), Share, "forgetting")
        if entry.setdefault("forgetting", forgetting) != forgetting:
            raise OgiError("`forgetting` and the policy's option of that name differ; give one")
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


def _priors(prior: Any, family: Family, arms: int) -> list[Distribution]:
    priors = read_distributions(prior, family, "prior") or [family.distribution()]
    return _for_each_arm(priors if isinstance(prior, list) else priors * arms, "prior", arms)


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
        if re.search("[\ud800-\udfff]", name):
            raise OgiError(f"the name {name!r:.40} holds half a character, so it cannot be saved")
        return str(name)
    raise OgiError(f"an arm's name must be text or a whole number, not {name!r:.40}")
