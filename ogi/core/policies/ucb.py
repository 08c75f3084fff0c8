"""Upper confidence bounds. Only Bayes-UCB and GP-UCB use the prior.

Bayes-UCB: Kaufmann, Cappé and Garivier (2012). UCB1 and UCB1-Tuned: Auer, Cesa-Bianchi and Fischer
(2002). KL-UCB: Garivier and Cappé (2011). MOSS: Audibert and Bubeck (2009). GP-UCB: Srinivas,
Krause, Kakade and Seeger (2010), on independent arms and tuned as by Russo and Van Roy.
"""

import math
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from ogi.common.types import Floats
from ogi.core.compiler.jit import compiled_methods
from ogi.core.indices.floors import bonus_floor
from ogi.core.indices.index import Index, Trend
from ogi.core.indices.linear import HoeffdingZ, hoeffding_index, linear_index
from ogi.core.indices.schedule import KlBudget, TailChance
from ogi.core.policies.config import Policy, PolicyConfig, revision_of_solved_index
from ogi.core.policies.selection.select import select
from ogi.core.posteriors import Posteriors
from ogi.core.problem import Problem


class BayesUcb(PolicyConfig):
    """The highest posterior quantile of order 1 - 1/(max(t, 2) · ln(T)^c)."""

    title = "Bayes-UCB"
    c: Annotated[float, Field(ge=0, le=10)] = 0.0

    @property
    def needs_horizon(self) -> bool:
        return self.c > 0

    def build(self, problem: Problem) -> Policy:
        chance = TailChance(max(math.log(problem.steps[-1]), 1.0) ** -self.c)
        return select(problem, problem.family.quantile_index(chance))

    def revision(self, problem: Problem) -> int:
        return revision_of_solved_index(problem)

    def scores_as_means(self, policy: Any, problem: Problem, scores: Floats) -> Floats:
        return problem.family.quantile_index_as_means(scores)

    def nanoseconds_per_pull(self, problem: Problem) -> float:
        return 25.0


class Ucb1(PolicyConfig):
    """Each arm once, then the highest average reward + sqrt(scale · ln t / n) noise sds."""

    title = "UCB1"
    uses_prior = False
    scale: Annotated[float, Field(ge=0, le=1e12)] = 2.0

    def build(self, problem: Problem) -> Policy:
        return select(problem, hoeffding_index(self.scale, KlBudget(0.0)))


@compiled_methods
class TunedBound(NamedTuple):
    """UCB1's bound, narrowed by an upper bound on the variance."""

    def index_of(self, posteriors: Posteriors, arm: int, t: int) -> float:
        belief = posteriors.beliefs[arm]
        if belief.pulls == 0.0:
            return math.inf
        average = belief.reward / belief.pulls
        budget = math.log(t) / belief.pulls
        variance_bound = max(average * (1.0 - average), 0.0) + math.sqrt(2.0 * budget)
        return average + math.sqrt(budget * min(0.25, variance_bound))


class UcbTuned(PolicyConfig):
    """Each arm once, then the highest average reward + a bonus that allows for its variance."""

    title = "UCB-Tuned"
    uses_prior = False

    def build(self, problem: Problem) -> Policy:
        return select(problem, Index(TunedBound(), Trend.RISING))

    def refusal(self, problem: Problem) -> str | None:
        if problem.family.is_binary:
            return None
        return (
            "its bound on the variance is for rewards of 0 or 1, "
            f"not for {problem.family.title} arms"
        )


class KlUcb(PolicyConfig):
    """Each arm once, then the highest q with n · KL(average reward ‖ q) <= ln t + c · ln ln t."""

    title = "KL-UCB"
    uses_prior = False
    c: Annotated[float, Field(ge=0, le=10)] = 0.0

    def build(self, problem: Problem) -> Policy:
        return select(problem, problem.family.kl_index(KlBudget(self.c)))


@compiled_methods
class MinimaxBound(NamedTuple):
    """MOSS's index, which does not depend on the step."""

    steps_per_arm: float

    def index_of(self, posteriors: Posteriors, arm: int, t: int) -> float:
        belief = posteriors.beliefs[arm]
        if belief.pulls == 0.0:
            return math.inf
        bonus = math.sqrt(max(0.0, math.log(self.steps_per_arm / belief.pulls)) / belief.pulls)
        return belief.reward / belief.pulls + posteriors.reward_scale(arm) * bonus


class Moss(PolicyConfig):
    """Each arm once, then the highest average reward + sqrt(max(0, ln(T / (arms · n))) / n)."""

    title = "MOSS"
    uses_prior = False

    @property
    def needs_horizon(self) -> bool:
        return True

    def build(self, problem: Problem) -> Policy:
        return select(problem, Index(MinimaxBound(problem.steps[-1] / problem.arms), Trend.STEADY))


class GpUcb(PolicyConfig):
    """The highest posterior mean + sqrt(scale · ln t) · posterior sd."""

    title = "GP-UCB"
    scale: Annotated[float, Field(ge=0, le=1e12)] = 0.9

    def build(self, problem: Problem) -> Policy:
        z = HoeffdingZ(self.scale, KlBudget(0.0))
        return select(problem, linear_index(z, with_prior=True, floor=bonus_floor(0.0)))
