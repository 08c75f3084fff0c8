"""The multilevel model on totals, by quadrature, for arms with few events or few failures.

Given the common level and the spread, the arms are independent. So the posterior is a mixture over
a grid of those two, and each *node* of that grid has a one-dimensional table for each arm.
"""

import numpy as np
from scipy import special

from ogi.common.types import Floats
from ogi.core.families.hierarchy import HYPER_Z, Link
from ogi.core.posteriors import Totals
from ogi.inference.conditional import Conditional
from ogi.inference.link_prior import LinkPrior

MOST_ARMS = 32  # P(best) costs arms² tables.
_Z = HYPER_Z[::2]
_LEVELS = np.linspace(-6.0, 6.0, 25)  # In sds of the level, given the spread.
_NEGLIGIBLE = 1e-8
_VALUES_AT_ONCE = 10**6


class RareEvents:
    def __init__(self, link: Link, totals: Totals, prior: LinkPrior) -> None:
        self._link = link
        self._totals = totals
        self._prior = prior
        spreads = prior.spreads_at(_Z)[:, None]
        centres, sds = self._modes_of_level(spreads)
        # Skew moves the level's mean away from its mode, so a coarse pass places the grid.
        levels = centres + 1.5 * sds * _LEVELS[::2]
        chances = special.softmax(self._log_weights(levels, spreads), axis=1)
        centres = (chances * levels).sum(axis=1, keepdims=True)
        variances = (chances * (levels - centres) ** 2).sum(axis=1, keepdims=True)
        sds = np.maximum(sds, np.sqrt(variances))

        levels = centres + sds * _LEVELS
        log_weights = self._log_weights(levels, spreads) + np.log(sds) - 0.5 * _Z[:, None] ** 2
        chances = special.softmax(log_weights)
        is_kept = chances > _NEGLIGIBLE
        self._chances = chances[is_kept] / chances[is_kept].sum()
        self._level_steps = np.broadcast_to(sds * np.diff(_LEVELS)[0], levels.shape)[is_kept]
        self._arms = self._given(levels[is_kept], np.broadcast_to(spreads, levels.shape)[is_kept])
        self._table = self._arms.table(self._arms.grid())

    def means(self) -> Floats:
        points = self._table.points
        at_middles = self._link.mean_at((points[..., 1:] + points[..., :-1]) / 2.0)
        return self._chances @ (self._table.masses * at_middles).sum(axis=-1)

    def draw_means(self, normals: Floats) -> Floats:
        """Turn rows of standard normals, one for the level and one for each arm, into means."""
        arms = len(self._totals.pulls)
        places = (np.arange(len(normals)) + 0.5) / len(normals)
        nodes = np.searchsorted(self._chances.cumsum()[:-1], places)
        orders = special.ndtr(normals)
        points = self._table.quantiles(arms * nodes[:, None] + np.arange(arms), orders[:, 1:])
        # A node stands for a range of levels, and an arm follows the level as far as it is shrunk.
        shrinkage = 1.0 / (1.0 + self._arms.information(self._arms.mode()) * self._arms.spread**2)
        moves = (orders[:, :1] - 0.5) * self._level_steps[nodes, None]
        return self._link.mean_at(points + moves * shrinkage[nodes, :, 0])

    def p_best_and_loss(self, leader: int, lower_is_better: bool) -> tuple[Floats, float]:
        grids = self._table.points
        chances = np.zeros(grids.shape[1])
        loss = 0.0
        size = max(1, _VALUES_AT_ONCE // (grids.shape[1] * grids[0].size))
        for start in range(0, len(grids), size):
            nodes = slice(start, start + size)
            points = np.sort(grids[nodes].reshape(-1, 1, grids[0].size))
            arms = self._arms._replace(
                centre=self._arms.centre[nodes], spread=self._arms.spread[nodes]
            )
            masses = arms.table(points).masses
            widths = np.diff(self._link.mean_at(points))[:, 0]
            if lower_is_better:
                masses = masses[..., ::-1]
                widths = widths[..., ::-1]
            worse = np.maximum(masses.cumsum(axis=-1) - masses / 2.0, 1e-300)
            all_worse = worse.prod(axis=1, keepdims=True)
            chances += self._chances[nodes] @ (masses * all_worse / worse).sum(axis=-1)
            is_beaten = np.maximum(worse[:, leader] - all_worse[:, 0], 0.0)
            loss += self._chances[nodes] @ (is_beaten * widths).sum(axis=-1)
        return chances / chances.sum(), float(loss)

    def _given(self, levels: Floats, spreads: Floats) -> Conditional:
        pulls, reward = (values[:, None] for values in self._totals)
        return Conditional(
            self._link, pulls, reward, levels[..., None, None], spreads[..., None, None]
        )

    def _log_weights(self, levels: Floats, spreads: Floats) -> Floats:
        arms = self._given(levels, spreads)
        log_prior = -0.5 * ((levels - self._prior.centre) / self._prior.centre_sd) ** 2
        return log_prior + arms.table(arms.grid()).log_evidence.sum(axis=-1)

    def _modes_of_level(self, spreads: Floats) -> tuple[Floats, Floats]:
        """Return the level's mode and its sd by Laplace's approximation, at each spread."""
        prior = self._prior
        levels = np.full_like(spreads, prior.centre)
        for _ in range(30):
            arms = self._given(levels, spreads)
            modes = arms.mode()
            information = arms.information(modes)
            shrinkage = 1.0 / (1.0 + information * arms.spread**2)
            residuals = arms.reward - arms.pulls * self._link.mean_at(modes)
            slopes = shrinkage * (residuals + information * (modes - arms.centre))
            slope = slopes.sum(axis=(2, 3)) - (levels - prior.centre) / prior.centre_sd**2
            precision = (shrinkage * information).sum(axis=(2, 3)) + prior.centre_sd**-2
            levels = levels + (slope / precision).clip(-1.0, 1.0)
            if (slope**2 / precision).max() < 0.01:
                break
        return levels, precision**-0.5
