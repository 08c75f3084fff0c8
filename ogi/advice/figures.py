"""The figures of a split and of a verdict."""

from os import PathLike
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy import special

from ogi.advice.answers import Answers
from ogi.advice.split import Advice, Decision
from ogi.advice.verdict import Verdict
from ogi.common.errors import OgiError
from ogi.common.plots.canvas import GREY, THOUSANDS, draw_to, new_figure, percent
from ogi.common.plots.colours import ARM_COLOURS, arm_style
from ogi.common.plots.text import as_typed, short_name
from ogi.common.words import option
from ogi.inference.counts import Counts

MOST_ARMS = 20
_MOST_TESTS = 12
_ROW_INCHES = 0.36
_MOST_TICKS = 3  # More would overlap once their labels are long.


def draw_answers(answers: Answers[Any], path: str | PathLike[str]) -> None:
    is_split = isinstance(answers.first, Decision)
    draw_to(path, advice_figure if is_split else verdict_figure, answers)


def panel_heights(answers: Answers[Any]) -> list[float]:
    """Return the inches that each test needs, or refuse if there are too many tests."""
    tests = len(answers.by_test)
    if tests > _MOST_TESTS:
        raise OgiError(
            f"{option('plot')} can draw {_MOST_TESTS} tests at most, and there are {tests:,}"
        )
    return [
        0.8 + _ROW_INCHES * min(len(answer.records), MOST_ARMS)
        for answer in answers.by_test.values()
    ]


def advice_figure(advice: Advice) -> Figure:
    heights = panel_heights(advice)
    decisions = advice.by_test
    caption = (
        "Each shape is the posterior of an arm's mean, with its 95% interval and its mean marked."
    )
    if any(len(one.order[:MOST_ARMS]) < one.maximised.arms for one in decisions.values()):
        caption += " Only the first arms are shown."
    figure = new_figure("The next batch", caption, 7.5, sum(heights))
    rows = figure.subplots(
        len(heights), 2, squeeze=False, sharey="row", width_ratios=[3, 2], height_ratios=heights
    )
    for (left, right), (test, decision) in zip(rows, decisions.items(), strict=True):
        _draw(left, right, decision)
        if test:
            left.set_title(as_typed(advice.title_of(test)), loc="left")
    return figure


def _draw(left: Axes, right: Axes, decision: Decision) -> None:
    records = decision.records[:MOST_ARMS]
    orders = special.ndtr(np.linspace(-2.8, 2.8, 21))
    quantiles = decision.posterior.quantiles(orders)[:, decision.order[:MOST_ARMS]]
    for row, (record, points) in enumerate(zip(records, quantiles.T, strict=True)):
        colour = arm_style(decision.order[row], 0)[0]
        density = np.gradient(orders) / np.maximum(np.gradient(points), 1e-300)
        base = row + 0.3
        top = base - 0.8 * density / density.max()
        left.fill_between(points, base, top, color=colour, alpha=0.35, linewidth=0)
        left.plot([record["interval_low"], record["interval_high"]], [base, base], color=colour)
        left.plot(record["mean"], base, "o", color=colour, markersize=4)
        bar = right.barh(row, record["pulls_next"], 0.6, color=colour)
        right.bar_label(bar, [f"{record['pulls_next']:,}"], padding=3)
    left.set_yticks(range(len(records)), [short_name(record["arm"]) for record in records])
    left.set(xlabel="Mean reward of a pull", ylim=(len(records) - 0.4, -0.6))
    right.set(xlabel="Pulls in the next batch", xmargin=0.2)
    right.xaxis.set_major_formatter(THOUSANDS)
    for axes in (left, right):
        axes.grid(False, axis="y")
        axes.locator_params("x", nbins=_MOST_TICKS)


_MOST_LINES = len(ARM_COLOURS)


def verdict_figure(answers: Answers[Verdict]) -> Figure:
    heights = panel_heights(answers)
    by_period = [one.posterior.counts.periods for one in answers.by_test.values()]
    has_periods = any(periods and len(periods.labels) > 1 for periods in by_period)
    caption = "Each line is a 95% interval."
    if any(len(one.records) > MOST_ARMS for one in answers.by_test.values()):
        caption += " Only the control and the leading arms are shown."
    if has_periods:
        caption += " At the right, a larger dot stands for more pulls."
        heights = [max(height, 2.4) for height in heights]
    width = 7.5 if has_periods else 5.0
    figure = new_figure("Each arm against the control", caption, width, sum(heights))
    rows = figure.subplots(len(heights), 1 + has_periods, squeeze=False, height_ratios=heights)
    for panels, (test, one) in zip(rows, answers.by_test.items(), strict=True):
        by_loss = np.argsort(one.posterior.summary["expected_loss"], kind="stable")
        arms = [one.control, *by_loss[by_loss != one.control]][:MOST_ARMS]
        _draw_lifts(panels[0], one, arms)
        if test:
            panels[0].set_title(as_typed(answers.title_of(test)), loc="left")
        if has_periods:
            _draw_periods(panels[1], one.posterior.counts, arms[:_MOST_LINES])
    return figure


def _draw_lifts(axes: Axes, verdict: Verdict, arms: list[int]) -> None:
    names = verdict.posterior.counts.names
    axes.axvline(0.0, color=GREY, linewidth=0.8)
    for row, arm in enumerate(arms):
        colour, _, marker = arm_style(arm, 0)
        estimate, low, high = verdict.gaps[:, arm]
        axes.plot([low, high], [row, row], color=colour, linewidth=2.0)
        axes.plot(estimate, row, marker, color=colour)
    axes.set_yticks(range(len(arms)), [short_name(names[arm]) for arm in arms])
    kind = "Lift over" if verdict.has_lifts else "Difference from"
    axes.set(xlabel=f"{kind} {short_name(names[verdict.control])}", ylim=(len(arms) - 0.4, -0.6))
    axes.grid(False, axis="y")
    axes.locator_params("x", nbins=_MOST_TICKS + 1)
    if verdict.has_lifts:
        axes.xaxis.set_major_formatter(percent)


def _draw_periods(axes: Axes, counts: Counts, arms: list[int]) -> None:
    if not counts.periods or len(counts.periods.labels) == 1:
        axes.set_axis_off()
        return
    labels, times, (pulls, reward) = counts.periods
    averages = reward / np.where(pulls > 0, pulls, np.nan)
    largest_dot = min(40.0, 600.0 / len(times))
    for arm in arms:
        colour, _, marker = arm_style(arm, 0)
        axes.plot(times, averages[:, arm], color=colour, linewidth=0.8, alpha=0.6)
        sizes = largest_dot * np.maximum(pulls[:, arm] / pulls.max(), 0.1)
        axes.scatter(times, averages[:, arm], sizes, colour, marker=marker, linewidths=0)
    shown = [0, len(times) - 1]
    from_middle = abs(times - (times[0] + times[-1]) / 2.0) / np.ptp(times)
    if from_middle.min() < 0.1 and max(map(len, labels)) <= 10:
        shown.insert(1, int(from_middle.argmin()))
    axes.set_xticks(times[shown], [as_typed(labels[period][:16]) for period in shown])
    axes.set(xlabel="Period", ylabel="Average in the period")
    if counts.family.is_binary:
        axes.yaxis.set_major_formatter(percent)
