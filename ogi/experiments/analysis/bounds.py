"""The lower bounds on regret are asymptotic.

At a finite horizon a good policy may well lie below them.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from ogi.common.errors import OgiError
from ogi.core.families.distribution import Distribution, parameters_of
from ogi.experiments.setting import Setting


class RegretBound(NamedTuple):
    """Constant · (ln t)^power."""

    name: str
    constant: float
    power: int

    def at(self, steps: ArrayLike) -> NDArray[np.float64]:
        return self.constant * np.log(steps) ** self.power


def lower_bound(setting: Setting) -> RegretBound:
    if setting.means:
        return RegretBound("Lai-Robbins bound", _lai_robbins(setting, np.array(setting.means)), 1)
    distribution, *others = setting.truth or setting.prior
    are_alike = (
        not others
        and len(setting.noise_sd) == 1
        and isinstance(distribution, setting.family.distribution)
    )
    if not are_alike or setting.world or setting.plays > 1:
        raise OgiError(
            "a lower bound needs fixed means, "
            "or one play with one distribution of the family and one noise sd for all the arms"
        )
    return RegretBound("Lai's bound", _lai(setting, distribution), 2)


def _lai_robbins(setting: Setting, means: NDArray[np.float64]) -> float:
    """Return Σ gap / KL(arm ‖ best), over the arms that are not best (Lai and Robbins 1985).

    With several plays, the best is the worst of the arms that should be played (Anantharam, Varaiya
    and Walrand 1987).
    """
    best = np.sort(means)[-setting.plays]
    divergences = setting.family.divergence(means, best, np.array(setting.noise_sd))
    return float(((best - means)[means < best] / divergences[means < best]).sum())


def _lai(setting: Setting, distribution: Distribution) -> float:
    """Return ½ A(A-1) ∫ q² Q^(A-2) dθ, with q the density of the natural parameter θ (Lai 1987).

    It is ½ A times the mean of q at the best of A - 1 draws, taken here over that draw's quantiles.
    """
    if setting.arms == 1:
        return 0.0
    nodes, weights = special.roots_legendre(200)
    orders = ((nodes + 1.0) / 2.0) ** (1.0 / (setting.arms - 1))
    densities = setting.family.natural_density(
        parameters_of([distribution], 1), orders, setting.noise_sd[0]
    )
    return float(0.5 * setting.arms * (weights / 2.0) @ densities)
