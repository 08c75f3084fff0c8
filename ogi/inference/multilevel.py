"""The multilevel model has link(an arm's mean in a period) = the level + the arm's effect.

The effects are normal with an unknown *spread*. The levels share a weakly known value, and move
around it by a *drift* times the sum of a random walk, a steady trend and independent steps. Given
a spread and a drift, the posterior is nearly normal (Laplace's approximation). The whole posterior
is the mixture of those, each weighted by its evidence. A file of totals is a single period.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import special

from ogi.common.types import Floats, Integers, Mask
from ogi.core.families.hierarchy import Link
from ogi.core.posteriors import Totals

# The drifts run from levels that are steady to levels that tell nothing about each other. They are
# in log odds, in logarithms or in noise sds, and the last few are thought less likely.
DRIFTS = np.array([0.001, 0.006, 0.02, 0.06, 0.15, 0.4, 1.0, 3.0, 10.0, 30.0])
_DRIFT_CHANCES = np.array([1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 0.3, 0.1, 0.03, 0.01])
_TREND = 0.5  # The sd of the trend's change in one period, in drifts.
_SCANNING_DRIFT = 4  # The spreads are first compared at the drift with this number.
_NEGLIGIBLE = 7.0  # A drift or a spread is left out if its log weight is this far below the best.
_VALUES_AT_ONCE = 2 * 10**6
_TOLERANCE = 1e-3  # Newton's method stops once a step would gain less log density than this.


class LinkPrior(NamedTuple):
    """The prior on the link's scale."""

    centre: float
    centre_sd: float
    spreads: Floats
    log_chances: Floats  # There is one for each spread.


class _Fits(NamedTuple):
    """Each field has a first axis with an entry for each pair of a drift and a spread."""

    drifts: Integers  # Places in DRIFTS.
    spreads: Integers
    levels: Floats  # These and the effects are the posterior's mode, less the prior's centre.
    effects: Floats
    log_weights: Floats


class _Curvature(NamedTuple):
    """The posterior's precision, with the effects integrated out of the levels' part."""

    means: Floats  # By fit, period and arm.
    cross_block: Floats
    effects_block: Floats  # Given the levels, the effects are independent.
    levels_block: Floats

    @property
    def coupling(self) -> Floats:
        """How far each effect falls as each level rises."""
        return self.cross_block / self.effects_block[:, None, :]

    def solve(self, by_level: Floats, by_effect: Floats) -> tuple[Floats, Floats]:
        """Multiply a vector by the posterior's covariance."""
        coupling = self.coupling
        reduced = by_level[..., None] - coupling @ by_effect[..., None]
        levels: Any = np.linalg.solve(self.levels_block, reduced)[..., 0]
        return levels, by_effect / self.effects_block - (levels[:, None, :] @ coupling)[:, 0]


