"""Compare our mean regrets with published values."""

import math
from typing import Any

from ogi.common.validation import validated
from ogi.core.policies.registry import POLICIES, policy_name
from ogi.experiments.analysis.comparison import Comparison
from ogi.experiments.analysis.estimates import final_mean
from ogi.experiments.analysis.published_file import Case, Published
from ogi.experiments.setting import Setting
from ogi.experiments.store.manifest import StoredSeries

# In combined standard errors. Regret is heavy-tailed, so a small sample understates its own error.
AGREEMENT = 3.5
_VARIANTS = {"ids_variance": ("ids", {"information": "variance"})}


def _means_of(case: Case) -> list[float]:
    """Return a row's fixed means, in order. It has none if they were drawn from the prior."""
    return sorted(validated(dict(case.others).get("means", "").split(), list[float], "means"))


def _is_setting_of(case: Case, setting: Setting) -> bool:
    """Whatever a row does not state is at its default."""
    has_usual_prior = setting.prior == [setting.family.distribution()] and setting.noise_sd == [1.0]
    has_same_means = _means_of(case) == sorted(setting.means or [])
    if not (has_usual_prior and has_same_means) or setting.truth or setting.world:
        return False
    stated = {key: str(Setting.model_fields[key].default) for key in ("batch", "plays", "delay")}
    same = all(
        dict(case.others).get(key, default) == str(getattr(setting, key))
        for key, default in stated.items()
    )
    return same and case[:3] == (setting.family.name, setting.arms, setting.horizon)


def _is_series_of(case: Case, series: StoredSeries, setting: Setting) -> bool:
    name, parameters = _VARIANTS.get(case.policy, (policy_name(case.policy), {}))
    if name != series.name or name not in POLICIES or series.code_digest or series.options:
        return False
    stated = {key: value for key, value in case.others if key in POLICIES[name].model_fields}
    theirs = validated(parameters | stated, POLICIES[name], case.policy).resolved(setting.problem())
    return theirs.recorded_parameters() == series.parameters


def against_published(
    comparison: Comparison, published: Published
) -> list[tuple[Case, dict[str, Any]]]:
    """Compare each series with any published value for the same policy and setting."""
    setting = comparison.setting
    found = []
    for case in (case for case in published if _is_setting_of(case, setting)):
        for series in comparison.series:
            if not _is_series_of(case, series, setting):
                continue
            ours = final_mean(comparison, series, "regret")
            theirs = published[case]
            their_se = ours.se if math.isnan(theirs.se) else theirs.se
            distance = float((ours.mean - theirs.regret) / math.hypot(ours.se, their_se))
            record = {
                "policy": series.label,
                "ours": float(ours.mean),
                "our se": float(ours.se),
                "published": theirs.regret,
                "its se": theirs.se,
                "difference in se": distance,
                "verdict": "agrees" if abs(distance) < AGREEMENT else "DISAGREES",
            }
            found.append((case, record))
    return found
