"""Laplace's approximation of the multilevel model, at given values of its three unknown sds.

Many values are fitted at once, so every array has a first axis with an entry for each fit.
"""

from typing import Any, NamedTuple

import numpy as np

from ogi.common.types import Floats
from ogi.core.families.hierarchy import Link
from ogi.core.posteriors import Totals
from ogi.inference.design import Design
from ogi.inference.link_prior import Hyperparameters

_TOLERANCE = 1e-2  # Newton's method stops once a step gains less log density than this.


class Modes(NamedTuple):
    by_row: Floats
    dense: Floats
    noise: Floats  # By row and column: the ε of each arm and period.


def taken(arrays: Any, fits: Any) -> Any:
    return arrays._make(array[fits] for array in arrays)


class Hessian(NamedTuple):
    """The posterior's precision, after the noise and then the rows' parameters are eliminated."""

    means: Floats  # These three are by row and column.
    weights: Floats  # What a cell tells of its level + effect.
    kept: Floats  # That weight, as a share of what it would be without noise.
    row_block: Floats  # Its diagonal.
    coupling: Floats  # How far each row's parameter falls as each dense one rises.
    dense_block: Floats


class Laplace(NamedTuple):
    link: Link
    design: Design
    table: Totals  # By row and column.
    centre: float

    def start(self, effects: Floats) -> Modes:
        """Return one fit with these effects, and with no levels or noise."""
        rows, columns = self.table.pulls.shape
        modes = Modes(
            by_row=np.zeros((1, rows)),
            dense=np.zeros((1, columns + self.design.knot_weights.shape[1])),
            noise=np.zeros((1, rows, columns)),
        )
        self.design.levels_and_effects(modes.by_row, modes.dense)[1][:] = effects
        return modes

    def fit(self, hyperparameters: Hyperparameters, start: Modes) -> tuple[Modes, Floats]:
        """Return the modes by Newton's method from one start, and the log evidence of each."""
        count = len(hyperparameters.drifts)
        modes = taken(start, np.zeros(count, int))
        variances, precisions, log_determinants = self.design.prior(hyperparameters)
        noise_variances = hyperparameters.noises[:, None, None] ** 2
        log_evidence = 0.5 * (log_determinants - np.log(variances).sum(axis=1))
        pulls, reward = self.table
        active = np.arange(count)
        for steps_left in reversed(range(100)):
            prior = variances[active], precisions[active], noise_variances[active]
            old = taken(modes, active)
            hessian = self.hessian(old, *prior)
            new, is_done = self._newton_step(old, hessian, *prior)
            for array, values in zip(modes, new, strict=True):
                array[active] = values
            is_done |= not steps_left

            done = taken(new, is_done)
            points = self._points(done)
            likelihood = (reward * points - pulls * self.link.cumulant(points)).sum(axis=(1, 2))
            penalty = _penalty(done, *(part[is_done] for part in prior))
            log_evidence[active[is_done]] += likelihood - 0.5 * (
                penalty + _log_determinant(hessian, is_done)
            )
            active = active[~is_done]
            if not len(active):
                break
        return modes, log_evidence

    def hessian(
        self, modes: Modes, variances: Floats, precisions: Floats, noise_variances: Floats
    ) -> Hessian:
        means = self.link.mean_at(self._points(modes))
        information = self.table.pulls * self.link.variance(means)
        kept = 1.0 / (1.0 + information * noise_variances)
        weights = information * kept
        row_weights = weights.sum(axis=2)
        row_block = row_weights + 1.0 / variances
        knots = self.design.knot_weights
        columns = weights.shape[2]
        cross_block = np.concatenate([weights, row_weights[..., None] * knots], axis=2)
        coupling = cross_block / row_block[..., None]
        dense_block = precisions - cross_block.swapaxes(1, 2) @ coupling
        diagonal = np.arange(columns)
        dense_block[:, diagonal, diagonal] += weights.sum(axis=1)
        if knots.size:
            with_knots = knots.T @ cross_block
            dense_block[:, columns:] += with_knots
            dense_block[:, :columns, columns:] += with_knots[..., :columns].swapaxes(1, 2)
        return Hessian(means, weights, kept, row_block, coupling, dense_block)

    def mean_less_mode(
        self, hessian: Hessian, covariances: Floats, noise_variances: Floats
    ) -> tuple[Floats, Floats]:
        """Return the first-order effect of skew, without which few events would give high means."""
        columns = hessian.weights.shape[2]
        loadings = np.pad(self.design.knot_weights, [(0, 0), (columns, 0)]) - hessian.coupling
        between = loadings @ covariances
        of_rows = 1.0 / hessian.row_block + (between * loadings).sum(axis=2)
        of_columns = np.diagonal(covariances, axis1=1, axis2=2)[:, None, :columns]
        variances = of_rows[..., None] + 2.0 * between[..., :columns] + of_columns
        variances = hessian.kept * (hessian.kept * variances + noise_variances)
        # The expansion overshoots where a point is known only roughly.
        variances = variances.clip(0.0, 1.0)
        skew = -0.5 * self.table.pulls * self.link.third_derivative(hessian.means) * variances
        return _solve(hessian, *self._gradients(skew * hessian.kept))

    def _points(self, modes: Modes) -> Floats:
        return self.centre + self.design.points(modes.by_row, modes.dense) + modes.noise

    def _gradients(self, by_cell: Floats) -> tuple[Floats, Floats]:
        by_row = by_cell.sum(axis=2)
        return by_row, np.hstack([by_cell.sum(axis=1), by_row @ self.design.knot_weights])

    def _newton_step(
        self,
        modes: Modes,
        hessian: Hessian,
        variances: Floats,
        precisions: Floats,
        noise_variances: Floats,
    ) -> tuple[Modes, Any]:
        """Return the modes after a step, and whether each has converged."""
        residuals = self.table.reward - self.table.pulls * hessian.means
        residuals = residuals * hessian.kept + hessian.weights * modes.noise
        by_row, dense = self._gradients(residuals)
        by_row -= modes.by_row / variances
        dense -= (precisions @ modes.dense[..., None])[..., 0]
        row_steps, dense_steps = _solve(hessian, by_row, dense)
        moves = self.design.points(row_steps, dense_steps)
        noise_steps = noise_variances * (residuals - hessian.weights * moves) - modes.noise

        moves = moves + noise_steps
        gains = (hessian.weights / hessian.kept * moves**2).sum(axis=(1, 2))
        share = 1.0 / np.maximum(abs(moves).max(axis=(1, 2)) / self.link.longest_step, 1.0)
        stepped = Modes(
            by_row=modes.by_row + share[:, None] * row_steps,
            dense=modes.dense + share[:, None] * dense_steps,
            noise=modes.noise + share[:, None, None] * noise_steps,
        )
        return stepped, (gains < 2.0 * _TOLERANCE) & (share == 1.0)


def _solve(hessian: Hessian, by_row: Floats, dense: Floats) -> tuple[Floats, Floats]:
    """Multiply a vector by the posterior's covariance."""
    reduced = dense - (by_row[:, None, :] @ hessian.coupling)[:, 0]
    solved: Any = np.linalg.solve(hessian.dense_block, reduced[..., None])
    return by_row / hessian.row_block - (hessian.coupling @ solved)[..., 0], solved[..., 0]


def _penalty(
    modes: Modes, variances: Floats, precisions: Floats, noise_variances: Floats
) -> Floats:
    """Return -2 times the log prior density, without its constant."""
    penalty = (modes.dense[:, None, :] @ precisions @ modes.dense[..., None])[:, 0, 0]
    penalty += (modes.by_row**2 / variances).sum(axis=1)
    return penalty + (modes.noise**2 / np.maximum(noise_variances, 1e-300)).sum(axis=(1, 2))


def _log_determinant(hessian: Hessian, fits: Any) -> Floats:
    of_noise = -np.log(hessian.kept[fits]).sum(axis=(1, 2))
    of_rows = np.log(hessian.row_block[fits]).sum(axis=1)
    return of_noise + of_rows + np.linalg.slogdet(hessian.dense_block[fits])[1]
