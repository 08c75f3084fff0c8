"""Find a lift that changes over the periods, such as a novelty that wears off.

Each period's lift is regressed on its time, weighted by its precision. Noise by arm and period is
added to the variances first (DerSimonian and Laird 1986), and the slope's error follows the
residuals (Knapp and Hartung 2003).
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from ogi.common.types import Floats
from ogi.core.families.family import Family
from ogi.inference.counts import Periods

_LEVEL = 0.02  # It is divided by the number of arms, so that two arms are tested at 1%.
_FEWEST_PERIODS = 3


class Half(NamedTuple):
    """Two arms' averages over half of the periods that they share, with the same weights."""

    leader: float
    rival: float
    se: float  # Of their difference.
    periods: tuple[str, str]  # The first and the last.

    @property
    def lead(self) -> float:
        return self.leader - self.rival


class Trend(NamedTuple):
    rival: int
    early: Half
    late: Half

    @property
    def changes_sign(self) -> bool:
        return self.early.lead * self.late.lead < 0.0


def trends_of(family: Family, periods: Periods, noise_sd: Floats, leader: int) -> list[Trend]:
    """Return each trend in the leader's lift over another arm."""
    pulls = periods.totals.pulls
    shared = ((pulls > 0) & (pulls[:, [leader]] > 0)).sum(axis=0)
    rivals = [arm for arm in np.flatnonzero(shared >= _FEWEST_PERIODS).tolist() if arm != leader]
    found = (_trend(family, periods, noise_sd, leader, rival) for rival in rivals)
    return [trend for trend in found if trend]


def _trend(
    family: Family, periods: Periods, noise_sd: Floats, leader: int, rival: int
) -> Trend | None:
    pair = np.array([leader, rival])
    shared = np.flatnonzero(periods.totals.pulls[:, pair].all(axis=1))
    pulls, reward = (values[np.ix_(shared, pair)] for values in periods.totals)
    averages = reward / pulls
    common = reward.sum(axis=1) / pulls.sum(axis=1)
    variances = (family.variance(common[:, None], noise_sd[pair]) / pulls).sum(axis=1)

    # A lift is relative, so that a level that moves for all the arms makes no trend.
    scales = common if (common >= 0.0).all() else np.ones(len(common))
    tells = (variances > 0.0) & (scales > 0.0)
    if tells.sum() < _FEWEST_PERIODS:
        return None
    lifts = (averages[:, 0] - averages[:, 1])[tells] / scales[tells]
    chance = _chance_of_slope(
        periods.times[shared][tells], lifts, variances[tells] / scales[tells] ** 2
    )
    if chance >= _LEVEL / len(noise_sd):
        return None

    def half(places: slice) -> Half:
        weights = 1.0 / (1.0 / pulls[places]).sum(axis=1)
        weights /= weights.sum()
        of_leader, of_rival = (weights @ averages[places]).tolist()
        first, last = (periods.labels[period] for period in shared[places][[0, -1]])
        se = float(np.sqrt(weights**2 @ variances[places]))
        return Half(of_leader, of_rival, se, (first, last))

    middle = len(shared) // 2
    return Trend(rival, half(slice(middle)), half(slice(middle, None)))


def _chance_of_slope(times: Floats, lifts: Floats, variances: Floats) -> float:
    """Return the two-sided p-value of the slope. It is never below that of chance alone."""
    freedom = len(times) - 2
    weights = 1.0 / variances
    _, _, q = _line(times, lifts, weights)
    noise = max(q - freedom, 0.0) / (weights.sum() - (weights**2).sum() / weights.sum())
    slope, variance, q = _line(times, lifts, 1.0 / (variances + noise))
    z = abs(slope) / np.sqrt(variance)
    t = z / np.sqrt(max(q / freedom, 1e-12))
    return 2.0 * float(max(special.ndtr(-z), special.stdtr(freedom, -t)))


def _line(times: Floats, lifts: Floats, weights: Floats) -> tuple[float, float, float]:
    """Return the weighted least-squares slope, its variance, and the residuals' χ²."""
    x = times - np.average(times, weights=weights)
    y = lifts - np.average(lifts, weights=weights)
    information = weights @ x**2
    slope = weights @ (x * y) / information
    return float(slope), float(1.0 / information), float(weights @ (y - slope * x) ** 2)
