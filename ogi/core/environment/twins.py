"""A *twin* is an instance in which the best arms are lowered, so that they often start badly.

With fixed means, the rare runs that have most of the regret are those in which the best arms start
badly. In a twin such a start is usual. `weighted_regret.py` turns runs of twins into an estimate.
"""

import numpy as np

from ogi.common.types import Floats, Integers
from ogi.core.families.family import Family
from ogi.core.numerics.streams import TWIN

# Each twin takes every arm above some level, and puts it this many sds of a reward below that
# level. The levels are the means of worse arms, and are numbered from the highest.
_LEVELS_AND_DEPTHS = [
    *[(0, depth) for depth in (0.0, 0.15, 0.35, 0.65, 1.1, 1.9)],
    (1, 0.5),
    (2, 0.5),
]
TWINS = len(_LEVELS_AND_DEPTHS)
_GAP_RATIO = 2.0  # Each level is at least this many times as far below the best as the last.
# An arm is as good as tied with the best if the horizon times their divergence is below this.
_LEAST_EVIDENCE = 5.0
_LEAST_SHARE = 1e-6  # Of the best mean. A twin must be able to pay whatever the true arm can.


def twins_of(family: Family, means: Floats, noise_sd: Floats, horizon: int) -> Floats:
    """Return the twins' means by instance, arm and twin, from the true ones by instance and arm."""
    best = means.max(axis=1, keepdims=True)
    numbers, depths = np.transpose(_LEVELS_AND_DEPTHS)
    levels = _levels(family, means, noise_sd, horizon)[:, None, numbers.astype(int)]
    least = _LEAST_SHARE * best[:, None] if family.reward_range[0] == 0.0 else -np.inf
    tops = np.maximum(levels, least)
    sds = noise_sd[:, None] / np.sqrt(np.maximum(family.link.variance(tops), 1e-300))
    lowered = np.maximum(family.link.mean_at(family.link.of(tops) - depths * sds), least)
    return np.where(means[..., None] > tops, lowered, means[..., None])


def _levels(family: Family, means: Floats, noise_sd: Floats, horizon: int) -> Floats:
    """Return each instance's levels. The worst arm's mean stands in for any that are missing."""
    best = means.max(axis=1, keepdims=True)
    worst = means.min(axis=1, keepdims=True)
    is_candidate = horizon * family.divergence(means, best, noise_sd) > _LEAST_EVIDENCE
    levels = []
    for _ in range(1 + max(level for level, _ in _LEVELS_AND_DEPTHS)):
        level = np.where(is_candidate, means, worst).max(axis=1, keepdims=True)
        levels.append(level)
        is_candidate &= best - means >= _GAP_RATIO * (best - level)
    return np.hstack(levels)


def chosen_twins(seed: int, runs: range) -> Integers:
    """Draw a twin for each run. It depends on the seed and the run's number alone."""
    bits = np.random.Philox(key=[seed, TWIN], counter=runs.start)
    words = bits.random_raw(4 * len(runs))[::4]  # Each value of the counter gives four.
    return (words % np.uint64(TWINS)).astype(np.int64)
