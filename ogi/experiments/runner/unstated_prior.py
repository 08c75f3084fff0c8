"""Refuse fixed means that the default prior of amounts would make policies play badly.

If a worse arm's mean lies far above the prior, a policy that tries it first finds it exceptional,
and never tries the best. Means below the prior do no such harm, and nor does the best one's.
"""

from dataclasses import replace

import numpy as np

from ogi.common.errors import OgiError
from ogi.common.words import listed
from ogi.core.policies.config import PolicyConfig
from ogi.experiments.runner.opening import are_alike, opening_of
from ogi.experiments.runner.tasks import Task
from ogi.experiments.spec.series import Series
from ogi.experiments.spec.study import Experiment

_FAR_SDS = 2.0


def check_unstated_prior(experiment: Experiment) -> None:
    setting = experiment.setting
    if experiment.states_prior or not (setting.means and setting.family.has_noise_sd):
        return
    (prior,) = setting.prior
    prior_mean, prior_sd = dict(prior).values()
    second = max((mean for mean in setting.means if mean < max(setting.means)), default=-np.inf)
    if second < prior_mean + _FAR_SDS * prior_sd:
        return
    misled = [repr(one.label) for one in experiment.series if _uses_prior(experiment, one)]
    if misled:
        centre = np.mean(setting.means)
        spread = max(np.ptp(setting.means), *setting.noise_sd)
        raise OgiError(
            f"{experiment.name} states no prior, so {listed(misled)} would start from {prior}. The "
            f"mean {second:g} lies far above that, so a policy that tries that arm first may never "
            "try the best. State a prior, such as "
            f"`prior: {{mean: {centre:.6g}, sd: {spread:.3g}}}`, "
            "or have a policy fit one, as in `{name: ogi, prior: fitted}`"
        )


def _uses_prior(experiment: Experiment, series: Series) -> bool:
    """A user's policy is seen to use the prior if another one changes its first scores."""
    setting = experiment.setting
    if series.options.prior or series.problem(setting).fits_prior:
        return False
    if isinstance(series.policy, PolicyConfig):
        return series.policy.uses_prior
    (prior,) = setting.prior
    other = prior.model_copy(update={name: value + 1.0 for name, value in prior})
    changed = replace(experiment, setting=setting.model_copy(update={"prior": [other]}))
    try:
        openings = [opening_of(Task.whole(one, series)) for one in (experiment, changed)]
    except OgiError:
        return False  # Its first task reports the fault, with its step and its runs.
    return not are_alike(*openings)
