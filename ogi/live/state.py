"""All that a `Bandit` needs to go on. It is only data, and its JSON is a stored format."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, StrictBool, StrictInt, StrictStr, ValidationError

from ogi.common import limits
from ogi.common.document import Document
from ogi.common.errors import OgiError, refuse_unknown
from ogi.common.validation import Sd, dotted, validated
from ogi.core.families.distribution import for_each_arm, parameters_of
from ogi.core.families.family import Family
from ogi.core.families.registry import family_named
from ogi.core.policies.config import PolicyConfig
from ogi.core.policies.entry import FITTED, OPTIONS, Options, read_options, read_parameters
from ogi.core.policies.optimal import LONGEST_HORIZON
from ogi.core.policies.registry import POLICIES, policy_name
from ogi.core.posteriors import no_totals
from ogi.core.problem import Problem

VERSION = 1
MOST_COUNTS = 10**12
_ENDLESS = 10**13  # The horizon of a policy that needs none.
_Count = Annotated[float, Field(ge=0, le=2 * _ENDLESS)]
_Word = Annotated[str, Field(pattern=r"^[0-9a-f]{1,16}$")]  # Not every JSON reader keeps 64 bits.


class _Data(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class ArmState(_Data):
    """One arm, with what is known of it."""

    name: StrictStr | StrictInt
    prior: dict[str, float]  # As given, even if a fitted prior has replaced it.
    noise_sd: Sd
    pulls: _Count = 0.0
    reward: float = 0.0
    pending: Annotated[int, Field(ge=0, le=2 * _ENDLESS)] = 0


class BanditState(_Data):
    """A bandit is rebuilt from this whenever its arms change, and when it is restored."""

    version: int = VERSION
    family: str
    policy: dict[str, StrictBool | StrictInt | float | str]  # It is written as in a spec.
    horizon: Annotated[int, Field(ge=1, le=_ENDLESS)] | None
    arms: Annotated[list[ArmState], Field(min_length=1, max_length=limits.ARMS)]
    stream: Annotated[list[_Word], Field(min_length=4, max_length=4)]
    steps: Annotated[int, Field(ge=0, le=_ENDLESS)] = 0
    rewards: _Count = 0.0  # This many have been learnt, on removed arms too.
    rewards_at_last_fit: _Count = 0.0
    fitted_prior: tuple[float, float] | None = None


def read_state(text: str | bytes) -> BanditState:
    try:
        content = json.loads(text)
    except (TypeError, ValueError) as error:
        raise OgiError(f"this is not a bandit's JSON: {error}") from None
    version = content.get("version") if isinstance(content, dict) else None
    if not isinstance(version, int):
        raise OgiError("this is not a bandit's JSON, since it has no version")
    if version > VERSION:
        raise OgiError(
            f"this bandit has version {version}, and this ogi reads up to {VERSION}; upgrade ogi"
        )
    try:
        return BanditState.model_validate(content)
    except ValidationError as failure:
        first = failure.errors()[0]
        raise OgiError(
            f"this bandit's JSON is damaged at {dotted(first['loc'])}: {first['msg']}"
        ) from None


def read_policy(entry: Mapping[str, Any]) -> tuple[str, PolicyConfig, Options]:
    """Return the name, the parameters and the options of a built-in policy's entry."""
    parameters = dict(entry)
    name = parameters.pop("name", None)
    if not isinstance(name, str):
        raise OgiError("a Bandit plays a built-in policy, given by its name")
    name = policy_name(name)
    refuse_unknown([name], POLICIES, "there is no policy '{}'")
    given = {key: parameters.pop(key) for key in entry if key in OPTIONS}
    document = Document({})
    options = read_options(document, ("policy",), given)
    config = read_parameters(document, ("policy",), name, parameters)
    document.raise_problems()
    assert config
    assert options
    return name, config, options


def problem_and_policy(state: BanditState) -> tuple[Problem, PolicyConfig]:
    """Check a state, and return what its agent is built from."""
    names = [arm.name for arm in state.arms]
    if len(set(names)) < len(names):
        raise OgiError(f"two arms have the name {Counter(names).most_common(1)[0][0]!r}")
    if state.policy.get("prior", FITTED) != FITTED:
        raise OgiError("a bandit's priors belong to its arms")
    name, config, options = read_policy(state.policy)
    family = family_named(state.family)
    for arm in state.arms:
        check_totals(family, arm.name, arm.pulls, arm.reward)
    priors = [validated(arm.prior, family.distribution, "prior") for arm in state.arms]
    problem = Problem(
        family=family,
        prior=parameters_of(priors, len(names)),
        noise_sd=np.array([arm.noise_sd for arm in state.arms]),
        history=no_totals(len(names)),
        horizon=state.horizon or _ENDLESS,
        is_live=True,
    )
    problem = options.applied_to(problem, config)
    refusal = options.refusal(problem, config)
    if refusal:
        raise OgiError(f"{name} cannot play this bandit: {refusal}")
    if config.needs_whole_counts:
        problem = replace(problem, counts_pending=False)
    if state.fitted_prior:
        first, second = state.fitted_prior
        if second <= 0.0 or (first <= 0.0 and family.reward_range[0] >= 0.0):
            raise OgiError(f"{state.fitted_prior} are not the parameters of a prior")
        prior = for_each_arm(family.distribution.parameters(*state.fitted_prior), len(names))
        problem = replace(problem, prior=prior)
    return problem, config


def check_totals(family: Family, name: str | int, pulls: float, reward: float) -> None:
    """Refuse a summed reward that so many pulls cannot have paid."""
    low, high = family.reward_range
    if not low * pulls <= reward <= high * pulls * (1.0 + 1e-9):
        raise OgiError(f"the arm {name!r} cannot have earned {reward:g} in {pulls:g} pulls")


def past_the_horizon(state: BanditState) -> BanditState:
    """Return the state with its horizon doubled until a step is left."""
    steps = min(state.steps, _ENDLESS - 1)
    horizon = state.horizon
    while horizon and horizon <= steps:
        horizon = min(2 * horizon, _ENDLESS)
    policy = state.policy
    if horizon and horizon > LONGEST_HORIZON and read_policy(policy)[1].needs_whole_counts:
        policy = policy | {"name": "finite_horizon"}  # The optimal table would be too large.
    return state.model_copy(update={"steps": steps, "horizon": horizon, "policy": policy})
