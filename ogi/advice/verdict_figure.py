"""This module draws each arm's lift with its interval, and the arms over time."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ogi.advice.answers import Answers
from ogi.advice.split_figure import MOST_ARMS, panel_heights
from ogi.advice.verdict import Verdict
from ogi.common.plots.canvas import GREY, new_figure, percent
from ogi.common.plots.colours import ARM_COLOURS, arm_style
from ogi.common.plots.text import as_typed, short_name
from ogi.inference.counts import Counts

_MOST_LINES = len(ARM_COLOURS)
_MOST_PERIOD_TICKS = 3


def verdict_figure(answers: Answers[Verdict]) -> Figure:
    """Draw a row of panels for each test."""
    heights = panel_heights(answers)
    has_periods = any(one.posterior.counts.periods for one in answers.by_test.values())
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
        if answers.heading:
            panels[0].set_title(as_typed(f"{answers.heading} {test}"), loc="left")
        if has_periods:
            _draw_periods(panels[1], one.posterior.counts, arms[:_MOST_LINES])
    return figure


def _draw_lifts(axes: Axes, verdict: Verdict, arms: list[int]) -> None:
    names = verdict.posterior.counts.names
    axes.axvline(0.0, color=GREY, linewidth=0.8)
    for row, arm in enumerate(arms):
        colour, _, marker = arm_style(row, 0)
        estimate, low, high = verdict.gaps[:, arm]
        axes.plot([low, high], [row, row], color=colour, linewidth=2.0)
        axes.plot(estimate, row, marker, color=colour)
    axes.set_yticks(range(len(arms)), [short_name(names[arm]) for arm in arms])
    kind = "Lift over" if verdict.has_lifts else "Difference from"
    axes.set(xlabel=f"{kind} {short_name(names[verdict.control])}", ylim=(len(arms) - 0.4, -0.6))
    axes.grid(False, axis="y")
    if verdict.has_lifts:
        axes.xaxis.set_major_formatter(percent)


def _draw_periods(axes: Axes, counts: Counts, arms: list[int]) -> None:
    if not counts.periods:
        axes.set_axis_off()
        return
    labels, times, (pulls, reward) = counts.periods
    averages = reward / np.where(pulls > 0, pulls, np.nan)
    largest_dot = min(40.0, 600.0 / len(times))
    for row, arm in enumerate(arms):
        colour, _, marker = arm_style(row, 0)
        axes.plot(times, averages[:, arm], color=colour, linewidth=0.8, alpha=0.6)
        sizes = largest_dot * np.maximum(pulls[:, arm] / pulls.max(), 0.1)
        axes.scatter(times, averages[:, arm], sizes, colour, marker=marker, linewidths=0)
    shown = np.unique(np.linspace(0, len(times) - 1, _MOST_PERIOD_TICKS).round().astype(int))
    axes.set_xticks(times[shown], [as_typed(labels[period][:16]) for period in shown])
    axes.set(xlabel="Period", ylabel="Average in the period")
    if counts.family.is_binary:
        axes.yaxis.set_major_formatter(percent)
