"""Each arm's chance of being best, and its expected loss."""

import numpy as np

from ogi.common.types import Floats
from ogi.core.compiler.jit import call
from ogi.core.families import quadrature
from ogi.core.families.family import ArmsModel
from ogi.core.posteriors import Posteriors

_FINENESS = 2.0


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
    least_loss = call(_fill_chances, grid, posteriors, int(means.argmax()), chances)
    return chances / chances.sum(), least_loss + (means.max() - means)
