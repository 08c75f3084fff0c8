"""All that a `Bandit` needs to go on. It is only data, and its JSON is a stored format."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    StrictBool,
    StrictInt,
    StrictStr,
    ValidationError,
    field_serializer,
    field_validator,
)

from ogi.common import limits
from ogi.common.errors import OgiError
from ogi.common.validation import Reward, Sd, dotted, validated
from ogi.core.families.distribution import Parameters, for_each_arm
from ogi.core.families.family import Family, prior_model
from ogi.core.families.registry import family_named
from ogi.core.policies.config import PolicyConfig
from ogi.core.policies.entry import FITTED, OPTIONS, Options, read_parameters
from ogi.core.policies.optimal import LONGEST_HORIZON
from ogi.core.policies.registry import known_policy_name
from ogi.core.problem import Problem, problem_of

VERSION = 4  # Earlier versions lack some fields, whose defaults are what those bandits did.
MOST_COUNTS = 10**12
MOST_REMOVED = 1000
_ENDLESS = 10**13  # The horizon of a policy that needs none.
# A fitted prior may go well beyond the limits of a given one.
_FITTED_SHAPES = 1e-20, 1e30
_FITTED_SDS = 1e-40, 1e40
_Count = Annotated[float, Field(ge=0, le=2 * _ENDLESS)]
_Word = Annotated[str, Field(pattern=r"^[0-9a-f]{1,16}$")]  # Not every JSON reader keeps 64 bits.


class _Data(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


_Sum = Annotated[float, Field(ge=-1e100, le=1e100)]


class SpreadState(_Data):
    """A Gaussian arm's sums of squares, as `core/agent/spreads.py` keeps them."""

    origin: Reward
    pulls: _Count
    total: _Sum
    squares: Annotated[float, Field(ge=0, le=1e100)]
    degrees_of_freedom: _Count
    reports: _Count


class _Named(_Data):
    name: StrictStr | StrictInt

    @field_serializer("name", when_used="json")
    def _write_name(self, name: str | int) -> Any:
        """JavaScript would round a large whole number, so that is written as its digits."""
        if isinstance(name, int) and abs(name) >= 2**53:
            return {"integer": str(name)}
        return name

    @field_validator("name", mode="before")
    @classmethod
    def _read_name(cls, name: Any) -> Any:
        if isinstance(name, dict) and isinstance(name.get("integer"), str):
            return int(name["integer"])
        if isinstance(name, str):
            name.encode()  # Half of a surrogate pair could not be saved again.
        return name


class RemovedArm(_Named):
    pending: Annotated[int, Field(ge=0)]


class ArmState(_Named):
    prior: dict[str, float]  # As given, even if a fitted prior has replaced it.
    has_own_prior: bool = False  # If so, no fitted prior replaces it.
    noise_sd: Sd  # As given, or as last fitted.
    pulls: _Count = 0.0
    reward: float = 0.0
    pending: Annotated[int, Field(ge=0, le=2 * _ENDLESS)] = 0
    # Pending pulls that count as failures. They are among `pulls`, and not among `pending`.
    assumed_failures: Annotated[int, Field(ge=0, le=2 * _ENDLESS)] = 0
    spread: SpreadState | None = None


@dataclass
class Reports:
    """The outcomes that have been reported for pending pulls."""

    successes: _Count = 0.0
    failures: _Count = 0.0
    successes_before_a_failure: _Count = 0.0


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
    turn: Annotated[int, Field(ge=0, le=limits.ARMS)] | None = None  # Until the noise is estimated.
    is_seeded: bool = False
    takes_fractions: bool = True  # Not if the family was left to its default.
    reports: Reports | None = None  # Without them, pending pulls never count as failures.
    starts_near_others: bool = False  # Whether a new arm's prior comes from the others' counts.
    removed: Annotated[list[RemovedArm], Field(max_length=MOST_REMOVED)] = []


