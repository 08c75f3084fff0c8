"""Bayes-UCB (Kaufmann, Cappé and Garivier 2012)."""

from typing import ClassVar, NamedTuple

from ogi.families.setting import Setting
from ogi.numerics.beta import tail_logit
from ogi.numerics.compilation import compiled_methods
from ogi.numerics.normal import tail_point
from ogi.policies.definition import Definition, Policy
from ogi.policies.selection.floors import failure_floor
from ogi.policies.selection.lazy_argmax import race
from ogi.policies.selection.lazy_argmax_small import score_policy
from ogi.policies.selection.memo import beta_memo


@compiled_methods
class Quantile(NamedTuple):
    first_step: int = 2

    def score(self, t: int) -> float:
        return tail_point(1.0 / max(t, self.first_step))

    def solve(self, alpha: float, beta: float, t: int) -> float:
        """The quantile's logit, which ranks arms alike and keeps its digits near 1.

        Its last bits are dropped so that true ties tie: at t = 9, Beta(1, 2) and Beta(2, 3) both have the quantile 2/3.
        """
        return round(tail_logit(alpha, beta, 1.0 / max(t, self.first_step)) * 2.0**36) * 2.0**-36

    def failure_cost(self, alpha: float, beta: float) -> float:
        return 1.25 / beta


class BayesUcb(Definition):
    """The highest posterior quantile of order 1 - 1/max(t, 2)."""

    title: ClassVar[str] = "Bayes-UCB"

    def build(self, setting: Setting) -> Policy:
        if setting.family == "gaussian":
            return score_policy(setting, Quantile())
        memo = beta_memo(Quantile())
        return race(setting, memo, failure_floor(memo))

    def nanoseconds_per_pull(self, setting: Setting) -> float:
        return 25.0
