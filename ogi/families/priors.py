"""The family that a setting names."""

from ogi.families.beliefs import Posteriors
from ogi.families.bernoulli import bernoulli_priors
from ogi.families.gaussian import gaussian_priors
from ogi.families.setting import Setting


def priors(setting: Setting) -> Posteriors:
    """The arms' priors. Their posteriors are undefined until `learn` is called."""
    return bernoulli_priors(setting) if setting.family == "bernoulli" else gaussian_priors(setting)
