"""The baseline that never learns."""

from typing import ClassVar, NamedTuple

from ogi.families.beliefs import Family
from ogi.families.setting import Setting
from ogi.numerics.compilation import Record, compiled_methods
from ogi.numerics.streams import pick
from ogi.policies.definition import Definition, Policy


@compiled_methods
class AnyArm(NamedTuple):
    arm_count: int

    def restart(self, arms: Family) -> None:
        pass

    def choose(self, arms: Family, t: int, stream: Record) -> int:
        return pick(stream, self.arm_count)

    def notice(self, arms: Family, arm: int) -> None:
        pass


class Uniform(Definition):
    """An arm drawn uniformly at random."""

    title: ClassVar[str] = "Uniform"
    counts_pending: ClassVar[bool] = False

    def build(self, setting: Setting) -> Policy:
        return AnyArm(setting.arms)

    def nanoseconds_per_pull(self, setting: Setting) -> float:
        return 10.0
