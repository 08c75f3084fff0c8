"""This is all that a `Bandit` needs to go on. It is only data, and its JSON is a stored format."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Integral
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, StrictBool, StrictInt, StrictStr, ValidationError

from ogi.common import limits
from ogi.common.errors import OgiError, refuse_unknown
from ogi.common.validation import dotted, validated, whole
from ogi.common.words import canonical
from ogi.core.families.distribution import for_each_arm
from ogi.core.families.registry import family_named
from ogi.core.policies.config import PolicyConfig
from ogi.core.policies.policy_options import FITTED
from ogi.core.policies.registry import POLICIES, policy_name
from ogi.core.problem import Problem
from ogi.experiments.spec.study import Experiment, read_study

VERSION = 1
_ENDLESS = 10**13  # This is the horizon of a policy that needs none.
_Count = Annotated[float, Field(ge=0, le=1e18)]
_Word = Annotated[str, Field(pattern=r"^[0-9a-f]{1,16}$")]  # Not every JSON reader keeps 64 bits.


class _Data(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class ArmState(_Data):
    """This is one arm, with what is known of it."""

    name: StrictStr | StrictInt
    prior: dict[str, float]  # This is the law that was given, even if a fitted one has replaced it.
    noise_sd: float
    pulls: _Count = 0.0
    reward: float = 0.0
    pending: Annotated[int, Field(ge=0, le=10**15)] = 0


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


def first_state(arms: Any, policy: Any, setting: dict[str, Any], stream: list[int]) -> BanditState:
    """Check the arguments of a new bandit as a spec's would be checked."""
    names = list(range(min(int(arms), limits.ARMS + 1))) if _is_count(arms) else _names(arms)
    entry = dict(policy) if isinstance(policy, Mapping) else {"name": policy}
    if isinstance(setting["prior"], str) and canonical(setting["prior"]) == FITTED:
        entry["prior"] = FITTED
        setting = setting | {"prior": None}
    size = {"arms": len(names), "horizon": setting["horizon"] or 1}
    experiment = _experiment(entry, setting | size)
    series = experiment.series[0]
    if setting["horizon"] is None and _config(entry).needs_horizon:
        raise OgiError(f"{series.name} plans for a number of steps, so it needs `horizon`")
    if setting["horizon"] is not None:
        whole("horizon", setting["horizon"], 1, limits.HORIZON)

    options = dict(series.options.given)
    laws = experiment.setting.prior
    if isinstance(options.get("prior"), list):
        laws = options.pop("prior")
    noise_sds = experiment.setting.noise_sd
    assert isinstance(series.policy, PolicyConfig)
    return BanditState(
        family=experiment.setting.family.name,
        policy={"name": series.name} | series.policy.recorded_parameters() | options,
        horizon=experiment.setting.horizon if series.policy.needs_horizon else None,
        arms=[
            ArmState(
                name=name,
                prior=dict(laws[arm % len(laws)]),
                noise_sd=noise_sds[arm % len(noise_sds)],
            )
            for arm, name in enumerate(names)
        ],
        stream=[f"{word:x}" for word in stream],
    )


def _is_count(arms: Any) -> bool:
    return isinstance(arms, Integral) and not isinstance(arms, bool)


def _names(arms: Any) -> list[str | int]:
    if isinstance(arms, str | set | frozenset) or not isinstance(arms, Iterable):
        raise OgiError(f"the arms must be a count or a list of names, not {arms!r:.40}")
    return [arm_name(name) for name in arms]


def arm_name(name: Any) -> str | int:
    """Return a name as JSON can keep it."""
    if _is_count(name):
        return int(name)
    if isinstance(name, str):
        return str(name)
    raise OgiError(f"an arm's name must be text or a whole number, not {name!r:.40}")


def _config(entry: dict[str, Any]) -> PolicyConfig:
    kind = POLICIES[policy_name(entry["name"])]
    return validated({key: entry[key] for key in entry.keys() & kind.model_fields}, kind)


def _experiment(entry: dict[str, Any], setting: dict[str, Any]) -> Experiment:
    name = entry.get("name")
    if not isinstance(name, str):
        raise OgiError("a Bandit plays a built-in policy, given by its name")
    refuse_unknown([policy_name(name)], POLICIES, "there is no policy '{}'")
    spec = setting | {"policies": [entry], "runs": 1, "checkpoints": 1}
    experiment = read_study(spec).experiments[0]
    if len(experiment.series) > 1:
        raise OgiError("a Bandit plays one policy, so each parameter takes one value")
    return experiment


def read_state(text: str | bytes) -> BanditState:
    """Read a bandit's JSON."""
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


def problem_and_policy(state: BanditState) -> tuple[Problem, PolicyConfig]:
    """Check a state, and return what its agent is built from."""
    names = [arm.name for arm in state.arms]
    if len(set(names)) < len(names):
        raise OgiError(f"two arms have the name {Counter(names).most_common(1)[0][0]!r}")
    if state.policy.get("prior", FITTED) != FITTED:
        raise OgiError("a bandit's priors belong to its arms")
    family = family_named(state.family)
    setting: dict[str, Any] = {"family": family.name, "prior": [arm.prior for arm in state.arms]}
    if family.has_noise_sd:
        setting["noise_sd"] = [arm.noise_sd for arm in state.arms]
    setting["horizon"] = min(state.horizon or 1, limits.HORIZON)
    experiment = _experiment(state.policy, setting)
    series = experiment.series[0]
    assert isinstance(series.policy, PolicyConfig)
    low, high = family.reward_range
    for arm in state.arms:
        if not low * arm.pulls <= arm.reward <= high * arm.pulls * (1.0 + 1e-9):
            raise OgiError(
                f"the arm {arm.name!r} cannot have earned {arm.reward:g} in {arm.pulls:g} pulls"
            )

    problem = series.problem(experiment.setting)
    problem = replace(problem, horizon=state.horizon or _ENDLESS, is_live=True)
    if series.policy.needs_whole_counts:
        problem = replace(problem, counts_pending=False)
    if state.fitted_prior:
        first, second = state.fitted_prior
        if second <= 0.0 or (first <= 0.0 and low >= 0.0):
            raise OgiError(f"{state.fitted_prior} are not the parameters of a prior")
        prior = for_each_arm(family.law.parameters(*state.fitted_prior), len(names))
        problem = replace(problem, prior=prior)
    return problem, series.policy
