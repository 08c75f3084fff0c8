"""GP-UCB is due to Srinivas, Krause, Kakade and Seeger (2010).

Here it plays independent arms, tuned as by Russo and Van Roy.
"""

import math
from typing import Annotated, NamedTuple

from pydantic import Field

from ogi.core.compiler.jit import compiled_methods
from ogi.core.indices.floors import MeanFloor
from ogi.core.indices.index import Index, Trend
from ogi.core.policies.config import Policy, PolicyConfig
from ogi.core.policies.selection.select import select
from ogi.core.posteriors import Posteriors
from ogi.core.problem import Problem


@compiled_methods
class SdBound(NamedTuple):
    """This is the index mean + sqrt(scale · ln t) · sd."""

    scale: float

    def index_of(self, posteriors: Posteriors, arm: int, t: int) -> float:
        z = math.sqrt(self.scale * math.log(t))
        return posteriors.beliefs[arm].mean + z * posteriors.posterior_sd(arm)


class GpUcb(PolicyConfig):
    """The highest posterior mean + sqrt(scale · ln t) · posterior sd."""

    title = "GP-UCB"
    scale: Annotated[float, Field(ge=0, le=1e12)] = 0.9

    def build(self, problem: Problem) -> Policy:
        return select(problem, Index(SdBound(self.scale), Trend.RISING, MeanFloor()))
