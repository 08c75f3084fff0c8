"""A legend's labels, and the room that they take."""

import textwrap
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ogi.common.plots.canvas import em, legend
from ogi.common.tables import style_for_errors
from ogi.experiments.plots.chart import Chart

NARROW = 28.0  # In ems: the least width of a panel that has a legend beside it.
_LETTER = 0.58
_TIGHT_SPACING = {
    "handlelength": 1.2,
    "handletextpad": 0.3,
    "labelspacing": 0.1,
    "borderpad": 0.2,
    "borderaxespad": 0.2,
}
_TIGHT_SCALES = (1.0, 0.85, 0.7)


class Legend(NamedTuple):
    labels: list[str]  # In the order of `Chart.ranked`.
    title: str | None = None
    scale: float | None = None  # If it is tight: its font's size, as a share of the figure's.
    columns: int = 1
    is_below: bool = False

    @property
    def options(self) -> dict[str, Any]:
        options = {"title": self.title, "ncols": self.columns, "loc": "outside right center"}
        if self.is_below:
            options |= {"loc": "outside lower center", "columnspacing": 1}
        if self.scale:
            return options | _TIGHT_SPACING | {"fontsize": 72.0 * em() * self.scale}
        return options

    def size(self) -> tuple[float, float]:
        """Measure its width and height in inches, with a margin."""
        figure = Figure(layout="constrained")
        made = legend(figure, [Line2D([], [])] * len(self.labels), self.labels, **self.options)
        for text in made.get_texts():
            text.set_parse_math(False)
        box = made.get_window_extent()
        margin = em() * (0.5 if self.scale else 1.0)
        return box.width / figure.dpi + margin, box.height / figure.dpi + margin

    def below(self, width: float) -> "Legend":
        """Return it as it stands below a panel, in as many columns as fit."""
        single = self._replace(columns=1, is_below=True)
        columns = int(width / single.size()[0])
        return single._replace(columns=min(max(columns, 1), len(self.labels)))


def full_legend(chart: Chart) -> Legend:
    """Return the legend that a figure gets if it has room. Over time, it has the final values."""
    labels = _wrapped(chart, 40)
    has_estimates = any(curve.band is not None for curve in chart.curves)
    if not (has_estimates and chart.over_time) or chart.options.bare:
        return Legend(labels)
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
    return Legend(labels, "At the horizon, ± half\nof the 95% interval")


def tight_legends(chart: Chart, width: float) -> list[Legend]:
    """Return ever smaller legends, of labels alone, for a figure of this width."""
    return [
        Legend(_wrapped(chart, int((width / (em() * scale) - 2.5) / _LETTER)), scale=scale)
        for scale in _TIGHT_SCALES
    ]


def _wrapped(chart: Chart, letters: int) -> list[str]:
    labels = [curve.label for curve in chart.ranked()]
    if chart.options.math:
        return labels
    return [textwrap.fill(label, max(letters, 1)) for label in labels]


def add_legend_inside(axes: Axes) -> None:
    """Add a legend of every labelled line, the caller's too. A small panel gets a tight one."""
    lines = [
        line
        for line in axes.get_lines()
        if not str(line.get_label()).startswith(("_child", "_nolegend"))
    ]
    if axes.bbox.width / axes.figure.dpi < NARROW * em():
        spacing = _TIGHT_SPACING
    else:
        spacing = {}
    legend(axes, lines, [str(line.get_label()) for line in lines], loc="best", **spacing)
