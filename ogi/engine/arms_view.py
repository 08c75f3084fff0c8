"""What a user's policy sees."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from ogi.families.setting import Setting
from ogi.numerics.compilation import Floats, Records


def _read_only(values: Any) -> Floats:
    """A copy, so that what a policy keeps from one step does not change under it at the next."""
    array = np.array(values)
    array.flags.writeable = False
    return array


class Arms:
    """The posteriors of a block of runs at one step. Each array is (runs, arms), and read-only.

    Inside a batch, each pending pull counts as a reward equal to the posterior mean, except in `sample`.
    """

    def __init__(self, setting: Setting, moments: Floats, beliefs: Records, settled: Records) -> None:
        self.horizon, self._bernoulli = setting.horizon, setting.family == "bernoulli"
        self.mean, self.sd = _read_only(moments)
        self._beliefs, self._settled = beliefs, settled

    @cached_property
    def pulls(self) -> Floats:
        return _read_only(self._beliefs["pulls"])

    @cached_property
    def reward(self) -> Floats:
        """The sum of each arm's rewards."""
        return _read_only(self._beliefs["reward"])

    @cached_property
    def alpha(self) -> Floats:
        return self._only_if(self._bernoulli, "alpha")

    @cached_property
    def beta(self) -> Floats:
        return self._only_if(self._bernoulli, "beta")

    @cached_property
    def noise_sd(self) -> Floats:
        return self._only_if(not self._bernoulli, "noise_sd")

    def quantile(self, q: ArrayLike) -> Floats:
        if self._bernoulli:
            return special.betaincinv(self.alpha, self.beta, q)
        return self.mean + self.sd * special.ndtri(q)

    def sample(self, rng: np.random.Generator) -> Floats:
        """One draw from each posterior, given the rewards that have been seen."""
        settled = self._settled
        if self._bernoulli:
            return rng.beta(settled["alpha"], settled["beta"])
        return settled["mean"] + settled["noise_sd"] / np.sqrt(settled["weight"]) * rng.standard_normal(settled.shape)

    def _only_if(self, offered: bool, name: str) -> Floats:
        if not offered:
            raise AttributeError(f"{'Bernoulli' if self._bernoulli else 'Gaussian'} arms have no {name}")
        return _read_only(self._beliefs[name])
