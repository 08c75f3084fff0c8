"""Asymptotic lower bounds on regret. At a finite horizon a good policy may well lie below them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from ogi.errors import OgiError
from ogi.families.setting import BetaLaw, Setting


class RegretBound(NamedTuple):
    """constant · (ln t)^power."""

    name: str
    constant: float
    power: int

    def at(self, steps: ArrayLike) -> NDArray[np.float64]:
        return self.constant * np.log(steps) ** self.power


def lower_bound(setting: Setting) -> RegretBound:
    if setting.means:
        return RegretBound("Lai-Robbins bound (asymptotic)", _lai_robbins(setting, np.array(setting.means)), 1)
    if len(setting.truth or setting.prior) > 1 or len(setting.noise_sd) > 1:
        raise OgiError("a lower bound needs fixed means, or one law and one noise sd for all the arms")
    return RegretBound("Lai's bound (asymptotic)", _lai(setting), 2)


def _lai_robbins(setting: Setting, means: NDArray[np.float64]) -> float:
    """Σ gap / KL(arm ‖ best), over the arms that are not best (Lai and Robbins 1985)."""
    best = means.max()
    if setting.family == "bernoulli":
        divergences = special.rel_entr(means, best) + special.rel_entr(1.0 - means, 1.0 - best)
    else:
        divergences = 0.5 * ((best - means) / setting.noise_sd) ** 2
    return float(((best - means)[means < best] / divergences[means < best]).sum())


def _lai(setting: Setting) -> float:
    """½ A(A-1) ∫ q² Q^(A-2) dθ, with q the density of the natural parameter θ (Lai 1987).

    It is ½ A times the mean of q at the best of A - 1 draws, taken here over that draw's quantiles.
    """
    if setting.arms == 1:
        return 0.0
    law = (setting.truth or setting.prior)[0]
    nodes, weights = special.roots_legendre(200)
    levels = ((nodes + 1.0) / 2.0) ** (1.0 / (setting.arms - 1))
    if isinstance(law, BetaLaw):
        x, y = special.betaincinv(law.alpha, law.beta, levels), special.betainccinv(law.beta, law.alpha, levels)
        densities = np.exp(
            special.xlogy(law.alpha, x) + special.xlogy(law.beta, y) - special.betaln(law.alpha, law.beta)
        )
    else:  # θ = mean / noise variance.
        densities = np.exp(-0.5 * special.ndtri(levels) ** 2) / np.sqrt(2.0 * np.pi) * setting.noise_sd[0] ** 2 / law.sd
    return float(0.5 * setting.arms * (weights / 2.0) @ densities)
