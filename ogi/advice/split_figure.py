"""This module draws the arms' posteriors beside the split."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy import special

from ogi.advice.advise import Advice
from ogi.advice.answers import Answers
from ogi.advice.decision import Decision
from ogi.common.errors import OgiError
from ogi.common.plots.canvas import THOUSANDS, new_figure
from ogi.common.plots.colours import ARM_COLOURS
from ogi.common.plots.text import as_typed, short_name
from ogi.common.words import option

MOST_ARMS = 20
_MOST_TESTS = 12
_ROW_INCHES = 0.36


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
    """Draw a row of two panels for each test."""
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
        if advice.heading:
            left.set_title(as_typed(f"{advice.heading} {test}"), loc="left")
    return figure


def _draw(left: Axes, right: Axes, decision: Decision) -> None:
    records = decision.records[:MOST_ARMS]
    orders = special.ndtr(np.linspace(-2.8, 2.8, 21))
    quantiles = decision.posterior.quantiles(orders)[:, decision.order[:MOST_ARMS]]
    for row, (record, points) in enumerate(zip(records, quantiles.T, strict=True)):
        colour = ARM_COLOURS[row % len(ARM_COLOURS)]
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
