"""The baseline that never explores."""

from typing import ClassVar, NamedTuple

from ogi.families.beliefs import Posteriors
from ogi.families.setting import Setting
from ogi.numerics.compilation import compiled_methods
from ogi.policies.definition import Definition, Policy
from ogi.policies.selection.floors import score_floor
from ogi.policies.selection.lazy_argmax import race


@compiled_methods
class PosteriorMean(NamedTuple):
    unused: int = 0

    def index_of(self, posteriors: Posteriors, arm: int, t: int) -> float:
        return posteriors.beliefs[arm].mean


class Greedy(Definition):
    """The highest posterior mean."""

    title: ClassVar[str] = "Greedy"
    counts_pending: ClassVar[bool] = False  # A reward equal to the mean leaves the mean as it is.

    def build(self, setting: Setting) -> Policy:
        return race(setting, PosteriorMean(), score_floor())

    def nanoseconds_per_pull(self, setting: Setting) -> float:
        return 10.0
