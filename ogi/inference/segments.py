"""Compare arms within segments, by giving every arm the same mix of them.

The model is link(mean) = x + offset, with an x for each arm and period, and an offset for each
segment. Each arm's counts in a period are replaced by counts that have its mean under the whole
test's mix, and that carry as much information. This is *direct standardisation*. The segments do
not become periods, since an arm's noise in a period is shared by all of its segments.
"""

import numpy as np

from ogi.common.types import Floats, Integers
from ogi.core.families.family import Family
from ogi.core.families.hierarchy import Link
from ogi.core.posteriors import Totals
from ogi.inference.counts import Units

_MOST_SWEEPS = 300
_SETTLED = 1e-4  # The offsets' last change, squared, in units of their standard errors.
_FARTHEST = 25.0  # A cell with no events goes no further than this from the start.
_GRID_POINTS = 400


def standardised(
    family: Family, table: Totals, units: Units, segments: Integers
) -> tuple[Totals, Floats]:
    """Return the standardised counts, given the plain ones by period and arm.

    Each arm's variance must also be multiplied by the second result, for the offsets' errors.
    """
    link = family.link
    shape = table.pulls.shape
    cells = units.periods * shape[1] + units.arms
    pulls = units.totals.pulls
    x, offsets = _fitted(link, table, units, cells, segments)
    information = pulls * link.variance(link.mean_at(x[cells] + offsets[segments]))

    # Both averages over the mix are smooth in x, so they are read from a grid.
    mix = np.bincount(segments, pulls) / pulls.sum()
    grid = np.unique(np.r_[np.linspace(x.min(), x.max(), _GRID_POINTS), x[:_GRID_POINTS]])
    by_segment = link.mean_at(grid[:, None] + offsets)
    grid_means = by_segment @ mix
    means = link.mean_at(np.interp(x, grid, link.of(grid_means)))
    slopes = link.variance(by_segment) @ mix
    factors = np.exp(np.interp(x, grid, np.log(link.variance(grid_means) / slopes**2)))
    worth = (np.bincount(cells, information, x.size) * factors).reshape(shape)

    means = means.reshape(shape)
    for end in family.reward_range:
        means[table.reward == end * table.pulls] = end
    return Totals(worth, worth * means), 1.0 / _efficiencies(units, segments, information)


def _fitted(
    link: Link, table: Totals, units: Units, cells: Integers, segments: Integers
) -> tuple[Floats, Floats]:
    """Find the likeliest x and offsets, by Newton's steps on each in turn."""
    pulls, reward = units.totals
    start = link.of_counts(pulls.sum(), reward.sum())
    x = np.full(table.pulls.size, start)
    offsets = np.zeros(segments.max() + 1)
    by_segment = np.bincount(segments, reward).astype(float)
    farthest = _FARTHEST * link.longest_step / 2.0

    def step(groups: Integers, observed: Floats) -> tuple[Floats, float]:
        means = link.mean_at(x[cells] + offsets[segments])
        residuals = observed - np.bincount(groups, pulls * means, len(observed))
        information = np.bincount(groups, pulls * link.variance(means), len(observed))
        steps = residuals / np.maximum(information, 1e-300) * (information > 0.0)
        return steps.clip(-link.longest_step, link.longest_step), float(steps @ residuals)

    unit = 1.0 if np.isfinite(farthest) else np.var(reward / np.maximum(pulls, 1.0)) * 1e-4
    for _ in range(_MOST_SWEEPS):
        steps, gain = step(cells, table.reward.ravel())
        x = np.clip(x + steps, start - farthest, start + farthest)
        steps, more_gain = step(segments, by_segment)
        offsets = np.clip(offsets + steps, -farthest, farthest)
        if gain + more_gain <= _SETTLED * unit:
            break
    return x, offsets


def _efficiencies(units: Units, segments: Integers, information: Floats) -> Floats:
    """Return the share of each arm's information that estimating the offsets leaves.

    It is 1 if the arms have the same mix, and 0 for an arm that shares no segment.
    """
    arms = units.arms.max() + 1
    pairs, places = np.unique(segments * arms + units.arms, return_inverse=True)
    of_pairs = np.bincount(places, information)
    of_segments = np.maximum(np.bincount(segments, information), 1e-300)
    of_arms = np.bincount(units.arms, information)
    within = np.bincount(pairs % arms, of_pairs * (1.0 - of_pairs / of_segments[pairs // arms]))
    pooled = of_arms * (1.0 - of_arms / of_arms.sum())
    return np.clip(within / np.maximum(pooled, 1e-300), 1e-6, 1.0)
