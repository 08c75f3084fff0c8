"""Information-directed sampling (Russo and Van Roy 2018).

With p_i = P(i is best) and M_ij = E[θ_j | i is best], Stein's identity gives p_i (M_ij - m_j) = -v_j · overlap_ij for
i ≠ j. The diagonal follows, since Σ_i p_i (M_ij - m_j) = 0.
"""

import math
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import BeforeValidator

from ogi.families import quadrature
from ogi.numerics.compilation import Floats, Record, compiled, compiled_methods, fields, inlined, records
from ogi.numerics.streams import uniform
from ogi.policies.definition import Definition, Policy
from ogi.policies.selection.scoreboard import highest
from ogi.posteriors import Posteriors
from ogi.problem import Problem

MOST_ARMS = 1000  # A step costs arms² integrals.


@compiled_methods
class InformationRatio(NamedTuple):
    use_kl: bool
    grid: quadrature.Grid
    mixture: Record
    chances: Floats
    overlaps: Floats
    shortfalls: Floats
    gains: Floats
    scratch: Floats

    def restart(self, posteriors: Posteriors) -> None:
        quadrature.lay_grid(self.grid, posteriors)
        self.mixture.stale = True

    def choose(self, posteriors: Posteriors, t: int, stream: Record) -> int:
        mixture = self.mixture
        if mixture.stale:
            _weigh_arms(self, posteriors)
            mixture.safe, mixture.bold, mixture.bold_chance = best_mixture(self.shortfalls, self.gains)
            mixture.stale = False
        arm = mixture.bold if uniform(stream) < mixture.bold_chance else mixture.safe
        for other in range(len(self.scratch)):  # Rounding must not favour one of two equal arms.
            self.scratch[other] = posteriors.alike(other, arm)
        return highest(self.scratch, stream)

    def notice(self, posteriors: Posteriors, arm: int) -> None:
        if quadrature.still_fits(self.grid, posteriors, arm):
            quadrature.tabulate(self.grid, posteriors, arm)
        else:
            quadrature.lay_grid(self.grid, posteriors)
        self.mixture.stale = True


@inlined
def _kl_term(change: float) -> float:
    """(1 + r) ln(1 + r) - r. Near 0 the series keeps digits that the logarithm loses."""
    if abs(change) < 0.3:
        return change * change * (1 / 2 - change * (1 / 6 - change * (1 / 12 - change * (1 / 20 - change / 30))))
    return (1.0 + change) * math.log(1.0 + change) - change if change > -1.0 else 1.0


@compiled
def _weigh_arms(ids: InformationRatio, posteriors: Posteriors) -> None:
    """Each arm's shortfall and gain."""
    quadrature.best_chances(ids.grid, ids.chances)
    quadrature.overlaps(ids.grid, ids.overlaps)
    count, leader, inverse_chances = len(ids.chances), 0, ids.scratch
    for arm in range(count):
        inverse_chances[arm] = 1.0 / ids.chances[arm] if ids.chances[arm] > 1e-200 else 0.0
        ids.overlaps[arm, arm] = total = 0.0
        for other in range(count):
            total += ids.overlaps[arm, other]
        ids.overlaps[arm, arm] = -total
        leader = arm if posteriors.beliefs[arm].mean > posteriors.beliefs[leader].mean else leader

    # The leader's shortfall is tiny, so it is summed from small terms, and the others follow from it.
    top = posteriors.beliefs[leader].mean
    least = quadrature.shortfall(ids.grid, posteriors, leader)
    for arm in range(count):
        belief, factor, gain = posteriors.beliefs[arm], posteriors.stein_factor(arm), 0.0
        if ids.use_kl:
            rest = posteriors.reward_variance(arm) / belief.mean  # 1 - mean, with all its digits.
            down, up = factor / belief.mean, factor / rest
            for best in range(count):
                fall = ids.overlaps[arm, best] * inverse_chances[best]
                gain += ids.chances[best] * (belief.mean * _kl_term(-fall * down) + rest * _kl_term(fall * up))
        else:
            for best in range(count):
                gain += (factor * ids.overlaps[arm, best]) ** 2 * inverse_chances[best]
        ids.shortfalls[arm], ids.gains[arm] = least + (top - belief.mean), gain


@compiled
def best_mixture(shortfalls: Floats, gains: Floats) -> tuple[int, int, float]:
    """The safer arm, the bolder arm and the chance of the bolder, for the least shortfall² / gain.

    The ratio is convex, so the best mixture lies on the lower hull of the (gain, shortfall) points. This walks along
    the hull from the least shortfall, until the ratio's minimum falls inside an edge.
    """
    safe = 0
    for arm in range(1, len(gains)):
        if (shortfalls[arm], -gains[arm]) < (shortfalls[safe], -gains[safe]):
            safe = arm
    while True:
        bold, cost, benefit = safe, 1.0, 0.0
        for arm in range(len(gains)):
            more_cost, more_benefit = shortfalls[arm] - shortfalls[safe], gains[arm] - gains[safe]
            if more_benefit > 0.0 and more_cost * benefit < cost * more_benefit:
                bold, cost, benefit = arm, more_cost, more_benefit
        if bold == safe:
            return safe, safe, 0.0
        chance = shortfalls[safe] / cost - 2.0 * gains[safe] / benefit if cost > 0.0 else 1.0
        if chance < 1.0:
            return safe, bold, max(chance, 0.0)
        safe = bold


def information_ratio(arms: int, use_kl: bool, fineness: float = 1.0) -> InformationRatio:
    mixture = records(1, fields(safe="i8", bold="i8", bold_chance="f8", stale="?"))[0]
    chances, shortfalls, gains, scratch = np.zeros((4, arms))
    grid = quadrature.empty_grid(arms, fineness)
    return InformationRatio(use_kl, grid, mixture, chances, np.zeros((arms, arms)), shortfalls, gains, scratch)


class Ids(Definition):
    """The mixture of two arms with the least shortfall² per information gained about the best arm."""

    title, counts_pending = "IDS", False
    information: Annotated[Literal["kl", "variance"], BeforeValidator(lambda text: str(text).lower())] | None = None

    def _information(self, problem: Problem) -> Literal["kl", "variance"]:
        return self.information or ("kl" if problem.family.is_binary else "variance")

    def resolved(self, problem: Problem) -> Definition:
        return Ids(information=self._information(problem))

    def build(self, problem: Problem) -> Policy:
        return information_ratio(problem.arms, self._information(problem) == "kl")

    def refusal(self, problem: Problem) -> str | None:
        if not problem.family.is_binary and self.information == "kl":
            return f"information: kl is for Bernoulli arms; {problem.family.title} arms use variance"
        if problem.plays > 1:
            return "it mixes single arms, so it needs plays: 1"
        return f"it can take {MOST_ARMS:,} arms at most" if problem.arms > MOST_ARMS else None

    def nanoseconds_per_pull(self, problem: Problem) -> float:
        return 10.0 + (400.0 + 10.0 * problem.arms**2) / problem.batch + 5.0 * problem.arms
