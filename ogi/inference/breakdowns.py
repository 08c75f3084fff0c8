"""Weigh a breakdown: a column that may be a segment, an outcome, or the mark of several tests.

No file says which. A segment, such as the device, was fixed before the assignment, and calls for
comparing the arms within its values. An outcome, such as a bounce, calls for pooling. So the
leader's lead over each other arm is found in both ways, within any periods. If the decision hangs
on the choice, there is a *doubt* that only the user can settle. Otherwise the arms are pooled, and
their variances are raised to hold the gap between the readings and the lift's variation.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from ogi.common.types import Floats, Integers, Mask
from ogi.inference.contrasts import Contraster, Contrasts
from ogi.inference.counts import Reading, crossed

FEW_VALUES = 4  # So few may be separate tests or metrics, and are no sample of units.
_SURE = 2.0  # In standard errors.
_CLEARLY_OPPOSED = 6.0  # The least distance between two values' z, one on each side of ±_SURE.
_LEVEL = 0.03  # Of the test for a lift that varies among the values.


class Doubt(NamedTuple):
    heading: str
    arms: tuple[int, int]  # The two whose comparison hangs on it most.
    is_opposed: bool  # Whether its values show opposite lifts, as separate tests may.


class Weighed(NamedTuple):
    inflation: Floats  # Of each arm's variance.
    doubt: Doubt | None


class _Lead(NamedTuple):
    """One reading's leader, and each arm's difference from it, signed so that more is better."""

    leader: int
    differences: Floats
    variances: Floats

    @property
    def z(self) -> Floats:
        """It is 0 for an arm that cannot be compared."""
        return np.nan_to_num(_ratio(self.differences, np.sqrt(self.variances)))

    @property
    def rivals(self) -> Mask:
        return np.arange(len(self.differences)) != self.leader

    @property
    def winner(self) -> int | None:
        """The leader, if it is surely ahead of every arm that it can be compared with."""
        is_compared = ~np.isnan(self.differences)
        return self.leader if is_compared.any() and (self.z[is_compared] < -_SURE).all() else None


class Weigher:
    """`strata` numbers the rows by their period, and by any segments that the user has named."""

    def __init__(self, contraster: Contraster, strata: Integers, lower_is_better: bool) -> None:
        units = contraster.units
        self._contraster = contraster
        self._strata = strata
        self._sign = -1.0 if lower_is_better else 1.0
        self._arms = len(contraster.noise_sd)
        most_pulled = int(np.bincount(units.arms, units.totals.pulls).argmax())
        self._pooled = self._lead(strata, most_pulled)

    def weigh(self, heading: str, reading: Reading) -> Weighed:
        pooled = self._pooled
        values = self._contraster.units.breakdowns[heading].values
        strata = crossed(self._strata, values)
        contrasts = self._contraster.within(strata, pooled.leader)
        by_value = _ByValue.of(contrasts, values[contrasts.rows])
        inflation = np.ones(self._arms)
        if reading.has_clusters:
            inflation = self._design_effects(by_value)
        if reading.is_settled:
            return Weighed(self._with_leader(inflation), None)

        differences, variances = contrasts.differences(self._arms)
        within = _Lead(pooled.leader, self._sign * differences, variances)
        inflation = inflation + _gap_inflation(pooled, within)
        doubt = None
        opposed = by_value.opposed_arm()
        moved = _moved_arm(pooled, within)
        if opposed is not None:
            doubt = Doubt(heading, (pooled.leader, opposed), is_opposed=True)
        elif moved is not None and _decide_differently(pooled, self._lead(strata, pooled.leader)):
            doubt = Doubt(heading, (pooled.leader, moved), is_opposed=False)
        return Weighed(self._with_leader(inflation), doubt)

    def _lead(self, strata: Integers, start: int) -> _Lead:
        """Compare the arms with `start` to find the leader, and then with the leader."""
        differences, variances = self._contraster.within(strata, start).differences(self._arms)
        merits = np.nan_to_num(self._sign * differences, nan=-np.inf)
        merits[start] = 0.0
        leader = int(merits.argmax())
        if leader != start:
            differences, variances = self._contraster.within(strata, leader).differences(self._arms)
        return _Lead(leader, self._sign * differences, variances)

    def _design_effects(self, by_value: "_ByValue") -> Floats:
        """Return Cochran's Q for each degree of freedom, or 1 where chance explains it.

        A lift varies only if it does so as a difference, as a ratio and on the link's scale.
        A few values, such as desktop and mobile, are the whole population, so their average lift
        is no less sure for differing among them.
        """
        middles = by_value.contrasts.middles
        scales = np.ones_like(middles), middles, self._contraster.family.link.variance(middles)
        q = np.min([by_value.cochrans_q(scale, self._arms) for scale in scales], axis=0)
        values = np.bincount(by_value.arms, by_value.variances > 0.0, self._arms)
        freedom = np.maximum(values - 1.0, 1.0)
        t = special.stdtrit(freedom, 0.975)
        widened = q / freedom * (t / special.ndtri(0.975)) ** 2
        varies = (values > FEW_VALUES) & (special.chdtrc(freedom, q) < _LEVEL)
        return np.where(varies, widened, 1.0)

    def _with_leader(self, inflation: Floats) -> Floats:
        """Give the leader the inflation of its closest rival."""
        pooled = self._pooled
        closest = np.nan_to_num(pooled.differences, nan=-np.inf).argmax()
        return np.where(pooled.rivals, inflation, inflation[closest])


class _ByValue(NamedTuple):
    """Contrasts, summed over the periods for each arm and each value of a breakdown."""

    contrasts: Contrasts
    places: Integers  # Of each contrast among the sums.
    arms: Integers
    scores: Floats
    variances: Floats

    @staticmethod
    def of(contrasts: Contrasts, values: Integers) -> "_ByValue":
        pairs = contrasts.arms * (values.max(initial=0) + 1) + values
        _, firsts, places = np.unique(pairs, return_index=True, return_inverse=True)
        scores = np.bincount(places, contrasts.scores).astype(float)
        variances = np.bincount(places, contrasts.variances).astype(float)
        return _ByValue(contrasts, places, contrasts.arms[firsts], scores, variances)

    def cochrans_q(self, scale: Floats, arms: int) -> Floats:
        """Return each arm's χ² against a difference that is proportional to `scale`."""
        slopes = np.bincount(self.places, self.contrasts.weights * scale)
        precisions = _ratio(1.0, self.variances)
        squares, products, information = (
            np.bincount(self.arms, precisions * values, arms).astype(np.float64)
            for values in (self.scores**2, self.scores * slopes, slopes**2)
        )
        return np.maximum(squares - _ratio(products**2, information), 0.0)

    def opposed_arm(self) -> int | None:
        """Return an arm that is clearly ahead in one of a few values, and behind in another."""
        z = _ratio(self.scores, np.sqrt(self.variances * self._overdispersion()))
        for arm in np.intersect1d(self.arms[z > _SURE], self.arms[z < -_SURE]):
            own = z[self.arms == arm]
            if len(own) <= FEW_VALUES and np.ptp(own) > _CLEARLY_OPPOSED:
                return int(arm)
        return None

    def _overdispersion(self) -> float:
        """Return how much more the periods of one value vary than chance allows."""
        contrasts = self.contrasts
        shares = _ratio(contrasts.variances, self.variances[self.places])
        residuals = contrasts.scores - shares * self.scores[self.places]
        freedom = np.count_nonzero(contrasts.variances) - np.count_nonzero(self.variances)
        return max(_ratio(residuals**2, contrasts.variances).sum() / max(freedom, 1), 1.0)


