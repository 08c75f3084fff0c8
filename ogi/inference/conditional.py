"""An arm's posterior on the link's scale, given the centre and the spread of its normal prior.

With few events it is far from normal: a long tail on one side, and a cliff on the other. So it is
tabulated on a grid, and its log density is taken to be linear within each cell.
"""

import math
from typing import NamedTuple

import numpy as np

from ogi.common.types import Floats, Integers
from ogi.core.families.hierarchy import Link

_FALL = 18.0  # The grid ends where the log density has fallen this far.
_SIDE = np.linspace(0.0, 1.0, 21) ** 1.3  # Closer together near the mode, where it bends most.


class Conditional(NamedTuple):
    """Many such posteriors. The arrays broadcast, and end in an axis of length 1 for the grid."""

    link: Link
    pulls: Floats
    reward: Floats
    centre: Floats
    spread: Floats

    def log_density(self, points: Floats) -> Floats:
        likelihood = self.reward * points - self.pulls * self.link.cumulant(points)
        return likelihood - 0.5 * ((points - self.centre) / self.spread) ** 2 - np.log(self.spread)

    def information(self, points: Floats) -> Floats:
        return self.pulls * self.link.variance(self.link.mean_at(points))

    def mode(self) -> Floats:
        estimate = self.link.of_counts(self.pulls, self.reward)
        shrinkage = 1.0 / (1.0 + self.information(estimate) * self.spread**2)
        points = estimate + shrinkage * (self.centre - estimate)
        for _ in range(100):
            slope = self.reward - self.pulls * self.link.mean_at(points)
            slope -= (points - self.centre) / self.spread**2
            step = slope / (self.information(points) + self.spread**-2)
            points = points + step.clip(-self.link.longest_step, self.link.longest_step)
            if (step * slope).max() < 1e-4:
                break
        return points

    def grid(self) -> Floats:
        mode = self.mode()
        lowest = self.log_density(mode) - _FALL
        signs = np.array([-1.0, 1.0])
        # The prior alone falls far enough by `outer`. Bisect on the logarithm of the distance.
        outer = self.spread * math.sqrt(2.0 * _FALL)
        inner = 1e-9 * outer
        for _ in range(9):
            middle = np.sqrt(inner * outer)
            is_beyond = ~(self.log_density(mode + signs * middle) > lowest)
            inner = np.where(is_beyond, inner, middle)
            outer = np.where(is_beyond, middle, outer)
        return mode + np.concatenate(
            [-outer[..., :1] * _SIDE[:0:-1], outer[..., 1:] * _SIDE], axis=-1
        )

    def table(self, points: Floats) -> "Table":
        log_densities = self.log_density(points)
        peak = log_densities.max(axis=-1, keepdims=True)
        log_densities = np.maximum(log_densities - peak, -300.0)
        rises = np.diff(log_densities)
        rises[abs(rises) < 1e-9] = 1e-9
        masses = np.diff(points) * np.exp(log_densities[..., :-1]) * np.expm1(rises) / rises
        total = masses.sum(axis=-1, keepdims=True)
        return Table(points, rises, masses / total, (peak + np.log(total))[..., 0])


class Table(NamedTuple):
    points: Floats
    rises: Floats  # Of the log density, across each cell.
    masses: Floats
    log_evidence: Floats

    def quantiles(self, rows: Integers, orders: Floats) -> Floats:
        """Return quantiles of the posteriors whose places in the flattened table are `rows`."""
        cells = self.masses.shape[-1]
        masses = self.masses.ravel()
        below = np.r_[0.0, masses.cumsum()]  # Each posterior adds 1, so one search serves them all.
        wanted = rows + orders
        cell = (np.searchsorted(below, wanted) - 1).clip(rows * cells, (rows + 1) * cells - 1)
        share = ((wanted - below[cell]) / np.maximum(masses[cell], 1e-300)).clip(0.0, 1.0 - 1e-9)
        rise = self.rises.ravel()[cell]
        points = self.points.ravel()
        start = points[cell + rows]
        return start + (points[cell + rows + 1] - start) * np.log1p(share * np.expm1(rise)) / rise
