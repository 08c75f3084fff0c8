"""A detail panel enlarges the end of curves that are too close to tell apart."""

import numpy as np
from matplotlib.axes import Axes

from ogi.common.plots.canvas import GREY, THOUSANDS
from ogi.common.plots.ticks import StepTicks
from ogi.experiments.plots.chart import Chart, Curve
from ogi.experiments.plots.curves import draw_curves

# As shares of the height: curves that need a closer look, and how many it may take in.
_CLOSE = 0.04
_ZOOMED = 0.3
_MOST_ZOOMED = 8
_MARGIN = 0.05


def crowd_of(chart: Chart) -> list[Curve]:
    """Return the lowest curves, if two of them end too close together to tell apart."""
    estimates = [curve for curve in chart.ranked() if curve.band is not None]
    if not chart.over_time or chart.metric != "regret" or not estimates:
        return []
    if chart.options.log_y or chart.options.ylim:  # The user has chosen the view.
        return []
    ends = np.array([curve.mean[-1] for curve in estimates])
    height = max(ends.max(), 0.0) - min(ends.min(), 0.0)
    is_low = ends[:-1] <= ends.min() + _ZOOMED * height
    is_near_next = -np.diff(ends) < _CLOSE * height
    close = np.flatnonzero(is_low & is_near_next)
    if len(estimates[0].x) < 8 or not close.size:
        return []
    # Cut at the widest gap, for as long as that much narrows the range or there are too many to
    # tell apart.
    top = int(close[0])
    while top < close[-1]:
        gaps = -np.diff(ends[top : close[-1] + 1])
        if gaps.max() < 0.55 * (ends[top] - ends[-1]) and len(ends) - top <= _MOST_ZOOMED:
            break
        top += int(gaps.argmax()) + 1
    return estimates[top:]


def draw_detail(chart: Chart, axes: Axes, whole: Axes, crowd: list[Curve]) -> None:
    """Draw a box around the crowd's end, and in the panel every curve that passes through it."""
    x = crowd[0].x
    start = x[-1] * (0.3 if chart.options.log_x else 0.9)
    left, right = x[min(int(np.searchsorted(x, start)), len(x) - 3)], x[-1]
    shown = []
    for end in (_from(left, curve) for curve in crowd):
        shown += [end.mean, *end.band] if chart.options.bands else [end.mean]
    lowest, highest = np.nanmin(shown), np.nanmax(shown)  # A single run has no band.
    margin = _MARGIN * (highest - lowest or 1.0)
    bottom, top = lowest - margin, highest + margin

    ends = [_from(left, curve) for curve in chart.ranked()]
    inside = [end for end in ends if end.mean.min() <= top and end.mean.max() >= bottom]
    draw_curves(chart, axes, inside, 0.2)
    axes.set(xlim=(left, right), ylim=(bottom, top), xlabel=whole.get_xlabel())
    axes.set_title("Detail of the box", color=GREY)
    axes.xaxis.set(major_formatter=THOUSANDS, major_locator=StepTicks())
    box = [left, right, right, left, left], [bottom, bottom, top, top, bottom]
    whole.plot(*box, color="#777777", linewidth=0.7, scaley=False)


def _from(step: float, curve: Curve) -> Curve:
    first = int(np.searchsorted(curve.x, step))
    band = None if curve.band is None else curve.band[:, first:]
    return curve._replace(x=curve.x[first:], mean=curve.mean[first:], band=band)
