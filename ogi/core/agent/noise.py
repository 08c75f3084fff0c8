"""Each Gaussian arm's noise sd, as it is given or as it is estimated from the rewards.

There is no estimate until every arm has 3 rewards and the rewards have varied. Until then the arms
are pulled in turn (`forced_pulls.py`), so that no pull depends on the units of the rewards.
"""

import math
from typing import Any, NamedTuple

from ogi.common.types import Floats, Integers, Mask, Records
from ogi.core.agent.forced_pulls import NOT_FORCED
from ogi.core.agent.learner import Learner
from ogi.core.agent.spreads import cautious_variance, squared_deviations
from ogi.core.compiler.jit import compiled, compiled_methods

_FEWEST_REWARDS = 3
_SD_RANGE = 1e-30, 1e30  # The same as for an sd that is given.


@compiled_methods
class FittedNoise(NamedTuple):
    sds: Floats  # By lane and arm. They are 1 until the first estimate.
    turns: Integers  # Shared with the agent's forced pulls.
    is_available: Mask  # The first estimate does not wait for an arm that cannot be pulled.

    def fit(
        self, hierarchy: Any, learner: Learner, lane: int, is_start: bool, is_due: bool
    ) -> bool:
        """Estimate a lane's sds if that is due or newly possible, and return whether it was."""
        sds = self.sds[lane]
        first_arm = lane * len(sds)
        spreads = learner.spreads[first_arm : first_arm + len(sds)]
        pooled = _pooled_variance(spreads)
        has_varied = pooled > 0.0 and not is_start
        if is_start:
            self.turns[lane] = 0
            for arm in range(len(sds)):
                sds[arm] = 1.0
        is_waiting = self.turns[lane] != NOT_FORCED
        if is_waiting and has_varied and _has_enough_rewards(spreads, self.is_available):
            self.turns[lane] = NOT_FORCED
            is_due = True
        if not is_due:
            return False
        if has_varied and self.turns[lane] == NOT_FORCED:
            _estimate(sds, spreads, pooled)
        hierarchy.set_noise(sds)
        posteriors: Any = learner.posteriors
        for arm in range(len(sds)):
            posteriors.set_noise(first_arm + arm, sds[arm])
        return True


@compiled
def _estimate(sds: Floats, spreads: Records, pooled: float) -> None:
    for arm in range(len(sds)):
        degrees_of_freedom = spreads[arm].degrees_of_freedom
        own = 0.0
        if degrees_of_freedom:
            own = squared_deviations(spreads[arm]) / degrees_of_freedom
        variance = cautious_variance(own, degrees_of_freedom, pooled)
        sds[arm] = min(max(math.sqrt(variance), _SD_RANGE[0]), _SD_RANGE[1])


@compiled
def _has_enough_rewards(spreads: Records, is_available: Mask) -> bool:
    fewest = math.inf
    for arm in range(len(spreads)):
        if is_available[arm]:
            fewest = min(fewest, spreads[arm].reports)
    return fewest >= _FEWEST_REWARDS


@compiled
def _pooled_variance(spreads: Records) -> float:
    """Return the variance within arms. If there is none, the range between arms stands in."""
    deviations = degrees_of_freedom = 0.0
    lowest = math.inf
    highest = -math.inf
    for arm in range(len(spreads)):
        spread = spreads[arm]
        deviations += squared_deviations(spread)
        degrees_of_freedom += spread.degrees_of_freedom
        if spread.pulls:
            lowest = min(lowest, spread.origin)
            highest = max(highest, spread.origin)
    if deviations:
        return deviations / degrees_of_freedom
    return max(highest - lowest, 0.0) ** 2 / 4.0
