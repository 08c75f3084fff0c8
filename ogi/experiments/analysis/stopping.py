"""A stopping rule is read from stored metrics, so one simulation serves every threshold.

A run *stops* at the first checkpoint that passes the threshold, or else at the horizon.
"""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ogi.common import limits
from ogi.common.errors import OgiError, refuse_unknown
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


class StoppingRule(NamedTuple):
    """A run may stop once P(best) is at least the threshold, or its expected loss at most that."""

    metric: str
    threshold: float

    def outcome(self, comparison: Comparison, series: StoredSeries) -> dict[str, float]:
        """Return the share of runs that pass, their mean step, and the error rate of those."""
        passed, steps, wrong = stops(comparison, series, self.metric, np.array([self.threshold]))
        return {
            "stopped": float(passed.mean()),
            "stop_step": float(steps.mean()),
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
    of_metric = comparison.blocks(series, metric)
    of_wrong = comparison.blocks(series, "wrong")
    for values, wrong in zip(of_metric, of_wrong, strict=True):
        passes = sign * values >= sign * thresholds[:, None, None]
        passed = passes.any(axis=2)
        places = np.where(passed, passes.argmax(axis=2), -1)
        blocks.append((passed, checkpoints[places], wrong[np.arange(len(wrong)), places]))
    return StoppingTimes._make(
        np.concatenate(pieces, axis=1) for pieces in zip(*blocks, strict=True)
    )
