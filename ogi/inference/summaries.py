"""These functions give each arm's interval, its chance of being best, and its expected loss."""

import math

import numpy as np
from scipy import special

from ogi.common.errors import OgiError
from ogi.common.tables import Columns
from ogi.common.types import Floats
from ogi.core.compiler.jit import call
from ogi.core.families import quadrature
from ogi.core.families.family import ArmsModel
from ogi.core.posteriors import Posteriors

_FINENESS = 2.0


def posterior_summary(model: ArmsModel) -> Columns:
    """Return each arm's posterior mean, sd and 95% interval."""
    posteriors, sds = model.posteriors()
    low, high = model.family.quantile(posteriors.beliefs, np.array([[0.025], [0.975]]))
    return {
        "mean": posteriors.beliefs["mean"],
        "sd": sds,
        "interval_low": low,
        "interval_high": high,
    }


def _fill_chances(
    grid: quadrature.Grid, posteriors: Posteriors, leader: int, chances: Floats
) -> float:
    quadrature.lay_grid(grid, posteriors)
    quadrature.best_chances(grid, chances)
    return quadrature.shortfall(grid, posteriors, leader)


def p_best_and_expected_loss(model: ArmsModel) -> tuple[Floats, Floats]:
    """Return P(each arm is best), and E[best mean - each arm's mean]."""
    posteriors, _ = model.posteriors()
    means = posteriors.beliefs["mean"]
    chances = np.zeros(len(means))
    grid = quadrature.empty_grid(len(means), _FINENESS)
    try:
        least_loss = call(_fill_chances, grid, posteriors, int(means.argmax()), chances)
    except ArithmeticError as error:
        raise OgiError(f"P(best) cannot be computed: {error}") from None
    return chances / chances.sum(), least_loss + (means.max() - means)


def quantiles_of(draws: Floats, orders: Floats) -> Floats:
    """Return each column's quantiles. Sorting is quicker here than NumPy's own function."""
    places = np.minimum(orders * len(draws), len(draws) - 1).astype(int)
    return np.sort(draws, axis=0)[places]


def counted_p_best_and_loss(merits: Floats) -> tuple[Floats, float]:
    """Count how often each arm is best, and return the loss of the arm with the highest mean.

    A chance too small for the draws to show is taken from a normal tail, so that it is not 0.
    """
    draws, arms = merits.shape
    by_arm = np.ascontiguousarray(merits.T)
    leads = by_arm[by_arm.mean(axis=1).argmax()] - by_arm
    sds = np.maximum(leads.std(axis=1), 1e-300)
    z = leads.mean(axis=1) / sds
    tails = special.ndtr(-z)
    wins = np.bincount(merits.argmax(axis=1), minlength=arms)
    chances = np.where(wins > 0, wins / draws, np.minimum(tails, 0.5 / draws / arms))

    loss = 0.0 - leads.min(axis=0).mean()
    if loss == 0.0 and arms > 1:
        densities = np.exp(-0.5 * np.minimum(z, 40.0) ** 2) / math.sqrt(2.0 * math.pi)
        loss = max((sds * (densities - z * tails))[z > 0].max(initial=0.0), 0.0)
    return chances / chances.sum(), float(loss)
