"""Draw a chart of either kind: curves, or a heat map."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ogi.experiments.plots import layout
from ogi.experiments.plots.chart import Chart
from ogi.experiments.plots.heat_map import HeatMap


def as_figure(chart: Chart | HeatMap) -> Figure:
    if isinstance(chart, HeatMap):
        return chart.figure()
    return layout.figure_of(chart)


def on_axes(chart: Chart | HeatMap, axes: Axes, *, with_heading: bool, with_legend: bool) -> Axes:
    if isinstance(chart, HeatMap):
        return chart.draw(axes, with_legend=with_legend)
    return layout.draw_on(chart, axes, with_heading=with_heading, with_legend=with_legend)
