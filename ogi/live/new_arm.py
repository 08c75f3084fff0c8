"""The state of an arm that is added to a running bandit."""

from typing import Any

import numpy as np

from ogi.common import limits
from ogi.common.errors import OgiError
from ogi.common.validation import Sd, validated
from ogi.core.problem import Problem
from ogi.live.arguments import arm_name, is_fitted
from ogi.live.state import ArmState, BanditState

# A pending pull counts as the arm's mean. So a new arm whose mean began at the leader's would take
# every request until its first reward came.
_SHARE_OF_ODDS = 0.5


def new_arm(state: BanditState, problem: Problem, name: Any, prior: Any, noise_sd: Any) -> ArmState:
    family = problem.family
    if noise_sd is not None and not family.has_noise_sd:
        raise OgiError(f"`noise_sd` does not apply to {family.title} arms")
    noise_sds = [arm.noise_sd for arm in state.arms]
    if problem.fits_noise:
        if noise_sd is not None and not is_fitted(noise_sd):
            raise OgiError("this bandit fits its noise sds, so a new arm takes none")
        noise_sd = float(np.median(noise_sds))  # Until the next fit.
    elif noise_sd is None:
        noise_sd = _shared(noise_sds, "noise_sd")
    has_own_prior = prior is not None
    if not has_own_prior and state.starts_near_others:
        prior = _prior_near(state.arms)
    elif not has_own_prior:
        base_priors = [arm.prior for arm in state.arms if not arm.has_own_prior]
        priors = base_priors or [arm.prior for arm in state.arms]
        prior = priors[0] if problem.fits_prior else _shared(priors, "prior")
    return ArmState(
        name=arm_name(name),
        prior=dict(validated(prior, family.distribution, "prior")),
        has_own_prior=has_own_prior,
        noise_sd=validated(noise_sd, Sd, "noise_sd"),
    )


def _prior_near(arms: list[ArmState]) -> dict[str, float]:
    """Return the widest Beta prior with no pole whose odds are a little below the average arm's."""
    successes = np.mean([arm.reward for arm in arms])
    failures = np.mean([max(arm.pulls - arm.reward, 0.0) for arm in arms])
    odds = float((1.0 + _SHARE_OF_ODDS * successes) / (1.0 + failures))
    alpha, beta = np.clip([odds, 1.0 / odds], 1.0, limits.LARGEST_SHAPE).tolist()
    return {"alpha": alpha, "beta": beta}


def _shared(values: list[Any], name: str) -> Any:
    if any(value != values[0] for value in values):
        raise OgiError(f"the arms differ in `{name}`, so a new arm needs its own")
    return values[0]
