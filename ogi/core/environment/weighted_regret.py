"""Weighted regret: an unbiased estimate of regret with fixed means, by importance sampling.

Each run is played as usual, and once more in one of its twins (`twins.py`), chosen at random. Let L
be the twins' average likelihood of the rewards drawn so far, over that of the true means. In both
plays a pull is charged its gap under the true means, times a weight:

    w = min(1, c / L) in the run itself, and (1 - w) / L in its twin.

The weighted regret is the sum of all those charges. Dividing by L turns an expectation in the twins
into one under the true means (Lai and Robbins 1985), so the two weights add up to 1 for any policy.
That needs only that L is taken at a stopping time, no earlier than the pull. Here it is the end of
the *spell*, which is the pulls of one arm in a row, or else the next stop.
"""

import math
from typing import NamedTuple

import numpy as np

from ogi.common.types import Floats, Records
from ogi.core.compiler.jit import compiled_methods, fields, inlined, records, unsigned
from ogi.core.families.family import Family

_CUT = 2.0  # The c above. Less gives twins more of the usual runs, and more misses bad ones.
_LOG_NEGLIGIBLE = 40.0  # A term this far below another is lost in rounding.
# A lane's spell, with its arm's totals when it began; and the run's sums so far.
_LANE = fields(arm="i8", pulls="f8", reward="f8", regret="f8", weighted="f8")
_ARM = fields(mean="f8", gap="f8", is_lowered="?")


@compiled_methods
class Weigher(NamedTuple):
    """Keeps the likelihoods and the charges of the runs that are being played.

    n pulls with the summed reward s add slope · (s - n · mean) - n · cost to a log likelihood.
    Runs with the same means share one row of `arms`, `slopes` and `costs`.
    """

    is_twin: bool
    arms: Records  # By row and arm.
    slopes: Floats  # By row, arm and twin.
    costs: Floats
    lanes: Records  # There are none if regret is not weighted.
    log_ratios: Floats  # By lane and twin.

    def end_spell(self, lane: int, tallies: Records, next_arm: int) -> None:
        """Charge the lane's spell, and begin one on the next arm."""
        sums = self.lanes[lane]
        arm = unsigned(sums.arm)
        row = tallies[0].row if len(self.arms) > 1 else 0
        true_arm = self.arms[row, arm]
        pulls = tallies[arm].pulls - sums.pulls
        if true_arm.is_lowered:
            surplus = tallies[arm].reward - sums.reward - pulls * true_arm.mean
            for twin in range(self.slopes.shape[2]):
                gain = self.slopes[row, arm, twin] * surplus - self.costs[row, arm, twin] * pulls
                self.log_ratios[lane, twin] += gain
        regret = pulls * true_arm.gap
        if regret > 0.0:
            sums.weighted += _weight(self, lane) * regret
            sums.regret += regret
        sums.arm = next_arm
        sums.pulls = tallies[next_arm].pulls
        sums.reward = tallies[next_arm].reward

    def clear(self, lane: int) -> None:
        """Prepare the lane for another run."""
        sums = self.lanes[lane]
        sums.pulls = sums.reward = sums.regret = sums.weighted = 0.0
        for twin in range(self.slopes.shape[2]):
            self.log_ratios[lane, twin] = 0.0


@inlined
def _weight(weigher: Weigher, lane: int) -> float:
    twins = weigher.slopes.shape[2]
    highest = -math.inf
    for twin in range(twins):
        highest = max(highest, weigher.log_ratios[lane, twin])
    if highest <= 0.0:  # Then L is at most 1, as it is in most of a usual run.
        return 0.0 if weigher.is_twin else 1.0
    if highest > _LOG_NEGLIGIBLE:
        return 0.0
    total = 0.0
    for twin in range(twins):
        if weigher.log_ratios[lane, twin] > highest - _LOG_NEGLIGIBLE:
            total += math.exp(weigher.log_ratios[lane, twin])
    ratio = total / twins
    own = min(1.0, _CUT / ratio)
    return (1.0 - own) / ratio if weigher.is_twin else own


def weigher_of(
    family: Family, means: Floats, twins: Floats, noise_sd: Floats, lanes: int, is_twin: bool
) -> Weigher:
    """`means` are by row and arm, and `twins` by row, arm and twin."""
    arms = records(means.size, _ARM).reshape(means.shape)
    arms["mean"] = means
    arms["gap"] = means.max(axis=1, keepdims=True) - means
    means, noise_sd = means[..., None], noise_sd[:, None]
    arms["is_lowered"] = (twins != means).any(axis=2)
    return Weigher(
        is_twin=is_twin,
        arms=arms,
        slopes=np.ascontiguousarray((family.link.of(twins) - family.link.of(means)) / noise_sd**2),
        costs=np.ascontiguousarray(family.divergence(means, twins, noise_sd)),
        lanes=records(lanes, _LANE),
        log_ratios=np.zeros((lanes, twins.shape[2])),
    )


def no_weigher() -> Weigher:
    by_twin = np.zeros((1, 1, 1))
    arms = records(1, _ARM).reshape(1, 1)
    return Weigher(False, arms, by_twin, by_twin, records(0, _LANE), np.zeros((1, 1)))
