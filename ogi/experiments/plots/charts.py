"""Choose the charts of a study, and make those of one experiment over time."""

import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ogi.common.errors import OgiError, OgiWarning
from ogi.common.plots.colours import ARM_COLOURS, arm_style
from ogi.common.validation import validated
from ogi.experiments.analysis.bounds import lower_bound
from ogi.experiments.analysis.captions import (
    QUANTITIES,
    band_caption,
    is_quantity,
    quantity_label,
    quantity_of,
)
from ogi.experiments.analysis.comparison import Comparison
from ogi.experiments.analysis.estimates import Metric, curve, final_values
from ogi.experiments.analysis.stopping import STOPPING_METRICS
from ogi.experiments.analysis.study_analysis import StudyAnalysis
from ogi.experiments.analysis.trial import Trial
from ogi.experiments.plots.chart import Chart, Curve, chart_of
from ogi.experiments.plots.heat_map import HeatMap, heat_map
from ogi.experiments.plots.styles import BOUND_STYLE, line_styles
from ogi.experiments.plots.sweeps import sweep_chart
from ogi.experiments.plots.trade_offs import stopping_chart, trial_chart
from ogi.experiments.spec.plot_options import PlotOptions

_RANKS = 200  # The points of a distribution's curve, in its bulk and again in its tail.


def options_for(comparison: Comparison, given: Mapping[str, Any]) -> PlotOptions:
    """Return the options of a chart.

    They are the spec's, less a baseline that is not being drawn, and then whatever is given.
    """
    options = comparison.plot.to_manifest() | {"baseline": comparison.default_baseline}
    options |= {key: value for key, value in given.items() if value is not None}
    return validated(options, PlotOptions)


def charts(
    analysis: StudyAnalysis, given: Mapping[str, Any]
) -> Iterator[tuple[Path, Chart | HeatMap]]:
    """Yield every chart of a study, each with its path less the suffix."""
    for values, comparison in analysis.points:
        options = options_for(comparison, given)
        if analysis.study.is_sweep:
            options = options.replaced(xlabel=given.get("xlabel"))  # The spec's names the sweep.
        yield from _experiment_charts(analysis, values, comparison, options)
    yield from _sweep_charts(analysis, options_for(comparison, given))


def _experiment_charts(
    analysis: StudyAnalysis, values: dict[str, Any], comparison: Comparison, options: PlotOptions
) -> Iterator[tuple[Path, Chart]]:
    folder = comparison.stored.folder or Path()
    plain = options.replaced(baseline=None)
    for metric in options.metric or _usual_figures(comparison):
        if metric == "rejects":
            yield folder / metric, trial_chart(analysis, values, comparison, plain)
        elif metric != "heat_map":
            yield folder / metric, chart(comparison, metric, plain)
        if metric in QUANTITIES and options.baseline is not None:
            yield folder / _named(metric, "difference"), chart(comparison, metric, options)


def _sweep_charts(
    analysis: StudyAnalysis, options: PlotOptions
) -> Iterator[tuple[Path, Chart | HeatMap]]:
    values, comparison = analysis.points[-1]
    folder = analysis.study.folder or Path()
    plain = options.replaced(baseline=None)
    metrics = options.metric or _usual_figures(comparison)
    if "heat_map" in metrics:
        yield folder / "heat_map", heat_map(analysis, "regret", plain)
    for metric in metrics:
        if analysis.study.is_sweep and metric in QUANTITIES:
            yield folder / _named(metric, "sweep"), sweep_chart(analysis, metric, plain)
            if options.baseline is not None:
                yield folder / _named(metric, "difference"), sweep_chart(analysis, metric, options)
            if len(values) == 2:
                yield folder / _named(metric, "heat_map"), heat_map(analysis, metric, plain)


def _usual_figures(comparison: Comparison) -> list[str]:
    stored = comparison.spec.metrics
    if "wrong" in stored and set(STOPPING_METRICS) & set(stored):
        return ["regret", *stored, "stopping"]
    return ["regret", *stored]


def study_chart(analysis: StudyAnalysis, metric: Metric, options: PlotOptions) -> Chart | HeatMap:
    """Return the one chart that shows a whole study. That of a trial is of its last other point."""
    if metric == "heat_map":
        return heat_map(analysis, "regret", options)
    if metric == "rejects" and (options.null or not analysis.study.is_sweep):
        trial = Trial(0, null=options.null)
        points = [
            point for point in analysis.points if analysis.null_for(point[0], trial) is not point[1]
        ]
        return trial_chart(analysis, *(points or analysis.points)[-1], options)
    if analysis.study.is_sweep:
        return sweep_chart(analysis, metric, options)
    return chart(analysis.points[0][1], metric, options)


