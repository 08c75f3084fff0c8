"""Draw a sweep over two keys as a grid of colours, with a panel for each policy."""

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ogi.common.errors import OgiError
from ogi.common.plots.text import as_typed
from ogi.common.types import Floats
from ogi.experiments.analysis.captions import (
    describe,
    estimate_caption,
    final_quantity,
    key_label,
    value_label,
)
from ogi.experiments.analysis.estimates import final_mean
from ogi.experiments.analysis.study_analysis import StudyAnalysis
from ogi.experiments.plots.layout import headed_figure
from ogi.experiments.plots.sweeps import keys_that_matter
from ogi.experiments.spec.plot_options import PlotOptions

_MOST_NUMBERED_CELLS = 64
_MOST_TICKS = 10
_PANEL_INCHES = 2.4


@dataclass(frozen=True)
class HeatMap:
    """A heat map has a panel for each policy, and they share one scale of colours."""

    title: str
    caption: str
    quantity: str
    axes_values: dict[str, list[Any]]  # The values across, and then those upwards.
    panels: dict[str, Floats]  # By label.
    options: PlotOptions

    def figure(self) -> Figure:
        options = self.options
        width = options.width or max(_PANEL_INCHES * min(len(self.panels), 3) + 1.0, 4.6)
        columns = min(len(self.panels), max(int(width / _PANEL_INCHES), 1))
        rows = math.ceil(len(self.panels) / columns)
        figure = headed_figure(self.title, self.caption, options, width, rows * _PANEL_INCHES)
        grid = figure.subplots(rows, columns, squeeze=False).ravel()
        images = [
            self._draw_panel(axes, label) for axes, label in zip(grid, self.panels, strict=False)
        ]
        for axes in grid[len(images) :]:
            axes.set_axis_off()
        figure.colorbar(images[0], ax=grid, label=self.quantity, aspect=20 * rows)
        return figure

    def draw(self, axes: Axes, *, with_legend: bool) -> Axes:
        """Draw the first policy's panel on a caller's axes."""
        image = self._draw_panel(axes, next(iter(self.panels)))
        if with_legend:
            axes.figure.colorbar(image, ax=axes, label=self.quantity)
        return axes

    def _draw_panel(self, axes: Axes, label: str) -> Any:
        values = self.panels[label]
        everything = np.array(list(self.panels.values()))
        low = np.nanmin(everything)
        high = np.nanmax(everything)
        image = axes.imshow(values, "cividis", vmin=low, vmax=high, origin="lower", aspect="auto")
        given_labels = self.options.xlabel, self.options.ylabel
        for axis, given, (key, ticks) in zip(
            (axes.xaxis, axes.yaxis), given_labels, self.axes_values.items(), strict=True
        ):
            every = math.ceil(len(ticks) / _MOST_TICKS)
            axis.set_ticks(
                range(0, len(ticks), every),
                [as_typed(value_label(tick)) for tick in ticks[::every]],
            )
            axis.set_label_text(as_typed(given or key_label(key), self.options.math))
        axes.set_title(as_typed(label, self.options.math))
        axes.grid(False)
        if values.size <= _MOST_NUMBERED_CELLS:
            for row, column in np.argwhere(~np.isnan(values)):
                value = values[row, column]
                colour = "black" if value > (low + high) / 2.0 else "white"
                words = f"{value:,.0f}" if abs(value) >= 100 else f"{value:#.3g}"
                axes.text(column, row, words, color=colour, ha="center", va="center", size="small")
        return image


def heat_map(analysis: StudyAnalysis, metric: str, options: PlotOptions) -> HeatMap:
    """Return the map of a metric's final mean. A policy that no key changes is given in words."""
    first_values, _ = analysis.points[0]
    if len(first_values) != 2:
        raise OgiError("a heat map needs a sweep over exactly two keys")
    axes_values = {
        key: list(dict.fromkeys(values[key] for values, _ in analysis.points))
        for key in first_values
    }
    shape = [len(ticks) for ticks in reversed(axes_values.values())]
    panels: dict[str, Floats] = defaultdict(lambda: np.full(shape, np.nan))
    for values, comparison in analysis.points:
        column, row = (axes_values[key].index(value) for key, value in values.items())
        for series in comparison.series:
            panels[series.label][row, column] = final_mean(comparison, series, metric).mean

    caption = f"{describe(*analysis.comparisons)}."
    caption += estimate_caption(analysis.comparisons, metric)
    unchanged = [label for label in panels if not keys_that_matter(analysis, label)]
    if len(unchanged) < len(panels):
        for label in unchanged:
            caption += f" {label} has {np.nanmean(panels.pop(label)):.3g} throughout."
    return HeatMap(
        analysis.study.title, caption, final_quantity(metric), axes_values, dict(panels), options
    )
