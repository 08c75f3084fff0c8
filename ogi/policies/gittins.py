"""The Gittins index at one discount, which is optimal for discounted rewards but has linear regret."""

import math
from typing import Annotated, ClassVar

from pydantic import Field

from ogi.families.setting import Setting
from ogi.policies.definition import Definition, Policy
from ogi.policies.selection.schedule import fixed
from ogi.policies.selection.tabled import table_refusal, tabled_policy


class Gittins(Definition):
    """The highest Gittins index at a fixed discount, by default 1 - 1/horizon."""

    title: ClassVar[str] = "Gittins"
    discount: Annotated[float, Field(ge=0, le=1 - 1e-12)] | None = None

    def _discount(self, setting: Setting) -> float:
        return 1.0 - 1.0 / setting.horizon if self.discount is None else self.discount

    def resolved(self, setting: Setting) -> Definition:
        return Gittins(discount=self._discount(setting))

    def build(self, setting: Setting) -> Policy:
        return tabled_policy(setting, math.inf, fixed(self._discount(setting)))

    def refusal(self, setting: Setting) -> str | None:
        return table_refusal(setting, math.inf, fixed(self._discount(setting)))
