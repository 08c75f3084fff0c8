"""Notice a *sample ratio mismatch*: a split that is nearly even, but too uneven for chance.

It suggests that one arm has lost some of its visitors, and those are seldom a fair sample.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from ogi.common.types import Floats
from ogi.inference.counts import Counts

_NEARLY_EVEN = 0.8  # The least share of the largest arm's pulls that the smallest must have.
_LEVEL = 0.001


class Mismatch(NamedTuple):
    smallest: int
    largest: int
    kept: Floats  # Each arm's pulls, as a share of the largest's.


def mismatch_of(counts: Counts) -> Mismatch | None:
    pulls = counts.totals.pulls
    if not (counts.counts_people and 0.0 < _NEARLY_EVEN * pulls.max() <= pulls.min()):
        return None
    if _has_clusters(counts):  # Whole shops or schools were assigned, and their sizes differ.
        return None
    chi_squared = ((pulls - pulls.mean()) ** 2).sum() / pulls.mean()
    if not special.chdtrc(len(pulls) - 1, chi_squared) < _LEVEL:
        return None
    smallest = int(pulls.argmin())
    if counts.periods and not _has_steady_share(counts.periods.totals.pulls, smallest):
        return None
    return Mismatch(smallest, int(pulls.argmax()), pulls / pulls.max())


def _has_clusters(counts: Counts) -> bool:
    units = counts.units
    if units is None or not counts.reading.has_clusters or units.totals.pulls.max() <= 1.0:
        return False
    return bool(units.peers.max() + 1 < len(units.peers))


def _has_steady_share(pulls: Floats, arm: int) -> bool:
    """Tell whether the arm's share of each period varies by chance alone, unlike a bandit's."""
    if len(pulls) < 2:
        return True
    share = pulls[:, arm].sum() / pulls.sum()
    expected = share * pulls.sum(axis=1)
    chi_squared = np.sum((pulls[:, arm] - expected) ** 2 / (expected * (1.0 - share)))
    return bool(special.chdtrc(len(pulls) - 1, chi_squared) >= _LEVEL)
