"""The policy of the paper's Proposition 3.1, whose Bayesian regret is O(log³ T)."""

import math
from typing import ClassVar

from ogi.families.setting import Setting
from ogi.policies.definition import Definition, Policy
from ogi.policies.selection.schedule import doubling
from ogi.policies.selection.tabled import table_refusal, tabled_policy


class GittinsDoubling(Definition):
    """The highest Gittins index, at discount 1 - 1/2^k from step 2^k on."""

    title: ClassVar[str] = "Gittins, doubling"

    def build(self, setting: Setting) -> Policy:
        return tabled_policy(setting, math.inf, doubling())

    def refusal(self, setting: Setting) -> str | None:
        return table_refusal(setting, math.inf, doubling())