def _named(metric: str, kind: str) -> str:
    if metric == "regret":
        return kind
    return f"{metric}_{kind}"


def chart(comparison: Comparison, metric: Metric, options: PlotOptions) -> Chart:
    if is_quantity(metric):
        return _over_time(comparison, metric, options)
    if options.baseline is not None:
        raise OgiError(f"a baseline goes with {', '.join(QUANTITIES)}, but not with {metric}")
    makers = {"pulls": _arm_shares, "distribution": _distribution, "stopping": stopping_chart}
    return makers[str(metric)](comparison, options)


def _over_time(comparison: Comparison, metric: Metric, options: PlotOptions) -> Chart:
    steps = np.array(comparison.setting.checkpoints)
    styles = line_styles(comparison.series)
    curves = []
    baseline = None if options.baseline is None else comparison.baseline(options.baseline)
    for series in comparison.series:
        estimated = curve(comparison, series, metric, baseline)
        points = np.array([steps, estimated.mean, *estimated.interval])
        if metric == "regret" and not options.log_x:
            points = np.insert(points, 0, 0.0, axis=1)
        curves.append(Curve(series.label, styles[series.label], points[0], points[1], points[2:]))
    words = band_caption([comparison], metric, options)
    try:
        if options.bound and metric == "regret" and not baseline:
            bound = lower_bound(comparison.setting)
            # Rounded, since the joins of an exactly straight line are drawn as the processor's last
            # bits fall.
            curves.append(Curve(bound.name, BOUND_STYLE, steps, bound.at(steps).astype(np.float32)))
            words += " The bound is asymptotic."
    except OgiError as error:
        warnings.warn(
            f"{comparison.where} is drawn without a bound: {error}", OgiWarning, stacklevel=2
        )
    axis_labels = "Step", quantity_label(quantity_of(metric), baseline)
    return chart_of(comparison, metric, options, curves, axis_labels, words)


def _arm_shares(comparison: Comparison, options: PlotOptions) -> Chart:
    """Chart the most pulled arms' shares of the pulls since the checkpoint before."""
    setting = comparison.setting
    steps = np.array(comparison.setting.checkpoints)
    pulls = [
        curve(comparison, series, "pulls").mean.reshape(len(steps), -1)
        for series in comparison.series
    ]
    final_pulls = sum(so_far[-1] for so_far in pulls)
    arms = np.sort(np.argsort(-final_pulls, kind="stable")[: len(ARM_COLOURS)])
    names = comparison.spec.arm_names or [f"arm {arm}" for arm in range(setting.arms)]
    curves = []
    for number, (series, so_far) in enumerate(zip(comparison.series, pulls, strict=True)):
        steps_between = np.diff(steps, prepend=0)[:, None]
        shares = np.diff(so_far, axis=0, prepend=0.0) / steps_between / setting.plays
        curves += [
            Curve(f"{series.label}: {names[arm]}", arm_style(place, number), steps, shares[:, arm])
            for place, arm in enumerate(arms)
        ]
    words = f" The {len(arms)} arms that are pulled most." if len(arms) < setting.arms else ""
    return chart_of(comparison, "pulls", options, curves, ("Step", "Share of pulls"), words)


def _distribution(comparison: Comparison, options: PlotOptions) -> Chart:
    """Chart the share of runs whose final regret is at least x, down to the one worst run."""
    runs = comparison.runs
    spreads = np.linspace(1, runs, _RANKS), np.geomspace(1, runs, _RANKS)
    ranks = np.unique(np.round(spreads).astype(int))[::-1]  # The worst run's is 1.
    styles = line_styles(comparison.series)
    curves = []
    for series in comparison.series:
        regrets = np.sort(final_values(comparison, series))[runs - ranks]
        curves.append(Curve(series.label, styles[series.label], regrets, ranks / runs))
    if options.log_y is None:
        options = options.replaced(log_y=not options.ylim or options.ylim[0] > 0)
    axis_labels = "Final regret", "Runs at or above"
    return chart_of(comparison, "distribution", options, curves, axis_labels)
