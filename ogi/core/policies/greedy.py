"""Greedy is the baseline that never explores."""

from typing import NamedTuple

from ogi.core.compiler.jit import compiled_methods
from ogi.core.indices.floors import MeanFloor
from ogi.core.indices.index import Index, Trend
from ogi.core.policies.config import Policy, PolicyConfig
from ogi.core.policies.selection.select import select
from ogi.core.posteriors import Posteriors
from ogi.core.problem import Problem


@compiled_methods
class PosteriorMean(NamedTuple):
    """This index has no bonus."""

    unused: int = 0

    def index_of(self, posteriors: Posteriors, arm: int, t: int) -> float:
        return posteriors.beliefs[arm].mean


class Greedy(PolicyConfig):
    """The highest posterior mean."""

    title = "Greedy"
    ignores_step_in_batch = True
    counts_pending = False  # A reward equal to the mean leaves the mean as it is.

    def build(self, problem: Problem) -> Policy:
        return select(problem, Index(PosteriorMean(), Trend.STEADY, MeanFloor()))

    def nanoseconds_per_pull(self, problem: Problem) -> float:
        return 10.0
