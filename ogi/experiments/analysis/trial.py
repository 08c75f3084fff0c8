"""An experiment can be read as a trial: what its patients earn, and how often it finds an effect.

The test is a one-sided z test of each arm against the control, with unpooled variances. Its cut-off
is Bonferroni's, unless it is *calibrated* on the runs of a null point of the sweep.
"""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from ogi.common.errors import OgiError
from ogi.common.estimates import estimate
from ogi.common.types import Floats
from ogi.common.validation import between, validated
from ogi.common.words import option, swept_words
from ogi.experiments.analysis.comparison import Comparison
from ogi.experiments.store.manifest import StoredSeries


class Trial(NamedTuple):
    control: str | int
    level: float = 0.05
    null: Mapping[str, Any] | None = None  # The swept values of the null hypothesis.

    def outcome(
        self, comparison: Comparison, series: StoredSeries, null: Comparison | None = None
    ) -> dict[str, float]:
        """Return the mean total reward, and the share of runs in which an arm beats the control."""
        level = validated(self.level, between(1e-12, 0.5), "level")
        critical = -special.ndtri(level / max(comparison.setting.arms - 1, 1))
        z = self._largest_z(comparison, series)
        calibration = {}
        if null:
            self._check_null(null)
            null_z = self._largest_z(null, null.baseline(series.label))
            critical = _least_cut_off(null_z, level)
            calibration = {"critical": critical}
        rejects = estimate([1.0 * (z > critical)])
        rejects_se = float(rejects.se)
        if null and null is not comparison:
            rejects_se = _calibrated_se(z, null_z, level)
        reward = estimate([total_rewards(comparison, series)])
        return {
            "reward": float(reward.mean),
            "reward_se": float(reward.se),
            "rejects": float(rejects.mean),
            "rejects_se": rejects_se,
        } | calibration

    def _check_null(self, null: Comparison) -> None:
        """Elsewhere the test would reject too seldom, or equal arms too often."""
        control = null.arm(self.control)
        for (means,) in null.by_run(null.series[0], "arms", "mean"):
            best = np.delete(means, control, axis=1).max(axis=1, initial=-np.inf)
            differs = ~np.isclose(best, means[:, control], rtol=1e-12, atol=0.0)
            if differs.any():
                run = differs.argmax()
                raise OgiError(
                    f"{option('null')} needs a point at which the best other arm equals the "
                    f"control. At {swept_words(self.null or {})}, that arm's mean is "
                    f"{best[run]:g}, and the control's is {means[run, control]:g}"
                )

    def _largest_z(self, comparison: Comparison, series: StoredSeries) -> Floats:
        """Return each run's largest z against the control. An unpulled arm gives no evidence."""
        setting = comparison.setting
        control = comparison.arm(self.control)
        largest = []
        for pulls, reward in comparison.by_run(series, "arms", "pulls", "reward"):
            with np.errstate(divide="ignore", invalid="ignore"):
                averages = reward / pulls
                variances = setting.family.variance(averages, np.array(setting.noise_sd)) / pulls
                errors = np.sqrt(variances + variances[:, [control]])
                z = (averages - averages[:, [control]]) / errors
            z[:, control] = np.nan
            largest.append(np.where(np.isnan(z), -np.inf, z).max(axis=1))
        return np.concatenate(largest)


def trial_of(control: str | int | None, level: float, null: Any) -> Trial | None:
    if null is not None and (control is None or not isinstance(null, Mapping)):
        raise OgiError(
            f"a null point is given as in {option('null', {'means.1': 0.3})}, "
            f"with {option('control')}"
        )
    return None if control is None else Trial(control, level, null)


def total_rewards(comparison: Comparison, series: StoredSeries) -> Floats:
    parts = comparison.by_run(series, "arms", "reward")
    return np.concatenate([reward.sum(axis=1) for (reward,) in parts])


def _least_cut_off(statistics: Floats, level: float) -> float:
    """Return the least value that at most this share of the statistics exceed."""
    allowed = math.floor(level * len(statistics) + 1e-9)
    return float(np.sort(statistics)[-1 - allowed])


def _calibrated_se(z: Floats, null_z: Floats, level: float) -> float:
    """Return the error of the power, that of its critical value included, by the delta method.

    A critical value whose true level is too high by d raises the power by slope · d. The two points
    of the sweep share their random numbers, so the two errors are paired run by run.
    """
    step = 2.0 * math.sqrt(level * (1.0 - level) / len(null_z))
    levels = max(level - step, 0.0), min(level + step, 0.99)
    low, high = ((z > _least_cut_off(null_z, one)).mean() for one in levels)
    slope = (high - low) / (levels[1] - levels[0])
    critical = _least_cut_off(null_z, level)
    terms = np.zeros(max(len(z), len(null_z)))
    for values, factor in ((z, 1.0), (null_z, -slope)):
        rejects = values > critical
        terms[: len(values)] += factor * (rejects - rejects.mean()) / len(values)
    return float(np.sqrt(terms @ terms))
