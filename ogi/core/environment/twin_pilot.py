"""Judge from a few runs and their twins whether weighted regret varies less than plain regret.

The runs alone would miss the rare bad ones. So the part of the plain variance that lies above the
mean is estimated as the regret is: each rise of (regret - mean)² gets the weight of its pulls.
"""

import numpy as np

from ogi.common.types import Floats
from ogi.core.environment.outcome import Outcome


def pilot_checkpoints(horizon: int) -> list[int]:
    """Return steps between which a run's weights change little."""
    return np.unique(np.geomspace(horizon, 1, 50).round().astype(int)).tolist()


def squared_errors(outcome: Outcome, of_twins: Outcome) -> tuple[Floats, Floats]:
    """Return numbers for each run whose means estimate the plain variance, and the weighted one."""
    weighted = outcome.weighted_regret[:, -1] + of_twins.weighted_regret[:, -1]
    mean = weighted.mean()
    below = np.minimum(outcome.regret[:, -1] - mean, 0.0) ** 2
    above = _weighted_excess(outcome, mean) + _weighted_excess(of_twins, mean)
    return below + above, (weighted - mean) ** 2


def _weighted_excess(outcome: Outcome, mean: float) -> Floats:
    squares = np.maximum(outcome.true_regret - mean, 0.0) ** 2
    charges, regrets, rises = (
        np.diff(values, prepend=0.0)
        for values in (outcome.weighted_regret, outcome.true_regret, squares)
    )
    weights = charges / np.where(regrets > 0.0, regrets, np.inf)
    return (weights * rises).sum(axis=1)
