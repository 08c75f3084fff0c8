"""The state of an arm that is added to a running bandit."""

from typing import Any

import numpy as np

from ogi.common.errors import OgiError
from ogi.common.validation import Sd, validated
from ogi.core.problem import Problem
from ogi.live.arguments import arm_name, is_fitted
from ogi.live.state import ArmState, BanditState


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
    if not has_own_prior:
        base_priors = [arm.prior for arm in state.arms if not arm.has_own_prior]
        priors = base_priors or [arm.prior for arm in state.arms]
        prior = priors[0] if problem.fits_prior else _shared(priors, "prior")
    return ArmState(
        name=arm_name(name),
        prior=dict(validated(prior, family.distribution, "prior")),
        has_own_prior=has_own_prior,
        noise_sd=validated(noise_sd, Sd, "noise_sd"),
    )


def _shared(values: list[Any], name: str) -> Any:
    if any(value != values[0] for value in values):
        raise OgiError(f"the arms differ in `{name}`, so a new arm needs its own")
    return values[0]
