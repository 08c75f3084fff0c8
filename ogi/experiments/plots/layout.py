"""Lay a chart out with its heading and its legend, as a figure or on a caller's axes."""

import math
import textwrap
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from ogi.common.errors import OgiError, warn
from ogi.common.plots.canvas import em, heading_height, legend, new_figure
from ogi.common.plots.text import as_typed, with_fallbacks
from ogi.experiments.plots.chart import Chart, Curve
from ogi.experiments.plots.curves import draw_chart
from ogi.experiments.plots.detail import crowd_of, draw_detail
from ogi.experiments.plots.legends import (
    NARROW,
    Legend,
    add_legend_inside,
    full_legend,
    tight_legends,
)
from ogi.experiments.spec.plot_options import PlotOptions

_LEGEND_ROWS = 25
# In ems: the width of the detail panel, the least height of a panel with its ticks and its label,
# the height that those take, and a letter of the y label.
_DETAIL = 14.0
_LEAST_PANEL = 11.0
_BELOW_AXES = 3.5
_Y_LETTER = 0.6


class _Plan(NamedTuple):
    """The sizes are in inches, and leave out the heading."""

    legend: Legend
    width: float
    height: float
    panel_height: float
    crowd: list[Curve]
    fits: bool


def draw_on(chart: Chart, axes: Axes, *, with_heading: bool, with_legend: bool) -> Axes:
    """Draw the chart on a caller's axes and in the caller's style, with the legend inside."""
    draw_chart(chart, axes)
    if with_legend:
        add_legend_inside(axes)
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
    """Make the whole figure. The legend stands at the right, or below if the figure is narrow."""
    plan, caption = _plan_that_fits(chart)
    figure = headed_figure(chart.title, caption, chart.options, plan.width, plan.height)
    if plan.crowd:
        panel, detail = figure.subplots(1, 2, width_ratios=[5, 2.2])
    else:
        panel = figure.subplots()
    handles = draw_chart(chart, panel)
    if plan.crowd:
        draw_detail(chart, detail, panel, plan.crowd)
    if not chart.options.math:
        letters = int((plan.panel_height / em() - _BELOW_AXES) / _Y_LETTER)
        lines = (chart.options.ylabel or chart.y_label).split("\n")
        wrapped = (textwrap.fill(line, max(letters, 10), break_long_words=False) for line in lines)
        panel.set_ylabel(as_typed("\n".join(wrapped)))

    labels = [chart.typed(label) for label in plan.legend.labels]
    legend(figure, handles, labels, alignment="left", **plan.legend.options)
    return figure


def _plan_that_fits(chart: Chart) -> tuple[_Plan, str]:
    """Return a plan and the caption. If room is short the legend gives way, then the caption."""
    options = chart.options
    usual = _plan(chart, full_legend(chart), chart.caption)
    if not (options.width or options.height):
        return usual, chart.caption
    legends = [full_legend(chart), *tight_legends(chart, usual.width)]
    for caption in (chart.caption, ""):
        for candidate in legends:
            plan = _plan(chart, candidate, caption)
            if plan.fits:
                if caption != chart.caption:
                    warn(f"the figure of '{chart.title}' has no room for its caption")
                return plan, caption
    raise OgiError(
        f"the figure of '{chart.title}' has no room for its curves beside {len(chart.curves)} "
        "labels; enlarge it, lower --font-size, use --bare, or pick policies with --policy"
    )


def _plan(chart: Chart, legend: Legend, caption: str) -> _Plan:
    options = chart.options
    legend = legend._replace(columns=math.ceil(len(legend.labels) / _LEGEND_ROWS))
    legend_width, legend_height = legend.size()
    room = (options.width - legend_width) / em() if options.width else math.inf
    crowd = crowd_of(chart) if room > NARROW + _DETAIL and not options.bare else []
    width = options.width or (7.0 if crowd else 5.6) + legend_width
    if room < NARROW:
        legend = legend.below(width)
        legend_width, legend_height = legend.size()

    least = _LEAST_PANEL * em()
    heading = heading_height(*_heading(chart.title, caption, options), width)
    below = legend_height if legend.is_below else 0.0
    # A legend at the side is centred on the whole figure, and must stay clear of the heading.
    needed = least if legend.is_below else max(least, legend_height + heading)
    if options.height:
        panel_height = options.height - heading - below
    elif legend.is_below:
        panel_height = max(0.66 * width, needed)
    else:
        panel_height = max(min(3.7, 0.5 * width), needed)
    fits = panel_height >= needed and legend_width <= width
    return _Plan(legend, width, panel_height + below, panel_height, crowd, fits)


def _heading(title: str, caption: str, options: PlotOptions) -> tuple[str, str]:
    if options.bare:
        return options.title or "", ""
    return options.title or title, caption


def headed_figure(
    title: str, caption: str, options: PlotOptions, width: float, height: float
) -> Figure:
    return new_figure(
        *_heading(title, caption, options),
        width,
        options.height or height,
        fits_heading=bool(options.height),
        math=options.math,
    )
