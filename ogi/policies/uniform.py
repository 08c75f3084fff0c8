"""The baseline that never learns."""

from typing import ClassVar, NamedTuple

from ogi.families.beliefs import Posteriors
from ogi.families.setting import Setting
from ogi.numerics.compilation import Record, compiled_methods
from ogi.numerics.streams import pick
from ogi.policies.definition import Definition, Policy


@compiled_methods
class AnyArm(NamedTuple):
    arm_count: int

    def restart(self, posteriors: Posteriors) -> None:
        pass

    def choose(self, posteriors: Posteriors, t: int, stream: Record) -> int:
        return pick(stream, self.arm_count)

    def notice(self, posteriors: Posteriors, arm: int) -> None:
        pass


class Uniform(Definition):
    """An arm drawn uniformly at random."""

    title: ClassVar[str] = "Uniform"
    counts_pending: ClassVar[bool] = False

    def build(self, setting: Setting) -> Policy:
        return AnyArm(setting.arms)

    def nanoseconds_per_pull(self, setting: Setting) -> float:
        return 10.0
