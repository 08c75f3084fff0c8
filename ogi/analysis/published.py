"""Our mean regret beside published values."""

import csv
import math
from pathlib import Path
from typing import Any

from ogi.analysis.comparison import Comparison
from ogi.analysis.estimates import estimate, final_regrets
from ogi.errors import OgiError
from ogi.families.setting import BetaLaw, NormalLaw, Setting
from ogi.spec.text import read_text
from ogi.store.manifest import StoredSeries

AGREEMENT = 3.5  # In combined standard errors. Regret is heavy-tailed, so a small sample understates its own error.
Key = tuple[str, int, int, str]  # Family, arms, horizon and policy.


def read_published(path: Path) -> dict[Key, tuple[float, float]]:
    """Mean regret and its standard error, under the default priors."""
    try:
        return {
            (row["family"], int(row["arms"]), int(row["horizon"]), row["policy"]): (
                float(row["regret"]),
                float(row["se"]),
            )
            for row in csv.DictReader(read_text(path, 2**20).splitlines())
        }
    except OgiError:
        raise
    except (KeyError, TypeError, ValueError, csv.Error) as error:
        raise OgiError(f"{path} needs the columns family, arms, horizon, policy, regret and se ({error!r})") from None


def _is_standard(setting: Setting) -> bool:
    default_prior = setting.prior in ([BetaLaw()], [NormalLaw()]) and setting.noise_sd == [1.0]
    return default_prior and not (setting.means or setting.truth) and setting.batch == 1


def _published_name(series: StoredSeries) -> str | None:
    if series.code_digest:
        return None
    return "ids_variance" if series.parameters.get("information") == "variance" else series.name


def against_published(comparison: Comparison, published: dict[Key, tuple[float, float]]) -> list[dict[str, Any]]:
    setting, records = comparison.setting, []
    for series in comparison.series if _is_standard(setting) else []:
        if theirs := published.get((setting.family, setting.arms, setting.horizon, _published_name(series) or "")):
            ours = estimate([final_regrets(comparison, series)])
            distance = float((ours.mean - theirs[0]) / math.hypot(ours.se, theirs[1]))
            records.append(
                {
                    "experiment": comparison.spec.name,
                    "policy": series.label,
                    "ours": float(ours.mean),
                    "our se": float(ours.se),
                }
                | {"published": theirs[0], "its se": theirs[1], "difference in se": distance}
                | {"verdict": "agrees" if abs(distance) < AGREEMENT else "DISAGREES"}
            )
    return records
