"""IDS weighs each arm's shortfall against its gain, to find the best mixture of two arms.

With p_i = P(i is best) and M_ij = E[θ_j | i is best], Stein's identity gives p_i (M_ij - m_j) =
-v_j · overlap_ij for i ≠ j. The diagonal follows, since Σ_i p_i (M_ij - m_j) = 0.
"""

import math
from typing import NamedTuple

from ogi.common.types import Floats
from ogi.core.compiler.jit import compiled, compiled_methods, inlined
from ogi.core.families import quadrature
from ogi.core.posteriors import Posteriors


@compiled_methods
class Terms(NamedTuple):
    use_kl: bool
    grid: quadrature.Grid
    chances: Floats
    overlaps: Floats
    shortfalls: Floats
    gains: Floats
    scratch: Floats


@inlined
def _kl_term(change: float) -> float:
    """Return (1 + r) ln(1 + r) - r. Near 0 the series keeps digits that the logarithm loses."""
    if abs(change) < 0.3:
        series = 1 / 2 - change * (1 / 6 - change * (1 / 12 - change * (1 / 20 - change / 30)))
        return change * change * series
    if change > -1.0:
        return (1.0 + change) * math.log(1.0 + change) - change
    return 1.0


@compiled
def weigh_arms(terms: Terms, posteriors: Posteriors) -> int:
    """Fill in each arm's shortfall and gain, from a grid that is up to date.

    Return the arm with the highest mean.
    """
    quadrature.best_chances(terms.grid, terms.chances)
    quadrature.overlaps(terms.grid, terms.overlaps)
    count = len(terms.chances)
    leader = 0
    inverse_chances = terms.scratch
    for arm in range(count):
        if terms.chances[arm] > 1e-200:
            inverse_chances[arm] = 1.0 / terms.chances[arm]
        else:
            inverse_chances[arm] = 0.0
        terms.overlaps[arm, arm] = total = 0.0
        for other in range(count):
            total += terms.overlaps[arm, other]
        terms.overlaps[arm, arm] = -total
        if posteriors.beliefs[arm].mean > posteriors.beliefs[leader].mean:
            leader = arm

    # The leader's shortfall is tiny, so it is summed from small terms, and the others follow from
    # it.
    top = posteriors.beliefs[leader].mean
    least = quadrature.shortfall(terms.grid, posteriors, leader)
    for arm in range(count):
        belief = posteriors.beliefs[arm]
        factor = posteriors.stein_factor(arm)
        gain = 0.0
        if terms.use_kl:
            rest = posteriors.reward_variance(arm) / belief.mean  # 1 - mean, with all its digits.
            down = factor / belief.mean
            up = factor / rest
            for best in range(count):
                fall = terms.overlaps[arm, best] * inverse_chances[best]
                divergence = belief.mean * _kl_term(-fall * down) + rest * _kl_term(fall * up)
                gain += terms.chances[best] * divergence
        else:
            for best in range(count):
                gain += (factor * terms.overlaps[arm, best]) ** 2 * inverse_chances[best]
        terms.shortfalls[arm] = least + (top - belief.mean)
        terms.gains[arm] = gain
    return leader


@compiled
def best_mixture(shortfalls: Floats, gains: Floats) -> tuple[int, int, float]:
    """Return the mixture with the least shortfall² / gain: two arms, and the second's chance.

    The ratio is convex, so the best mixture lies on the lower hull of the (gain, shortfall) points.
    This walks along the hull from the least shortfall, until the ratio's minimum falls inside an
    edge.
    """
    low_shortfall = 0
    for arm in range(1, len(gains)):
        if (shortfalls[arm], -gains[arm]) < (shortfalls[low_shortfall], -gains[low_shortfall]):
            low_shortfall = arm
    while True:
        high_gain = low_shortfall
        cost = 1.0
        benefit = 0.0
        for arm in range(len(gains)):
            more_cost = shortfalls[arm] - shortfalls[low_shortfall]
            more_benefit = gains[arm] - gains[low_shortfall]
            if more_benefit > 0.0 and more_cost * benefit < cost * more_benefit:
                high_gain = arm
                cost = more_cost
                benefit = more_benefit
        if high_gain == low_shortfall:
            return low_shortfall, low_shortfall, 0.0
        if cost > 0.0:
            chance = shortfalls[low_shortfall] / cost - 2.0 * gains[low_shortfall] / benefit
        else:
            chance = 1.0
        if chance < 1.0:
            return low_shortfall, high_gain, max(chance, 0.0)
        low_shortfall = high_gain
