"""Lay a chart out with its heading and its legend, as a figure or on a caller's axes."""

import math
import textwrap

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from ogi.common.plots.canvas import em, legend, new_figure
from ogi.common.plots.text import as_typed, with_fallbacks
from ogi.common.tables import style_for_errors
from ogi.experiments.plots.chart import Chart
from ogi.experiments.plots.curves import draw_chart
from ogi.experiments.plots.detail import crowd_of, draw_detail
from ogi.experiments.spec.plot_options import PlotOptions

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


def draw_on(chart: Chart, axes: Axes, *, with_heading: bool, with_legend: bool) -> Axes:
    """Draw the chart on a caller's axes and in the caller's style, with the legend inside."""
    draw_chart(chart, axes)
    if with_legend:
        _add_legend(axes)
    if with_heading and not chart.options.bare:
        heading = [
            chart.typed(chart.options.title or chart.title),
            *map(as_typed, textwrap.wrap(chart.caption, 80)),
        ]
        axes.set_title("\n".join(heading), size="medium")
    for text in axes.findobj(Text):
        text.set_fontfamily(with_fallbacks(text.get_fontfamily()))
    return axes


def figure_of(chart: Chart) -> Figure:
    """Make the whole figure.

    The legend stands at the right, or below if the figure is narrow.
    """
    options = chart.options
    labels = _legend_labels(chart)
    columns = math.ceil(len(labels) / _LEGEND_ROWS)
    lines = sum(label.count("\n") + 1 for label in labels)
    longest = max(len(line) for label in labels for line in label.split("\n"))
    column = em() * (_KEY + _LETTER * longest)
    room = math.inf
    if options.width:
        room = (options.width - columns * column) / em()
    crowd = []
    if room > _PANEL + _DETAIL and not options.bare:
        crowd = crowd_of(chart)
    width = options.width or (7.0 if crowd else 5.6) + columns * column
    is_narrow = room < _PANEL
    if is_narrow:
        columns = max(1, int(width / (column - em())))
    listed = 1.55 * em() * (math.ceil(lines / columns) + 1 + _shows_values(chart))
    if is_narrow:
        height = 0.66 * width + listed
    else:
        height = max(min(3.7, 0.5 * width), listed + 0.4)
    figure = headed_figure(chart.title, chart.caption, options, width, height)
    if crowd:
        panels = figure.subplots(1, 2, width_ratios=[5, 2.2])
    else:
        panels = [figure.subplots()]
    handles = draw_chart(chart, panels[0])
    if crowd:
        draw_detail(chart, panels[1], panels[0], crowd)
    if is_narrow:
        place = {"loc": "outside lower center", "columnspacing": 1.0}
    else:
        place = {"loc": "outside right center"}
    title = "At the horizon, ± half\nof the 95% interval" if _shows_values(chart) else None
    typed = [chart.typed(label) for label in labels]
    legend(figure, handles, typed, ncols=columns, title=title, alignment="left", **place)
    return figure


def _shows_values(chart: Chart) -> bool:
    has_estimates = any(curve.band is not None for curve in chart.curves)
    return has_estimates and chart.over_time and not chart.options.bare


def _legend_labels(chart: Chart) -> list[str]:
    labels = [
        curve.label if chart.options.math else textwrap.fill(curve.label, 40)
        for curve in chart.ranked()
    ]
    if not _shows_values(chart):
        return labels
    scale, unit = (100.0, "%") if chart.is_share else (1.0, "")
    margins = [scale * curve.last_half_width for curve in chart.curves]
    largest = max(abs(curve.mean[-1]) for curve in chart.curves)
    style = "z" + style_for_errors(margins, largest)
    for rank, curve in enumerate(chart.ranked()):
        if curve.band is None:
            continue
        labels[rank] += f":  {scale * curve.mean[-1]:{style}}{unit}"
        if curve.last_half_width > 0:
            labels[rank] += f" ± {scale * curve.last_half_width:{style}}"
    return labels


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
