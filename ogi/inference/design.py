"""How the levels and the effects are laid out for Newton's method.

The counts form a table. Each of its rows has a parameter whose prior is independent of the others',
so those are eliminated one by one. The rest, one for each column and one for each *knot*, need a
dense matrix. The rows are therefore the arms, unless there are many more periods than that.
"""

from typing import Any

import numpy as np

from ogi.common.types import Floats
from ogi.inference.link_prior import Hyperparameters

MOST_KNOTS = 40
_TREND = 0.5  # The sd of the trend's change in one period, in drifts.


class Design:
    def __init__(self, times: Floats, weights: Floats, arms: int, centre_sd: float) -> None:
        self.rows_are_periods = len(times) > max(arms, MOST_KNOTS)
        self._arms = arms
        self._centre_sd = centre_sd
        steps = _steps(times)
        if self.rows_are_periods:
            # The random walk is exact at the knots. Between them it is a line plus independent
            # steps that have the variance of a Brownian bridge.
            knots = steps[np.linspace(0, len(steps) - 1, MOST_KNOTS).round().astype(int)]
            self.knot_weights = np.transpose(
                [np.interp(steps, knots, unit) for unit in np.eye(MOST_KNOTS)]
            )
            self._row_movement = 1.0 + np.maximum(steps - _variances(self.knot_weights, knots), 0.0)
            self._movement = _centred(_walk_and_trend(knots), weights @ self.knot_weights)
        else:
            self.knot_weights = np.zeros((arms, 0))
            self._movement = _centred(_walk_and_trend(steps) + np.eye(len(steps)), weights)

    def as_table(self, by_period_and_arm: Floats) -> Floats:
        """Put the last two axes in the order of rows and columns, or back again."""
        return by_period_and_arm if self.rows_are_periods else by_period_and_arm.swapaxes(-1, -2)

    def prior(self, hyperparameters: Hyperparameters) -> tuple[Floats, Floats, Floats]:
        """Return the rows' variances, and the dense precision with the log of its determinant."""
        drifts, places = np.unique(hyperparameters.drifts, return_inverse=True)
        covariances = self._centre_sd**2 + drifts[:, None, None] ** 2 * self._movement
        precisions: Any = np.linalg.inv(covariances)[places]
        log_determinants = -np.linalg.slogdet(covariances)[1][places]
        of_effects = np.repeat(hyperparameters.spreads[:, None] ** 2, self._arms, axis=1)
        if not self.rows_are_periods:
            return of_effects, precisions, log_determinants
        precisions = np.pad(precisions, [(0, 0), (self._arms, 0), (self._arms, 0)])
        diagonal = np.arange(self._arms)
        precisions[:, diagonal, diagonal] = 1.0 / of_effects
        of_levels = hyperparameters.drifts[:, None] ** 2 * self._row_movement
        return of_levels, precisions, log_determinants - np.log(of_effects).sum(axis=1)

    def levels_and_effects(self, by_row: Floats, dense: Floats) -> tuple[Floats, Floats]:
        if self.rows_are_periods:
            return by_row + dense[..., self._arms :] @ self.knot_weights.T, dense[..., : self._arms]
        return dense, by_row

    def points(self, by_row: Floats, dense: Floats) -> Floats:
        """Return level + effect, by fit, row and column."""
        levels, effects = self.levels_and_effects(by_row, dense)
        return self.as_table(levels[:, :, None] + effects[:, None, :])


def _steps(times: Floats) -> Floats:
    """Return the times in usual gaps. A gap of over 1,000 tells as little as any longer one."""
    gaps = np.diff(times)
    return (
        np.r_[0.0, np.minimum(gaps / np.median(gaps), 1000.0).cumsum()]
        if len(gaps)
        else np.zeros(1)
    )


def _walk_and_trend(steps: Floats) -> Floats:
    return np.minimum.outer(steps, steps) + _TREND**2 * np.outer(steps, steps)


def _variances(knot_weights: Floats, knots: Floats) -> Floats:
    """Return the variance of the random walk's interpolation at each period."""
    return (knot_weights @ np.minimum.outer(knots, knots) * knot_weights).sum(axis=1)


def _centred(covariance: Floats, weights: Floats) -> Floats:
    """Return the covariance of the levels around their weighted average."""
    centring = np.eye(len(weights)) - weights
    return centring @ covariance @ centring.T
