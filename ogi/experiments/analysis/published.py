"""Compare our mean regrets with published ones."""

import math
from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, PositiveFloat, PositiveInt

from ogi.common.validation import one_of, validated
from ogi.common.words import canonical
from ogi.core.families.registry import FAMILIES
from ogi.core.policies.registry import POLICIES, policy_name
from ogi.experiments.analysis.comparison import Comparison
from ogi.experiments.analysis.estimates import final_mean
from ogi.experiments.runner.conflicts import all_parameters
from ogi.experiments.setting import Setting
from ogi.experiments.store.manifest import StoredSeries

# In combined standard errors. Regret is heavy-tailed, so a small sample understates its own error.
AGREEMENT = 3.5
_VARIANTS = {"ids_variance": ("ids", {"information": "variance"})}
_KEYS_OF_SETTING = ("arms", "horizon", "batch", "plays", "delay")


class Published(BaseModel):
    """A published value. Other fields may be the policy's parameters, or keys of the setting."""

    model_config = ConfigDict(extra="allow", allow_inf_nan=False)

    family: one_of(FAMILIES)  # type: ignore[valid-type]
    arms: PositiveInt
    horizon: PositiveInt
    policy: Annotated[str, BeforeValidator(canonical)]
    regret: PositiveFloat
    se: PositiveFloat | None = None

    @property
    def case(self) -> str:
        """What the value is of."""
        return self.model_dump_json(exclude={"regret", "se"})

    def is_of_setting(self, setting: Setting) -> bool:
        """Whatever the row does not state is at its default."""
        stated = {"batch": 1, "plays": 1, "delay": 0, "means": ""} | dict(self)
        means = validated(str(stated["means"]).split(), list[float], "means")
        has_usual_prior = setting.prior == [setting.family.distribution()]
        return (
            self.family == setting.family.name
            and all(stated[key] == getattr(setting, key) for key in _KEYS_OF_SETTING)
            and sorted(means) == sorted(setting.means or [])
            and has_usual_prior
            and setting.noise_sd == [1.0]
            and not (setting.truth or setting.world)
        )

    def is_of_series(self, series: StoredSeries, setting: Setting) -> bool:
        name, parameters = _VARIANTS.get(self.policy, (policy_name(self.policy), {}))
        if name != series.name or name not in POLICIES or series.code_digest or series.options:
            return False
        stated = {key: value for key, value in self if key in POLICIES[name].model_fields}
        theirs = validated(parameters | stated, POLICIES[name], self.policy)
        return dict(theirs.resolved(setting.problem())) == all_parameters(series)


def against_published(comparison: Comparison, theirs: Published) -> Iterator[dict[str, Any]]:
    setting = comparison.setting
    if not theirs.is_of_setting(setting):
        return
    for series in comparison.series:
        if theirs.is_of_series(series, setting):
            ours = final_mean(comparison, series, "regret")
            combined_se = math.hypot(ours.se, theirs.se or ours.se)
            distance = float((ours.mean - theirs.regret) / combined_se)
            yield {
                "policy": series.label,
                "ours": float(ours.mean),
                "our se": float(ours.se),
                "published": theirs.regret,
                "its se": theirs.se,
                "difference in se": distance,
                "verdict": "agrees" if abs(distance) < AGREEMENT else "DISAGREES",
            }