class Multilevel:
    """The model is fitted to counts by period and arm, in units that make the noise sd 1."""

    def __init__(
        self, link: Link, totals: Totals, times: Floats, weights: Floats, prior: LinkPrior
    ) -> None:
        self._link = link
        self._totals = totals
        self._weights = weights  # An arm's mean is averaged over the periods with these.
        self._prior = prior
        movement = _movement(times, weights)
        drifts = DRIFTS if len(times) > 1 else DRIFTS[:1]
        covariances = prior.centre_sd**2 + drifts[:, None, None] ** 2 * movement
        self._level_precisions = np.linalg.inv(covariances)
        self._level_log_volumes = np.linalg.slogdet(covariances)[1]
        self._fits = self._likely_fits()

    def draw_means(self, normals: Floats) -> Floats:
        """Turn standard normals, one for each period and each arm in a row, into the arms' means.

        Rows 2k and 2k + 1 come from the same part of the mixture, so they may be opposites.
        """
        fits = self._fits
        periods = len(self._weights)
        chances = special.softmax(fits.log_weights)
        ends = 2 * np.round(np.cumsum(chances) * len(normals) / 2).astype(int)
        starts = np.r_[0, ends[:-1]]
        levels = np.empty((len(normals), periods))
        effects = np.empty((len(normals), normals.shape[1] - periods))
        for numbers in self._in_chunks(np.flatnonzero(ends > starts)):
            chunk = _Fits._make(field[numbers] for field in fits)
            curvature = self._curvature(chunk)
            roots = np.linalg.inv(np.linalg.cholesky(curvature.levels_block))
            coupling = curvature.coupling
            level_shifts, effect_shifts = self._mean_less_mode(curvature, roots)
            for place, number in enumerate(numbers):
                rows = slice(starts[number], ends[number])
                moves = normals[rows, :periods] @ roots[place]
                levels[rows] = chunk.levels[place] + level_shifts[place] + moves
                centres = chunk.effects[place] + effect_shifts[place]
                effects[rows] = centres - moves @ coupling[place]
                effects[rows] += normals[rows, periods:] / np.sqrt(curvature.effects_block[place])

        effects = np.ascontiguousarray(effects.T) + self._prior.centre
        means = np.zeros_like(effects)
        for level, weight in zip(levels.T, self._weights, strict=True):
            means += weight * self._link.mean_at(effects + level)
        return means.T

    def _likely_fits(self) -> _Fits:
        """Scan the spreads and then the drifts, and fit every pair of those that are likely."""
        pulls, reward = self._totals
        by_arm = self._link.of_counts(pulls.sum(axis=0), reward.sum(axis=0))
        effects = np.where(pulls.any(axis=0), by_arm - self._prior.centre, 0.0)
        spreads = np.arange(len(self._prior.spreads))
        drifts = np.arange(len(self._level_precisions))
        if len(drifts) == 1:
            return self._fit_pairs(drifts, spreads, np.zeros(1), effects)

        fits = self._fit_pairs(drifts[[_SCANNING_DRIFT]], spreads, np.zeros(len(pulls)), effects)
        best = fits.log_weights.argmax()
        fits = self._fit_pairs(drifts, spreads[[best]], fits.levels[best], fits.effects[best])
        drifts = drifts[_is_likely(fits)]
        best = fits.log_weights.argmax()
        # Wrong levels can pass for a spread, so the spreads are judged again at the best drift.
        fits = self._fit_pairs(fits.drifts[[best]], spreads, fits.levels[best], fits.effects[best])
        best = fits.log_weights.argmax()
        spreads = spreads[_is_likely(fits)]
        return self._fit_pairs(drifts, spreads, fits.levels[best], fits.effects[best])

    def _fit_pairs(
        self, drifts: Integers, spreads: Integers, levels: Floats, effects: Floats
    ) -> _Fits:
        count = len(drifts) * len(spreads)
        fits = _Fits(
            drifts=np.repeat(drifts, len(spreads)),
            spreads=np.tile(spreads, len(drifts)),
            levels=np.tile(levels, (count, 1)),
            effects=np.tile(effects, (count, 1)),
            log_weights=np.zeros(count),
        )
        for numbers in self._in_chunks(np.arange(count)):
            self._climb(_Fits._make(field[numbers[0] : numbers[-1] + 1] for field in fits))
        return fits

    def _in_chunks(self, numbers: Integers) -> list[Integers]:
        periods, arms = self._totals.pulls.shape
        size = max(1, _VALUES_AT_ONCE // (periods * max(periods, arms)))
        return [numbers[start : start + size] for start in range(0, len(numbers), size)]

    def _climb(self, fits: _Fits) -> None:
        """Move each fit to its mode by Newton's method, and fill in its weight."""
        pulls, reward = self._totals
        precisions = self._level_precisions[fits.drifts]
        variances = self._prior.spreads[fits.spreads, None] ** 2
        for _ in range(100):
            curvature = self._curvature(fits)
            residuals = reward - pulls * curvature.means
            by_level = residuals.sum(axis=2) - (precisions @ fits.levels[..., None])[..., 0]
            by_effect = residuals.sum(axis=1) - fits.effects / variances
            level_steps, effect_steps = curvature.solve(by_level, by_effect)
            length = np.maximum(abs(level_steps).max(axis=1), abs(effect_steps).max(axis=1))
            share = 1.0 / np.maximum(length / self._link.longest_step, 1.0)[:, None]
            fits.levels[:] += share * level_steps
            fits.effects[:] += share * effect_steps
            gains = (by_level * level_steps).sum(axis=1) + (by_effect * effect_steps).sum(axis=1)
            if gains.max() < 2.0 * _TOLERANCE:
                break

        points = self._points(fits)
        likelihood = (reward * points - pulls * self._link.cumulant(points)).sum(axis=(1, 2))
        penalty = (fits.levels[:, None, :] @ precisions @ fits.levels[..., None])[:, 0, 0]
        penalty += (fits.effects**2 / variances).sum(axis=1)
        narrowing = (
            self._level_log_volumes[fits.drifts] + np.linalg.slogdet(curvature.levels_block)[1]
        )
        narrowing += np.log(variances * curvature.effects_block).sum(axis=1)
        log_prior = self._prior.log_chances[fits.spreads] + np.log(_DRIFT_CHANCES[fits.drifts])
        fits.log_weights[:] = log_prior + likelihood - 0.5 * (penalty + narrowing)

    def _points(self, fits: _Fits) -> Floats:
        return self._prior.centre + fits.levels[:, :, None] + fits.effects[:, None, :]

    def _curvature(self, fits: _Fits) -> _Curvature:
        means = self._link.mean_at(self._points(fits))
        cross_block = self._totals.pulls * self._link.variance(means)
        effects_block = cross_block.sum(axis=1) + self._prior.spreads[fits.spreads, None] ** -2
        levels_block = self._level_precisions[fits.drifts]
        levels_block -= (cross_block / effects_block[:, None, :]) @ cross_block.transpose(0, 2, 1)
        diagonal = np.arange(len(self._weights))
        levels_block[:, diagonal, diagonal] += cross_block.sum(axis=2)
        return _Curvature(means, cross_block, effects_block, levels_block)

    def _mean_less_mode(self, curvature: _Curvature, roots: Floats) -> tuple[Floats, Floats]:
        """Return the first-order effect of skew, without which few events would give high means."""
        levels_block = roots.transpose(0, 2, 1) @ roots
        coupling = curvature.coupling
        between = levels_block @ coupling
        effects_block = 1.0 / curvature.effects_block + (coupling * between).sum(axis=1)
        diagonal = np.diagonal(levels_block, axis1=1, axis2=2)
        variances = diagonal[:, :, None] - 2.0 * between + effects_block[:, None, :]
        # The expansion overshoots where a point is known only roughly.
        variances = variances.clip(0.0, 1.0)
        skew = -0.5 * self._totals.pulls * self._link.third_derivative(curvature.means) * variances
        return curvature.solve(skew.sum(axis=2), skew.sum(axis=1))


def _is_likely(fits: _Fits) -> Mask:
    return fits.log_weights > fits.log_weights.max() - _NEGLIGIBLE


def _movement(times: Floats, weights: Floats) -> Floats:
    """Return the covariance of the levels around their weighted average, at a drift of 1."""
    if len(times) == 1:
        return np.zeros((1, 1))
    gaps = np.diff(times) / np.median(np.diff(times))
    steps = np.cumsum(np.r_[0.0, np.minimum(gaps, 1000.0)])
    random_walk = np.minimum.outer(steps, steps)
    trend = _TREND**2 * np.outer(steps, steps)
    covariance = random_walk + trend + np.eye(len(steps))
    centring = np.eye(len(steps)) - weights
    return centring @ covariance @ centring.T
