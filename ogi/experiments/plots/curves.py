"""Draw a chart's curves and their 95% bands on one pair of axes."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator

from ogi.common.errors import warn
from ogi.common.plots.canvas import THOUSANDS, em, percent
from ogi.common.plots.ticks import StepTicks, SweepTicks
from ogi.experiments.plots.chart import Chart, Curve

_MARKER_EMS = 0.6
# So that they look alike in size.
_MARKER_SCALES = {"*": 1.6, "D": 0.8, "s": 0.85, "X": 1.15, "P": 1.15}


def draw_chart(chart: Chart, axes: Axes) -> list[Line2D]:
    if chart.options.log_x:
        axes.set_xscale("log")
    elif chart.over_time:
        axes.xaxis.set(major_formatter=THOUSANDS, major_locator=StepTicks())
    is_log_y = _has_log_y(chart)
    curves = chart.ranked()
    if is_log_y:
        axes.set_yscale("log")
        curves = [_without_zeros(curve) for curve in curves]
    handles = draw_curves(chart, axes, curves, 0.22)
    axes.set(
        xlabel=chart.typed(chart.options.xlabel or chart.x_label),
        ylabel=chart.typed(chart.options.ylabel or chart.y_label),
    )
    if chart.is_share:
        axes.yaxis.set_major_formatter(percent)
    if chart.metric in ("rejects", "stopping"):
        axes.xaxis.set_major_formatter(percent)
    if chart.ticks:
        labels = {value: chart.typed(label) for value, label in chart.ticks.items()}
        axes.xaxis.set(major_locator=SweepTicks(chart.ticks), minor_locator=NullLocator())
        axes.xaxis.set_major_formatter(lambda value, position: labels.get(value, f"{value:,g}"))
    # The axes stick to 0, yet still follow whatever the caller adds.
    if chart.over_time and not chart.options.log_x:
        handles[0].sticky_edges.x.append(0.0)
    if not is_log_y and all(np.min(curve.mean) >= 0 for curve in curves):
        handles[0].sticky_edges.y.append(0.0)
    axes.autoscale_view()
    if chart.options.ylim:
        axes.set_ylim(*chart.options.ylim)
    return handles


def _has_log_y(chart: Chart) -> bool:
    """A chart that would lose a curve on a logarithmic axis keeps a linear one, with a note."""
    if not chart.options.log_y:
        return False
    means = np.concatenate([curve.mean for curve in chart.curves])
    if means.min() >= 0 and means.max() > 0:
        return True
    quantity = " ".join(chart.y_label.split())
    warn(f"'{quantity}' is drawn on a linear axis, since its values are not positive")
    return False


def _without_zeros(curve: Curve) -> Curve:
    is_positive = curve.mean > 0
    band = None if curve.band is None else curve.band[:, is_positive]
    return curve._replace(
        x=np.asarray(curve.x)[is_positive], mean=curve.mean[is_positive], band=band
    )


def draw_curves(chart: Chart, axes: Axes, curves: list[Curve], marker_gap: float) -> list[Line2D]:
    handles = []
    for rank, curve in enumerate(curves):
        if curve.band is not None and chart.options.bands:
            colour = curve.line_style.color
            if len(curve.x) > 1:
                axes.fill_between(curve.x, *curve.band, color=colour, alpha=0.13, linewidth=0)
            elif len(curve.x):
                bar = np.column_stack([np.repeat(curve.x, 2), np.ravel(curve.band)])
                # `vlines` rounds the limits of x apart, which collapses a logarithmic axis.
                axes.add_collection(LineCollection([bar], color=colour, linewidth=0.8), False)
                axes.update_datalim(bar)
        # Staggered, so that the markers of curves that coincide do not hide each other.
        every = None
        if not chart.ticks and len(curve.x) >= 8:
            every = (marker_gap * (rank + 0.5) / len(curves), marker_gap)
        ems = _MARKER_EMS * _MARKER_SCALES.get(curve.line_style.marker, 1.0)
        if len(curve.x) == 1:
            ems *= 1.5
        marks: dict[str, Any] = {
            "markevery": every,
            "markersize": 72.0 * em() * ems,
            "markeredgewidth": 0.0,
        }
        handles += axes.plot(
            curve.x,
            curve.mean,
            label=chart.typed(curve.label),
            **curve.line_style._asdict(),
            **marks,
        )
    return handles