def _moved_arm(pooled: _Lead, within: _Lead) -> int | None:
    """Return the arm whose two differences lie furthest apart, if that is beyond chance."""
    # Sparse values cost the comparison within them precision, which the gap then shows (Hausman).
    variances = np.maximum(pooled.variances, within.variances - pooled.variances)
    z = np.nan_to_num(_ratio(abs(pooled.differences - within.differences), np.sqrt(variances)))
    threshold = -special.ndtri(special.ndtr(-_SURE) / (len(z) - 1))  # Bonferroni's.
    return int(z.argmax()) if z.max() > threshold else None


def _decide_differently(pooled: _Lead, within: _Lead) -> bool:
    """Tell whether the winners differ, or one reading's leader surely loses under the other."""
    is_beaten = min(pooled.z[within.leader], within.z[pooled.leader]) < -_SURE
    return bool(pooled.winner != within.winner or is_beaten)


def _gap_inflation(pooled: _Lead, within: _Lead) -> Floats:
    """Return the squared gap between the readings, beyond their noise, in pooled variances."""
    noise = np.maximum(within.variances - pooled.variances, 0.0)
    squares = np.maximum((pooled.differences - within.differences) ** 2 - noise, 0.0)
    inflation = np.nan_to_num(_ratio(squares, pooled.variances))
    # A lead that both readings are sure of stays as sure as under the less sure one.
    weaker = np.maximum(pooled.z, within.z)
    most = _ratio(pooled.z, weaker) ** 2 - 1.0
    return np.where(weaker < -_SURE, np.minimum(inflation, most), inflation)


def _ratio(numerator: Floats | float, denominator: Floats) -> Floats:
    """Divide, and give 0 where there is nothing to divide by."""
    return numerator / np.where(denominator == 0.0, np.inf, denominator)
