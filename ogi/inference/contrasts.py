"""Differences of each arm from one reference arm, taken within strata of a file's rows.

In a stratum where an arm has n pulls and the reference has r, their difference has the weight
w = n·r / (n + r), as in the Cochran-Mantel-Haenszel test. Sums of w · difference then stay
nearly normal even when each stratum holds only a few pulls.
"""

from typing import NamedTuple

import numpy as np

from ogi.common.types import Floats, Integers
from ogi.core.families.family import Family
from ogi.inference.counts import Units

_POOLED_PULLS = 30.0  # A stratum's own variance of amounts is blended with this many of the arms'.


class Contrasts(NamedTuple):
    """Each field has an entry for each arm and stratum that the reference also has pulls in."""

    arms: Integers
    rows: Integers  # One of its rows.
    weights: Floats
    scores: Floats  # w · (the arm's average - the reference's).
    variances: Floats  # Of the score, were the two arms equal there.
    middles: Floats  # Halfway between the two averages.

    def by_arm(self, values: Floats, arms: int) -> Floats:
        return np.bincount(self.arms, values, arms).astype(float)

    def differences(self, arms: int) -> tuple[Floats, Floats]:
        """Return each arm's difference and its variance. Both are NaN if it shares no stratum."""
        weights = self.by_arm(self.weights, arms)
        weights[weights == 0.0] = np.nan
        variances = self.by_arm(self.variances, arms) / weights**2
        return self.by_arm(self.scores, arms) / weights, variances


class Contraster(NamedTuple):
    family: Family
    units: Units
    noise_sd: Floats
    design_effects: Floats  # Of each arm's clusters.

    def within(self, strata: Integers, reference: int) -> Contrasts:
        units = self.units
        cells, rows, places = np.unique(
            strata * len(self.noise_sd) + units.arms, return_index=True, return_inverse=True
        )
        of_strata, arms = np.divmod(cells, len(self.noise_sd))
        pulls, reward = (np.bincount(places, values) for values in units.totals)
        their_pulls, their_reward = (
            np.bincount(of_strata, values * (arms == reference))[of_strata]
            for values in (pulls, reward)
        )
        kept = (pulls > 0) & (their_pulls > 0) & (arms != reference)
        variances = self._amount_variances(places, arms)
        their_variances = np.bincount(of_strata, variances * (arms == reference))[of_strata]

        pulls, their_pulls = pulls[kept], their_pulls[kept]
        average = reward[kept] / pulls
        their_average = their_reward[kept] / their_pulls
        both = pulls + their_pulls
        common = np.clip((reward + their_reward)[kept] / both, *self.family.reward_range)
        of_one_pull = self.family.link.variance(common)
        if self.family.is_binary:
            of_one_pull = of_one_pull * both / np.maximum(both - 1.0, 1.0)
        of_difference = of_one_pull * (
            variances[kept] / pulls + their_variances[kept] / their_pulls
        )
        weights = pulls * their_pulls / both
        return Contrasts(
            arms=arms[kept],
            rows=rows[kept],
            weights=weights,
            scores=weights * (average - their_average),
            variances=weights**2 * of_difference,
            middles=(average + their_average) / 2.0,
        )

    def _amount_variances(self, cells: Integers, arms: Integers) -> Floats:
        """Return each cell's noise variance (1, but for amounts) times its design effect."""
        variances = self.noise_sd[arms] ** 2
        if self.units.sds is not None:
            freedom = np.maximum(self.units.totals.pulls - 1.0, 0.0) * (self.units.sds > 0.0)
            squares = np.bincount(cells, freedom * self.units.sds**2) + _POOLED_PULLS * variances
            variances = squares / (np.bincount(cells, freedom) + _POOLED_PULLS)
        return variances * self.design_effects[arms]
