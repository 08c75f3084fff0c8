"""Policies solve these Bernoulli indices at each step, and one floor suits them all."""

import math
from typing import NamedTuple

from ogi.common.types import Record
from ogi.core.compiler.jit import compiled, compiled_methods, struct
from ogi.core.families.bernoulli.lookahead import bernoulli_lookahead
from ogi.core.families.bernoulli.one_step import bernoulli_one_step
from ogi.core.indices.index import Index, Trend
from ogi.core.indices.memo import StateMemo, StateSolver, state_memo
from ogi.core.indices.scaled import odds_of_arm
from ogi.core.indices.schedule import KlBudget, Schedule, TailChance
from ogi.core.numerics.beta import tail_logit
from ogi.core.posteriors import Posteriors

# A floor allows this share of the failures that the leader could seemingly afford, if those are
# enough to pay for it.
_ALLOWED_SHARE = 0.7
_FEWEST_FAILURES = 3.0
# Late failures lower what pending pulls count as. So it also allows a loss of successes, which is
# worth this share of those failures.
_LOST_SHARE = 0.1


@compiled_methods
class OneStep(NamedTuple):
    schedule: Schedule
    is_scaled: bool = False

    def solve(self, alpha: float, beta: float, t: int) -> float:
        odds = odds_of_arm(self.schedule.odds_at(t), alpha + beta, self.is_scaled)
        return bernoulli_one_step(alpha, beta, odds)


@compiled_methods
class ManySteps(NamedTuple):
    schedule: Schedule
    max_depth: int

    def solve(self, alpha: float, beta: float, t: int) -> float:
        return bernoulli_lookahead(alpha, beta, self.schedule.odds_at(t), self.max_depth)

    def failure_cost(self, alpha: float, beta: float) -> float:
        return alpha / (alpha + beta) ** 2


@compiled_methods
class Quantile(NamedTuple):
    chance: TailChance

    def solve(self, alpha: float, beta: float, t: int) -> float:
        """Return the quantile's logit, which ranks arms alike and keeps its digits near 1.

        Its last bits are dropped, so that true ties tie. At t = 9, for example, Beta(1, 2) and
        Beta(2, 3) both have the quantile 2/3.
        """
        return round(tail_logit(alpha, beta, self.chance.chance_at(t)) * 2.0**36) * 2.0**-36

    def failure_cost(self, alpha: float, beta: float) -> float:
        return 1.25 / beta


@compiled
def kl_bound(average: float, budget: float) -> float:
    """Return the greatest q with KL(average ‖ q) <= budget.

    Newton's method works in u = -ln(1 - q), where the KL is convex.
    """
    if average >= 1.0 or budget == 0.0:
        return average
    if average <= 0.0 or budget > 1e3:
        return -math.expm1(-budget)
    target = budget - average * math.log(average) - (1.0 - average) * math.log1p(-average)
    u = target / (1.0 - average)  # Above the root, and so is the next start if it is below 1.
    nearer = average + budget + math.sqrt(budget * (budget + 2.0 * average * (1.0 - average)))
    if nearer < 1.0:
        u = min(u, -math.log1p(-nearer))
    for _ in range(100):
        bound = -math.expm1(-u)
        step = ((1.0 - average) * u - average * math.log(bound) - target) / (1.0 - average / bound)
        u -= step
        if step < 1e-9 * u:
            return -math.expm1(-u)
    raise ArithmeticError("the KL bound did not converge")


@compiled_methods
class KlBound(NamedTuple):
    budget: KlBudget

    def solve(self, successes: float, failures: float, t: int) -> float:
        pulls = successes + failures
        if pulls:
            return kl_bound(successes / pulls, self.budget.budget_at(t) / pulls)
        return math.inf

    def failure_cost(self, alpha: float, beta: float) -> float:
        return (alpha + 4.0) / (alpha + beta) ** 2


@compiled_methods
class CountsIndex(NamedTuple):
    """An index of the successes and the failures, with or without the prior's."""

    memo: StateMemo
    with_prior: bool

    def counts(self, belief: Record) -> tuple[float, float]:
        if self.with_prior:
            return belief.alpha, belief.beta
        return belief.reward, max(belief.pulls - belief.reward, 0.0)

    def index_of(self, posteriors: Posteriors, arm: int, t: int) -> float:
        successes, failures = self.counts(posteriors.beliefs[arm])
        return self.memo.recall(successes, failures, t)


@compiled_methods
class FailureFloor(NamedTuple):
    """The index's value at a corner of a box: more failures than now, and fewer successes.

    It holds in all of the box, for any index that rises with successes and falls with failures.

    The solver's `failure_cost` is roughly how much a failure lowers the index. It steers the
    allowance, never a choice.
    """

    formula: CountsIndex
    state: Record

    def anchor(self, posteriors: Posteriors, arm: int, t: int, index: float, rival: float) -> None:
        memo = self.formula.memo
        successes, failures = self.formula.counts(posteriors.beliefs[arm])
        affordable = (index - rival) / memo.solver.failure_cost(successes, failures)  # type: ignore[attr-defined]
        allowance = 0
        if affordable > _FEWEST_FAILURES:
            allowance = int(min(_ALLOWED_SHARE * affordable, successes + failures))
        if index < math.inf:
            self.state.most_failures = failures + allowance
        else:
            self.state.most_failures = -1.0
        if allowance:
            successes *= 1.0 - _LOST_SHARE * allowance / (successes + failures)
            index = memo.recall(successes, failures + allowance, t)
        self.state.fewest_successes = successes
        self.state.floor = index

    def stays_above(self, posteriors: Posteriors, arm: int, rival: float) -> bool:
        successes, failures = self.formula.counts(posteriors.beliefs[arm])
        is_in_box = (
            successes >= self.state.fewest_successes and failures <= self.state.most_failures
        )
        return is_in_box and self.state.floor > rival

    def line(self, posteriors: Posteriors, arm: int, rival: float) -> tuple[float, float]:
        _, failures = self.formula.counts(posteriors.beliefs[arm])
        if self.state.floor > rival:  # At a cost of 1, only a failure uses up the slack.
            return self.state.most_failures - failures + 0.5, 1.0
        return -math.inf, 1.0


def rising_index(solver: StateSolver, with_prior: bool = True) -> Index:
    """Return the solver's index, which must never fall as t rises, with its memo and floor."""
    formula = CountsIndex(state_memo(solver), with_prior)
    floor = FailureFloor(formula, struct(fewest_successes="f8", most_failures="f8", floor="f8"))
    return Index(formula, Trend.RISING, floor, is_dear=True)
