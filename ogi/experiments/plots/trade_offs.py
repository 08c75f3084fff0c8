"""Charts of reward against power, and pulls against the error rate."""

from typing import Any

import numpy as np

from ogi.common.errors import OgiError
from ogi.common.estimates import estimate
from ogi.common.words import option, swept_words
from ogi.experiments.analysis.comparison import Comparison
from ogi.experiments.analysis.estimates import curve
from ogi.experiments.analysis.stopping import stopping_rule, stops
from ogi.experiments.analysis.study_analysis import StudyAnalysis
from ogi.experiments.analysis.trial import total_rewards, trial_of
from ogi.experiments.plots.chart import Chart, Curve, chart_of
from ogi.experiments.plots.styles import line_styles
from ogi.experiments.spec.plot_options import PlotOptions

_THRESHOLDS = 25


def trial_chart(
    analysis: StudyAnalysis, values: dict[str, Any], comparison: Comparison, options: PlotOptions
) -> Chart:
    """Chart each policy's reward against how often its trial rejects.

    At the null point itself the test is the plain one, so that the chart shows its type I error.
    """
    trial = trial_of(options.control, 0.05, options.null)
    if trial is None:
        raise OgiError(f"rejects needs a control arm; name it with {option('control')}")
    null = analysis.null_for(values, trial)
    test = f"A one-sided test at 5% against arm\u00a0{options.control}"
    x_label = "Runs that reject"
    if null is comparison:
        null = None
        x_label = "Type I error of the plain z test"
    elif null:
        test += f", calibrated for each policy at {swept_words(trial.null or {})}"
        x_label = "Power, at a type I error of 5%"

    bars = " Bars are 95% intervals." if options.bands else ""
    styles = line_styles(comparison.series)
    curves = []
    for series in comparison.series:
        rejects = trial.outcome(comparison, series, null)["rejects"]
        reward = estimate([total_rewards(comparison, series)[:, None]])
        point = styles[series.label]._replace(linestyle="")
        curves.append(Curve(series.label, point, [rejects], reward.mean, np.array(reward.interval)))
    y_label = "Mean successes" if comparison.setting.family.is_binary else "Mean total reward"
    linear = options.replaced(log_x=False)
    return chart_of(comparison, "rejects", linear, curves, (x_label, y_label), f" {test}.{bars}")


def stopping_chart(comparison: Comparison, options: PlotOptions) -> Chart:
    """Chart the pulls that a policy needs against its error rate, as the threshold moves."""
    metric = "expected_loss" if "p_best" not in comparison.spec.metrics else "p_best"
    if options.stop:
        metric = stopping_rule(options.stop).metric
    if metric == "p_best":
        thresholds = 1.0 - np.geomspace(0.5, 0.005, _THRESHOLDS)
    else:
        thresholds = curve(comparison, comparison.series[0], metric).mean
        if thresholds[-1]:
            thresholds = np.geomspace(thresholds[0], thresholds[-1] / 10.0, _THRESHOLDS)

    styles = line_styles(comparison.series)
    curves = []
    for series in comparison.series:
        _, steps, wrong, _ = stops(comparison, series, metric, thresholds)
        pulls = steps.mean(axis=1) * comparison.setting.plays
        error_rates = wrong.mean(axis=1)
        curves.append(Curve(series.label, styles[series.label], error_rates[::-1], pulls[::-1]))
    words = (
        f" A run stops once its {metric} passes a threshold, "
        f"from {thresholds[0]:.2g} to {thresholds[-1]:.3g}, or else at the horizon."
    )
    axis_labels = "Runs that recommend a wrong arm", "Mean pulls until the stop"
    linear = options.replaced(log_x=False)
    return chart_of(comparison, "stopping", linear, curves, axis_labels, words)
