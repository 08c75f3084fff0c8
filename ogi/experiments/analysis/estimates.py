"""An estimate is a mean over the runs with its error, at each checkpoint or at the horizon."""

from collections.abc import Collection, Iterator
from itertools import takewhile
from typing import Any

import numpy as np

from ogi.common.estimates import Estimate, estimate
from ogi.common.tables import Columns, Table, style_for_errors
from ogi.core.metrics import METRICS, REGRETS
from ogi.experiments.analysis.comparison import Comparison, in_blocks
from ogi.experiments.analysis.own_metric import OwnMetric, own_values
from ogi.experiments.store.manifest import StoredSeries
from ogi.experiments.store.parts import ByRun

STORED_COLUMNS = [
    "policy",
    "runs",
    "mean",
    "se",
    "q25",
    "q50",
    "q75",
    "sample_mean",
    "sample_se",
    "estimate",
]
_HEADINGS = {
    "q50": "median",
    "sample_mean": "sample mean",
    "sample_se": "sample se",
    "reward_se": "reward se",
    "rejects_se": "rejects se",
    "stop_regret": "regret at stop",
    "stop_regret_se": "stop se",
    "best_arm_share": "on best",
    "cpu_seconds": "CPU s",
    "difference_se": "its se",
    "difference_low": "95% from",
    "difference_high": "to",
}
_ERRORS = ("se", "sample_se", "difference_se", "reward_se", "stop_regret_se")
_AMOUNTS = (
    *("mean", "sample_mean", "q25", "q50", "q75", "q95", "reward", "stop_regret"),
    *("difference", "difference_low", "difference_high"),
)


Metric = str | OwnMetric


def _parts(comparison: Comparison, series: StoredSeries, metric: Metric) -> Iterator[ByRun]:
    """Yield the values whose mean over the runs estimates the metric's."""
    if callable(metric):
        return own_values(comparison, series, metric)
    table = comparison.table_of(series, metric)
    return (values for (values,) in comparison.by_run(series, table, table))


def _may_be_skewed(metric: Metric) -> bool:
    return callable(metric) or metric in REGRETS


def curve(
    comparison: Comparison,
    series: StoredSeries,
    metric: Metric,
    baseline: StoredSeries | None = None,
) -> Estimate:
    """Estimate a metric at each checkpoint, and for `pulls` at each arm.

    Given a baseline, this estimates the excess over it, run by run.
    """
    blocks = in_blocks(_parts(comparison, series, metric))
    if baseline:
        blocks = map(np.subtract, blocks, in_blocks(_parts(comparison, baseline, metric)))
    return estimate(blocks, _may_be_skewed(metric))


def curve_columns(comparison: Comparison, series: StoredSeries, metric: Metric) -> Columns:
    found = curve(comparison, series, metric)
    steps = np.array(comparison.setting.checkpoints)[:, None]
    columns: Columns = {"policy": series.label, "t": steps}
    if not callable(metric) and METRICS[metric].is_by_arm:
        columns["arm"] = np.arange(comparison.setting.arms)
        if comparison.spec.arm_names:
            columns["name"] = np.array(comparison.spec.arm_names, object)
    columns["mean"] = found.mean.reshape(len(steps), -1)
    columns["se"] = found.se.reshape(len(steps), -1)
    return columns


def _at_horizon(parts: Iterator[ByRun]) -> ByRun:
    return np.concatenate([values[:, -1].copy() for values in parts])


def final_values(comparison: Comparison, series: StoredSeries, table: str = "regret") -> ByRun:
    """Return each shared run's value at the horizon."""
    return _at_horizon(values for (values,) in comparison.by_run(series, table, table))


def final_mean(
    comparison: Comparison,
    series: StoredSeries,
    metric: Metric,
    baseline: StoredSeries | None = None,
) -> Estimate:
    """Estimate a metric at the horizon, or its excess over a baseline's."""
    values = _at_horizon(_parts(comparison, series, metric))
    if baseline:
        values = values - _at_horizon(_parts(comparison, baseline, metric))
    return estimate([values], _may_be_skewed(metric))


