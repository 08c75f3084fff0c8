"""The priors of the multilevel model, on the link's scale."""

from typing import NamedTuple

import numpy as np
from scipy import special

from ogi.common.types import Floats

# The drifts run from levels that are steady to levels that tell nothing about each other. They are
# in log odds, in logarithms or in noise sds, and the last few are thought less likely.
DRIFTS = np.array([0.001, 0.006, 0.02, 0.06, 0.15, 0.4, 1.0, 3.0, 10.0, 30.0])
DRIFT_CHANCES = np.array([1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 0.3, 0.1, 0.03, 0.01]) / 6.44

# Any noise has a log-normal sd, with a longer tail below its median. Large sites see tiny noise.
CHANCE_OF_NO_NOISE = 0.25
MEDIAN_NOISE = 0.15
LOG_NOISE_SDS = 2.5, 0.9  # Below the median, and above it.

# Arms that move apart from day to day are expected to differ for good too, by at least this share
# of the noise sd. Without it, loud noise explains every difference away and lifts shrink too far.
LASTING_SHARE = 0.5


class Hyperparameters(NamedTuple):
    """Values of the three unknown sds, with an entry for each fit."""

    drifts: Floats
    spreads: Floats
    noises: Floats  # Of the noise by arm and period.


class LinkPrior(NamedTuple):
    centre: float
    centre_sd: float
    median_spread: float
    log_spread_sd: float  # It is 0 for a prior that the user gives.
    lasting_share: float = 0.0  # This much of the noise sd is added to the spread, in quadrature.

    def spreads_at(self, z: Floats) -> Floats:
        return self.median_spread * np.exp(self.log_spread_sd * z)

    def hyperparameters_at(self, z: Floats) -> Hyperparameters:
        """Turn rows of three standard normals into draws from the hyperprior."""
        of_drift, of_spread, of_noise = z.clip(-8.0, 8.0).T
        drifts = DRIFTS[np.searchsorted(DRIFT_CHANCES.cumsum()[:-1], special.ndtr(of_drift))]
        chance_above = np.minimum(special.ndtr(-of_noise) / (1.0 - CHANCE_OF_NO_NOISE), 1.0)
        given_noise = -special.ndtri(chance_above)
        noises = MEDIAN_NOISE * np.exp(given_noise * np.where(given_noise < 0.0, *LOG_NOISE_SDS))
        spreads = np.hypot(self.spreads_at(of_spread), self.lasting_share * noises)
        return Hyperparameters(drifts, spreads, noises)
