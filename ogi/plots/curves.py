"""Estimates as curves with 95% bands, and the figure that holds them."""

import math
import textwrap
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, NullLocator

from ogi.plots.canvas import THOUSANDS, legend, new_figure, tidy
from ogi.plots.looks import Look
from ogi.tables import style_for

_CLOSE, _ZOOMED = 0.04, 0.3  # As shares of the height: curves that need a closer look, and how many it may take in.
_MOST_ZOOMED, _LEGEND_ROWS = 8, 25
BOUND_LOOK = Look("#000000", (0, (7, 2.5)), "")


class Curve(NamedTuple):
    label: str
    look: Look
    x: Any
    mean: Any
    margin: Any = None  # None for a bound, which is not an estimate.


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    x_label: str
    y_label: str
    curves: list[Curve]
    log_x: bool = False
    ticks: dict[float, str] | None = None  # For a sweep, whose every point gets a marker.

    def ranked(self) -> list[Curve]:
        """Highest at the end first, so that the legend reads like the curves."""
        return sorted(self.curves, key=lambda curve: -curve.mean[-1])

    def draw(self, axes: Axes) -> Axes:
        """On a user's axes, with the legend inside."""
        legend(axes, self._draw_all(axes), [curve.label for curve in self.ranked()], loc="best")
        axes.set_title("\n".join([self.title, *textwrap.wrap(self.caption, 80)]), size=9.5, parse_math=False)
        return axes

    def figure(self) -> Figure:
        crowd, labels = self._crowd(), self._legend_labels()
        columns = math.ceil(len(labels) / _LEGEND_ROWS)
        longest = max(len(line) for label in labels for line in label.split("\n"))
        lines = sum(label.count("\n") + 1 for label in labels) / columns
        width = (7.0 if crowd else 5.6) + columns * (0.7 + 0.07 * longest)
        figure = new_figure(self.title, self.caption, width, max(3.7, 0.6 + 0.19 * lines))
        panels = figure.subplots(1, 2, width_ratios=[5, 2.2]) if crowd else [figure.subplots()]
        handles = self._draw_all(panels[0])
        if crowd:
            self._draw_zoom(panels[1], panels[0], crowd)
        title = None if self.ticks else "At the horizon, ± 95%"
        legend(figure, handles, labels, loc="outside right center", ncols=columns, title=title, alignment="left")
        return figure

    def _legend_labels(self) -> list[str]:
        margins = [curve.margin[-1] for curve in self.curves if curve.margin is not None and curve.margin[-1] > 0]
        style = "z" + style_for(float(np.median(margins or [0.0])), max(abs(curve.mean[-1]) for curve in self.curves))
        labels = []
        for curve in self.ranked():
            value = "" if self.ticks or curve.margin is None else f":  {curve.mean[-1]:{style}}"
            error = f" ± {curve.margin[-1]:{style}}" if value and curve.margin[-1] > 0 else ""
            labels.append(textwrap.fill(curve.label, 40) + value + error)
        return labels

    def _draw_all(self, axes: Axes) -> list[Line2D]:
        if self.log_x:
            axes.set_xscale("log")
        else:
            axes.xaxis.set(
                major_formatter=THOUSANDS, major_locator=MaxNLocator(6, integer=True, steps=[1, 2, 2.5, 5, 10])
            )
        handles = self._draw_curves(axes, self.ranked(), 0.22)
        tidy(axes, self.x_label, self.y_label)
        if self.ticks:
            axes.xaxis.set_minor_locator(NullLocator())
            axes.set_xticks(list(self.ticks), list(self.ticks.values()), parse_math=False)
        elif not self.log_x:
            axes.set_xlim(left=0)
        if not self.ticks and all(np.min(curve.mean) >= 0 for curve in self.curves):
            axes.set_ylim(bottom=0)
        return handles

    def _draw_curves(self, axes: Axes, curves: list[Curve], marker_gap: float) -> list[Line2D]:
        handles = []
        for rank, curve in enumerate(curves):
            if curve.margin is not None:
                band = curve.mean - curve.margin, curve.mean + curve.margin
                axes.fill_between(curve.x, *band, color=curve.look.color, alpha=0.13, linewidth=0)
            # Staggered, so that the markers of curves that coincide do not hide each other.
            every = None if self.ticks or len(curve.x) < 8 else (marker_gap * (rank + 0.5) / len(curves), marker_gap)
            marks: dict[str, Any] = {
                "markevery": every,
                "markersize": 5,
                "markeredgecolor": "white",
                "markeredgewidth": 0.4,
            }
            handles += axes.plot(curve.x, curve.mean, linewidth=1.4, **curve.look._asdict(), **marks)
        return handles

    def _crowd(self) -> list[Curve]:
        """The lowest curves, if two of them end too close together to tell apart."""
        estimates = [curve for curve in self.ranked() if curve.margin is not None]
        ends = np.array([curve.mean[-1] for curve in estimates])
        height = max(ends.max(), 0.0) - min(ends.min(), 0.0)
        close = np.flatnonzero((ends[:-1] <= ends.min() + _ZOOMED * height) & (-np.diff(ends) < _CLOSE * height))
        if self.ticks or len(estimates[0].x) < 8 or not close.size:
            return []
        # Cut at the widest gap, for as long as that much narrows the range or there are too many to tell apart.
        top = int(close[0])
        while top < close[-1]:
            gaps = -np.diff(ends[top : close[-1] + 1])
            if gaps.max() < 0.55 * (ends[top] - ends[-1]) and len(ends) - top <= _MOST_ZOOMED:
                break
            top += int(gaps.argmax()) + 1
        return estimates[top:]

    def _draw_zoom(self, axes: Axes, whole: Axes, crowd: list[Curve]) -> None:
        x = crowd[0].x
        first = min(int(np.searchsorted(x, x[-1] * (0.3 if self.log_x else 0.9))), len(x) - 3)
        ends = [curve._replace(x=x[first:], mean=curve.mean[first:], margin=curve.margin[first:]) for curve in crowd]
        self._draw_curves(axes, ends, 0.2)
        tidy(axes, self.x_label, "")
        axes.set_title("Detail of the box", size=8.5, color="#444444")
        axes.xaxis.set(major_formatter=THOUSANDS, major_locator=MaxNLocator(2, integer=True, steps=[1, 2, 2.5, 5, 10]))
        (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
        whole.plot(
            [left, right, right, left, left],
            [bottom, bottom, top, top, bottom],
            color="#777777",
            linewidth=0.7,
            scaley=False,
        )