def best_arm_share(comparison: Comparison, series: StoredSeries) -> float:
    """Return the share of pulls on a best arm.

    If several arms are best, a pull of any of them counts.
    """
    on_best = 0
    if comparison.setting.stores_best_pulls:
        for (pulls,) in comparison.by_run(series, "arms", "best_pulls"):
            on_best += int(pulls.sum())
    else:
        for means, pulls in comparison.by_run(series, "arms", "mean", "pulls"):
            on_best += int(pulls[means == means.max(axis=1, keepdims=True)].sum())
    return on_best / (comparison.runs * comparison.setting.pulls)


def summarise(
    comparison: Comparison,
    baseline: str | None = None,
    extras: Collection[str] = (),
    metric: Metric = "regret",
) -> list[dict[str, Any]]:
    """Return a record for each policy, of the metric at the horizon and of the extras' means."""
    reference = None
    if baseline is not None:
        reference = _at_horizon(_parts(comparison, comparison.baseline(baseline), metric))
    records = []
    for series in comparison.series:
        values = _at_horizon(_parts(comparison, series, metric))
        final = estimate([values], _may_be_skewed(metric))
        of_real_runs = final_values(comparison, series) if metric == "regret" else values
        sample = estimate([of_real_runs])
        record = {
            "policy": series.label,
            "runs": final.runs,
            "mean": float(final.mean),
            "se": float(final.se),
        }
        for percent in (25, 50, 75, 95):
            record[f"q{percent}"] = float(np.percentile(of_real_runs, percent))
        record["sample_mean"] = float(sample.mean)
        record["sample_se"] = float(sample.se)
        record["best_arm_share"] = best_arm_share(comparison, series)
        record["cpu_seconds"] = series.cpu_seconds
        record["estimate"] = comparison.estimate_of(series) if metric == "regret" else "sample"
        if reference is not None:
            paired = estimate([values - reference], _may_be_skewed(metric))
            record["difference"] = float(paired.mean)
            record["difference_se"] = float(paired.se)
            record["difference_low"], record["difference_high"] = map(float, paired.interval)
        for extra in extras:
            record |= _final_metric(comparison, series, extra)
        records.append(record)
    return records


def _final_metric(comparison: Comparison, series: StoredSeries, metric: str) -> dict[str, float]:
    checkpoints = len(comparison.setting.checkpoints)
    means = curve(comparison, series, metric).mean.reshape(checkpoints, -1)[-1]
    if METRICS[metric].is_by_arm:
        return {f"{metric}.{arm}": float(mean) for arm, mean in enumerate(means)}
    return {metric: float(means[0])}


def summary_table(records: list[dict[str, Any]], names_estimate_once: bool = True) -> Table:
    """Make a summary's table, with regrets to the digits that their errors support.

    With `names_estimate_once`, an estimate that all the rows share is named in the heading alone.
    """
    estimates = {record["estimate"] for record in records}
    regret_name = "mean regret"
    if len(estimates) == 1 and names_estimate_once:
        regret_name = f"{estimates.pop()} regret"
        records = [{key: one[key] for key in one if key != "estimate"} for one in records]
    errors = [record[key] for record in records for key in _ERRORS if key in record]
    largest = max(record["mean"] for record in records)
    styles = dict.fromkeys([*_AMOUNTS, *_ERRORS], style_for_errors(errors, largest))
    styles |= dict.fromkeys(["best_arm_share", "best_arm", "wrong", "p_best", "stopped"], ".1%")
    styles |= dict.fromkeys(["simple_regret", "expected_loss", "critical"], "#.3g")
    styles |= {"cpu_seconds": ".2f", "rejects": ".3f", "rejects_se": "#.2g", "stop_step": ",.1f"}
    swept = list(takewhile(lambda key: key != "policy", records[0]))
    return Table(records, _HEADINGS | {"mean": regret_name}, styles, swept)
