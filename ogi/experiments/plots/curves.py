"""A chart draws estimates as curves with 95% bands."""

import math
import textwrap
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.ticker import NullLocator

from ogi.common.plots.canvas import GREY, THOUSANDS, em, legend, new_figure, percent
from ogi.common.plots.colours import LineStyle
from ogi.common.plots.text import as_typed, with_fallbacks
from ogi.common.plots.ticks import StepTicks, SweepTicks
from ogi.common.tables import style_for_errors
from ogi.core.metrics import METRICS
from ogi.experiments.analysis.captions import describe
from ogi.experiments.analysis.comparison import Comparison
from ogi.experiments.spec.plot_options import PlotOptions

# As shares of the height: curves that need a closer look, and how many it may take in.
_CLOSE = 0.04
_ZOOMED = 0.3
_MOST_ZOOMED = 8
_LEGEND_ROWS = 25
# In ems: the least width of the main panel, that of the detail panel, and a legend's key and
# letter.
_PANEL = 28.0
_DETAIL = 14.0
_KEY = 5.5
_LETTER = 0.58
_TIGHT_LEGEND = {
    "handlelength": 1.2,
    "handletextpad": 0.3,
    "labelspacing": 0.1,
    "borderpad": 0.2,
    "borderaxespad": 0.2,
}
_MARKER_EMS = 0.6
# So that they look alike in size.
_MARKER_SCALES = {"*": 1.6, "D": 0.8, "s": 0.85, "X": 1.15, "P": 1.15}


