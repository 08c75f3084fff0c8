"""Draw one run: the beliefs, the pulls and the regret."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ogi.common.plots.canvas import GREY, THOUSANDS, new_figure
from ogi.common.plots.colours import ARM_COLOURS
from ogi.common.plots.text import short_name
from ogi.common.plots.ticks import StepTicks
from ogi.common.types import Integers
from ogi.core.engine.tracing import Trace
from ogi.core.families.family import Family
from ogi.experiments.analysis.captions import describe_setting
from ogi.experiments.traced_run import TracedRun

_MOST_ARMS = 6
_MOST_MARKS = 2000


def trace_figure(traced: TracedRun) -> Figure:
    setting = traced.experiment.setting
    trace = traced.trace
    arms = _arms_to_show(trace, setting.arms)
    names = traced.experiment.arm_names or [f"arm {arm}" for arm in range(setting.arms)]
    caption = (
        f"{describe_setting(setting)}. Each band is the 95% interval of an arm's "
        "belief, and the dashed line of its colour is its true mean."
    )
    caption = " ".join([caption, *traced.notes])
    rows = len(arms) + (len(arms) < setting.arms)
    heights = [2.8, 0.25 + 0.17 * rows, 1.0]
    figure = new_figure(f"{traced.label}, run {traced.run:,}", caption, 7.0, sum(heights) + 0.5)
    beliefs, pulls, regret = figure.subplots(3, sharex=True, height_ratios=heights)
    _draw_beliefs(beliefs, trace, setting.family, arms)
    _draw_pulls(pulls, trace, arms, [short_name(names[arm]) for arm in arms], rows)
    regret.plot(trace.pulls["t"], trace.pulls["regret"], color=GREY)
    regret.set(xlabel="Step", ylabel="Regret", xlim=(0, setting.horizon + 0.5))
    regret.set_ylim(bottom=0)
    regret.xaxis.set(major_formatter=THOUSANDS, major_locator=StepTicks())
    figure.align_ylabels()
    return figure


def _arms_to_show(trace: Trace, count: int) -> Integers:
    """Return the best arm and those pulled most, by falling true mean."""
    means = trace.true_means.mean(axis=0)
    interest = np.bincount(trace.pulls["arm"], minlength=count).astype(float)
    interest[means.argmax()] = np.inf
    arms = np.lexsort([-means, -interest])[:_MOST_ARMS]
    return arms[np.argsort(-means[arms], kind="stable")]


def _draw_beliefs(axes: Axes, trace: Trace, family: Family, arms: Integers) -> None:
    steps = trace.snapshot_steps
    for colour, arm in zip(ARM_COLOURS, arms, strict=False):
        beliefs = trace.snapshots[:, arm]
        low, high = family.quantile(beliefs, np.array([[0.025], [0.975]]))
        axes.fill_between(steps, low, high, color=colour, alpha=0.13, linewidth=0)
        axes.plot(steps, beliefs["mean"], color=colour, linewidth=1.2)
        true_means = trace.true_means[:, arm]
        axes.plot(steps, true_means, color=colour, linewidth=1.0, linestyle=(0, (4, 2)))
    axes.set_ylabel("Mean reward")
    axes.grid(False)


def _draw_pulls(axes: Axes, trace: Trace, arms: Integers, names: list[str], rows: int) -> None:
    steps = trace.pulls["t"]
    pulled = trace.pulls["arm"]
    by_row = [steps[pulled == arm] for arm in arms] + [steps[~np.isin(pulled, arms)]]
    colours = [*ARM_COLOURS[: len(arms)], GREY]
    width = math.ceil(steps[-1] / _MOST_MARKS)  # Pulls closer than this share a mark.
    for row in range(rows):
        marks = np.unique((by_row[row] - 1) // width) * width + 1
        axes.vlines(marks, row - 0.35, row + 0.35, colours[row], linewidth=0.8)
    labels = [
        f"{name} ({len(marks):,})" for name, marks in zip([*names, "others"], by_row, strict=True)
    ]
    axes.set_yticks(range(rows), labels[:rows])
    axes.set(ylabel="Pulls", ylim=(rows - 0.4, -0.6))
    axes.grid(False)