def read_state(text: str | bytes) -> BanditState:
    try:
        content = json.loads(text)
    except (TypeError, ValueError, RecursionError) as error:
        raise OgiError(f"this is not a bandit's JSON: {error}") from None
    version = content.get("version") if isinstance(content, dict) else None
    if not isinstance(version, int):
        raise OgiError("this is not a bandit's JSON, since it has no version")
    if version > VERSION:
        raise OgiError(
            f"this bandit has version {version}, and this ogi reads up to {VERSION}; upgrade ogi"
        )
    try:
        return BanditState.model_validate(content | {"version": VERSION})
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
    name = known_policy_name(name)
    given = {key: parameters.pop(key) for key in entry if key in OPTIONS}
    return name, read_parameters(name, parameters, "policy"), validated(given, Options, "policy")


def problem_and_policy(state: BanditState) -> tuple[Problem, PolicyConfig]:
    names = [arm.name for arm in state.arms]
    if len(set(names)) < len(names):
        raise OgiError(f"two arms have the name {Counter(names).most_common(1)[0][0]!r}")
    if any(state.policy.get(key, FITTED) != FITTED for key in ("prior", "noise_sd")):
        raise OgiError("a bandit's priors and noise sds belong to its arms")
    name, config, options = read_policy(state.policy)
    if config.needs_horizon and state.horizon is None:
        raise OgiError(f"{name} plans for a number of steps, so it needs `horizon`")
    family = family_named(state.family)
    for arm in state.arms:
        check_totals(family, arm.name, arm.pulls, arm.reward)
        if config.needs_whole_counts and (arm.pulls % 1 or arm.reward % 1):
            raise OgiError(f"{name} needs whole counts, which the arm {arm.name!r} does not have")
    priors = [validated(arm.prior, family.distribution, "prior") for arm in state.arms]
    model = prior_model(family, priors, [arm.noise_sd for arm in state.arms])
    given = problem_of(model, horizon=state.horizon or _ENDLESS, is_live=True)
    problem = options.applied_to(given, config)
    refusal = options.refusal(problem, config)
    if refusal:
        raise OgiError(f"{name} cannot play this bandit: {refusal}")
    if config.needs_whole_counts:
        problem = replace(problem, counts_pending=False)

    # Unlike in a spec, a fitted noise sd alone leaves the arms' own priors in force.
    fits_prior = "prior" in state.policy or config.refit > 1.0
    prior = given.prior
    if fits_prior:
        has_own_prior = [arm.has_own_prior for arm in state.arms]
        prior = prior._make(np.where(has_own_prior, prior, _fitted_prior(state, problem)))
    return replace(problem, prior=prior, noise_sd=given.noise_sd, fits_prior=fits_prior), config


def _fitted_prior(state: BanditState, problem: Problem) -> Parameters:
    if state.fitted_prior is None:
        return problem.prior
    first, second = state.fitted_prior
    lowest, highest = _FITTED_SHAPES
    is_valid = lowest <= min(first, second) and max(first, second) <= highest
    if problem.family.has_noise_sd:
        is_valid = abs(first) <= _FITTED_SDS[1] and _FITTED_SDS[0] <= second <= _FITTED_SDS[1]
    if not is_valid:
        raise OgiError(f"{state.fitted_prior} are not the parameters of a prior")
    return for_each_arm(problem.family.distribution.parameters(first, second), problem.arms)


def check_totals(family: Family, name: str | int, pulls: float, reward: float) -> None:
    """Refuse a summed reward that so many pulls cannot have paid."""
    low, high = family.reward_range
    most_pulls = pulls * (1.0 + 1e-9) + 1e-300  # Forgetting rounds the two, and underflows.
    most_reward = high * most_pulls
    if not family.has_noise_sd:
        most_reward = min(most_reward, 2.0 * _ENDLESS)
    if not low * most_pulls <= reward <= most_reward:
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