class Curve(NamedTuple):
    label: str
    line_style: LineStyle
    x: Any
    mean: Any
    band: Any = None  # Its lower and upper edges. What is no estimate, such as a bound, has none.

    @property
    def last_half_width(self) -> float:
        return 0.0 if self.band is None else (self.band[1, -1] - self.band[0, -1]) / 2.0


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    x_label: str
    y_label: str
    curves: list[Curve]
    options: PlotOptions
    metric: str
    ticks: dict[float, str] | None = None  # For a sweep, whose every point gets a marker.

    @property
    def over_time(self) -> bool:
        return self.metric in METRICS and not self.ticks

    @property
    def is_share(self) -> bool:
        if self.metric in METRICS:
            return METRICS[self.metric].is_share
        return self.metric == "distribution"

    def ranked(self) -> list[Curve]:
        """Return the curves, highest at the end first, so that the legend reads like the curves."""
        return sorted(self.curves, key=lambda curve: -curve.mean[-1])

    def draw(self, axes: Axes, *, with_heading: bool, with_legend: bool) -> Axes:
        """Draw the chart on a caller's axes and in the caller's style, with the legend inside."""
        self._draw_all(axes)
        if with_legend:
            _add_legend(axes)
        if with_heading and not self.options.bare:
            heading = [
                self._typed(self.options.title or self.title),
                *map(as_typed, textwrap.wrap(self.caption, 80)),
            ]
            axes.set_title("\n".join(heading), size="medium")
        for text in axes.findobj(Text):
            text.set_fontfamily(with_fallbacks(text.get_fontfamily()))
        return axes

    def figure(self) -> Figure:
        """Make the whole figure.

        The legend stands at the right, or below if the figure is narrow.
        """
        options = self.options
        labels = self._legend_labels()
        columns = math.ceil(len(labels) / _LEGEND_ROWS)
        lines = sum(label.count("\n") + 1 for label in labels)
        longest = max(len(line) for label in labels for line in label.split("\n"))
        column = em() * (_KEY + _LETTER * longest)
        room = math.inf
        if options.width:
            room = (options.width - columns * column) / em()
        crowd = []
        if room > _PANEL + _DETAIL and not options.bare:
            crowd = self._crowd()
        width = options.width or (7.0 if crowd else 5.6) + columns * column
        is_narrow = room < _PANEL
        if is_narrow:
            columns = max(1, int(width / (column - em())))
        listed = 1.55 * em() * (math.ceil(lines / columns) + 1 + self._shows_values)
        if is_narrow:
            height = 0.66 * width + listed
        else:
            height = max(min(3.7, 0.5 * width), listed + 0.4)
        figure = headed_figure(self.title, self.caption, options, width, height)
        if crowd:
            panels = figure.subplots(1, 2, width_ratios=[5, 2.2])
        else:
            panels = [figure.subplots()]
        handles = self._draw_all(panels[0])
        if crowd:
            self._draw_zoom(panels[1], panels[0], crowd)
        if is_narrow:
            place = {"loc": "outside lower center", "columnspacing": 1.0}
        else:
            place = {"loc": "outside right center"}
        title = "At the horizon, ± half\nof the 95% interval" if self._shows_values else None
        typed = [self._typed(label) for label in labels]
        legend(figure, handles, typed, ncols=columns, title=title, alignment="left", **place)
        return figure

    def _typed(self, text: str) -> str:
        return as_typed(text, self.options.math)

    @property
    def _shows_values(self) -> bool:
        has_estimates = any(curve.band is not None for curve in self.curves)
        return has_estimates and self.over_time and not self.options.bare

    def _legend_labels(self) -> list[str]:
        labels = [
            curve.label if self.options.math else textwrap.fill(curve.label, 40)
            for curve in self.ranked()
        ]
        if not self._shows_values:
            return labels
        scale, unit = (100.0, "%") if self.is_share else (1.0, "")
        margins = [scale * curve.last_half_width for curve in self.curves]
        largest = max(abs(curve.mean[-1]) for curve in self.curves)
        style = "z" + style_for_errors(margins, largest)
        for rank, curve in enumerate(self.ranked()):
            if curve.band is None:
                continue
            labels[rank] += f":  {scale * curve.mean[-1]:{style}}{unit}"
            if curve.last_half_width > 0:
                labels[rank] += f" ± {scale * curve.last_half_width:{style}}"
        return labels

    def _draw_all(self, axes: Axes) -> list[Line2D]:
        if self.options.log_x:
            axes.set_xscale("log")
        elif self.over_time:
            axes.xaxis.set(major_formatter=THOUSANDS, major_locator=StepTicks())
        handles = self._draw_curves(axes, self.ranked(), 0.22)
        axes.set(
            xlabel=self._typed(self.options.xlabel or self.x_label),
            ylabel=self._typed(self.options.ylabel or self.y_label),
        )
        if self.is_share:
            axes.yaxis.set_major_formatter(percent)
        if self.metric in ("rejects", "stopping"):
            axes.xaxis.set_major_formatter(percent)
        if self.ticks:
            labels = {value: self._typed(label) for value, label in self.ticks.items()}
            axes.xaxis.set(major_locator=SweepTicks(self.ticks), minor_locator=NullLocator())
            axes.xaxis.set_major_formatter(lambda value, position: labels.get(value, f"{value:,g}"))
        # The axes stick to 0, yet still follow whatever the caller adds.
        if self.over_time and not self.options.log_x:
            handles[0].sticky_edges.x.append(0.0)
        if all(np.min(curve.mean) >= 0 for curve in self.curves):
            handles[0].sticky_edges.y.append(0.0)
        axes.autoscale_view()
        return handles

    def _draw_curves(self, axes: Axes, curves: list[Curve], marker_gap: float) -> list[Line2D]:
        handles = []
        for rank, curve in enumerate(curves):
            if curve.band is not None and self.options.bands:
                colour = curve.line_style.color
                if len(curve.x) > 1:
                    axes.fill_between(curve.x, *curve.band, color=colour, alpha=0.13, linewidth=0)
                else:
                    bar = np.column_stack([np.repeat(curve.x, 2), np.ravel(curve.band)])
                    # `vlines` rounds the limits of x apart, which collapses a logarithmic axis.
                    axes.add_collection(LineCollection([bar], color=colour, linewidth=0.8), False)
                    axes.update_datalim(bar)
            # Staggered, so that the markers of curves that coincide do not hide each other.
            every = None
            if not self.ticks and len(curve.x) >= 8:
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
                label=self._typed(curve.label),
                **curve.line_style._asdict(),
                **marks,
            )
        return handles

    def _crowd(self) -> list[Curve]:
        """Return the lowest curves, if two of them end too close together to tell apart."""
        estimates = [curve for curve in self.ranked() if curve.band is not None]
        if not self.over_time or self.metric != "regret" or not estimates:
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

    def _draw_zoom(self, axes: Axes, whole: Axes, crowd: list[Curve]) -> None:
        x = crowd[0].x
        start = x[-1] * (0.3 if self.options.log_x else 0.9)
        first = min(int(np.searchsorted(x, start)), len(x) - 3)
        ends = [
            curve._replace(x=x[first:], mean=curve.mean[first:], band=curve.band[:, first:])
            for curve in crowd
        ]
        self._draw_curves(axes, ends, 0.2)
        axes.set_xlabel(whole.get_xlabel())
        axes.set_title("Detail of the box", color=GREY)
        axes.xaxis.set(major_formatter=THOUSANDS, major_locator=StepTicks())
        left, right = axes.get_xlim()
        bottom, top = axes.get_ylim()
        box = [left, right, right, left, left], [bottom, bottom, top, top, bottom]
        whole.plot(*box, color="#777777", linewidth=0.7, scaley=False)


def chart_of(
    comparison: Comparison,
    metric: str,
    options: PlotOptions,
    curves: list[Curve],
    axis_labels: tuple[str, str],
    remarks: str = "",
) -> Chart:
    """Return a chart of one experiment. Each of the remarks starts with a space."""
    caption = f"{describe(comparison)}.{remarks}"
    return Chart(comparison.spec.title, caption, *axis_labels, curves, options, metric)


def headed_figure(
    title: str, caption: str, options: PlotOptions, width: float, height: float
) -> Figure:
    if options.bare:
        title = caption = ""
    return new_figure(
        options.title or title,
        caption,
        width,
        options.height or height,
        fits_heading=bool(options.height),
        math=options.math,
    )


def _add_legend(axes: Axes) -> None:
    """Add a legend of every labelled line, the caller's too. A small panel gets a tight one."""
    lines = [
        line
        for line in axes.get_lines()
        if not str(line.get_label()).startswith(("_child", "_nolegend"))
    ]
    if axes.bbox.width / axes.figure.dpi < _PANEL * em():
        spacing = _TIGHT_LEGEND
    else:
        spacing = {}
    legend(axes, lines, [str(line.get_label()) for line in lines], loc="best", **spacing)
