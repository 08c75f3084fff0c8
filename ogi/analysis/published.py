"""Our mean regret beside published values."""

import math
from typing import Any

from ogi.analysis.comparison import Comparison
from ogi.analysis.estimates import estimate, final_regrets
from ogi.setting import Setting
from ogi.sheets.published_file import Case, Published
from ogi.store.manifest import StoredSeries

AGREEMENT = 3.5  # In combined standard errors. Regret is heavy-tailed, so a small sample understates its own error.


def _is_standard(setting: Setting) -> bool:
    default_prior = setting.prior == [setting.family.law()] and setting.noise_sd == [1.0]
    return default_prior and not (setting.means or setting.truth) and setting.batch == 1


def _published_name(series: StoredSeries) -> str:
    if series.code_digest:
        return ""
    return "ids_variance" if series.parameters.get("information") == "variance" else series.name


def against_published(comparison: Comparison, published: Published) -> list[dict[str, Any]]:
    setting, records = comparison.setting, []
    for series in comparison.series if _is_standard(setting) else []:
        if theirs := published.get(Case(setting.family.name, setting.arms, setting.horizon, _published_name(series))):
            ours = estimate([final_regrets(comparison, series)])
            distance = float((ours.mean - theirs.regret) / math.hypot(ours.se, theirs.se))
            records.append(
                {
                    "experiment": comparison.spec.name,
                    "policy": series.label,
                    "ours": float(ours.mean),
                    "our se": float(ours.se),
                }
                | {"published": theirs.regret, "its se": theirs.se, "difference in se": distance}
                | {"verdict": "agrees" if abs(distance) < AGREEMENT else "DISAGREES"}
            )
    return records
