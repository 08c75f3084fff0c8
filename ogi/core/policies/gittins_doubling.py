"""This is the policy of the paper's Proposition 3.1, whose Bayesian regret is O(log³ T)."""

from ogi.core.indices.schedule import Schedule, doubling
from ogi.core.policies.discounted import Discounted
from ogi.core.problem import Problem


class GittinsDoubling(Discounted):
    """The highest Gittins index, at discount 1 - 1/2^k from step 2^k on."""

    title = "Gittins, doubling"

    def schedule(self, problem: Problem) -> Schedule:
        return doubling()
