"""A stopping rule is read from stored metrics, so one simulation serves every threshold.

A run *stops* at the first checkpoint that passes the threshold, or else at the horizon.
"""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ogi.common import limits
from ogi.common.errors import OgiError, refuse_unknown
from ogi.common.estimates import estimate
from ogi.common.types import Floats, Mask
from ogi.common.validation import between, validated
from ogi.common.words import canonical, option
from ogi.experiments.analysis.comparison import Comparison
from ogi.experiments.store.manifest import StoredSeries

STOPPING_METRICS = ("p_best", "expected_loss")


class StoppingTimes(NamedTuple):
    """Each field has a row for each threshold, and a column for each run."""

    passed: Mask
    steps: Floats
    wrong: Floats
    regret: Floats


class StoppingRule(NamedTuple):
    """A run may stop once P(best) is at least the threshold, or its expected loss at most that."""

    metric: str
    threshold: float

    def outcome(self, comparison: Comparison, series: StoredSeries) -> dict[str, float]:
        """Return the share that pass, their error rate, and all runs' mean step and regret."""
        thresholds = np.array([self.threshold])
        passed, steps, wrong, regrets = stops(comparison, series, self.metric, thresholds)
        regret = estimate([regrets[0]])
        return {
            "stopped": float(passed.mean()),
            "stop_step": float(steps.mean()),
            "stop_regret": float(regret.mean),
            "stop_regret_se": float(regret.se),
            "wrong": float(wrong[passed].mean()) if passed.any() else math.nan,
        }


def stopping_rule(given: Any) -> StoppingRule:
    if not isinstance(given, Mapping) or len(given) != 1:
        raise OgiError(
            f"a rule has one metric and its threshold, as in {option('stop', {'p_best': 0.95})}"
        )
    ((metric, threshold),) = given.items()
    refuse_unknown([canonical(str(metric))], STOPPING_METRICS, "runs cannot stop on '{}'")
    metric = canonical(metric)
    most = 1.0 if metric == "p_best" else limits.LARGEST_REWARD
    return StoppingRule(metric, validated(threshold, between(0.0, most), metric))


def stops(
    comparison: Comparison, series: StoredSeries, metric: str, thresholds: Floats
) -> StoppingTimes:
    checkpoints = np.array(comparison.setting.checkpoints, float)
    sign = 1.0 if metric == "p_best" else -1.0
    blocks = []
    tables = (comparison.blocks(series, table) for table in (metric, "wrong", "regret"))
    for values, wrong, regret in zip(*tables, strict=True):
        passes = sign * values >= sign * thresholds[:, None, None]
        passed = passes.any(axis=2)
        places = np.where(passed, passes.argmax(axis=2), -1)
        runs = np.arange(len(values))
        blocks.append((passed, checkpoints[places], wrong[runs, places], regret[runs, places]))
    return StoppingTimes._make(
        np.concatenate(pieces, axis=1) for pieces in zip(*blocks, strict=True)
    )
