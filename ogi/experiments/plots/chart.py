"""A chart is what a figure shows: finished estimates as curves, and the words around them."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from ogi.common.plots.colours import LineStyle
from ogi.common.plots.text import as_typed
from ogi.core.metrics import METRICS
from ogi.experiments.analysis.captions import describe
from ogi.experiments.analysis.comparison import Comparison
from ogi.experiments.analysis.estimates import Metric
from ogi.experiments.spec.plot_options import PlotOptions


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
    metric: Metric
    ticks: dict[float, str] | None = None  # For a sweep, whose every point gets a marker.

    @property
    def over_time(self) -> bool:
        return (callable(self.metric) or self.metric in METRICS) and not self.ticks

    @property
    def is_share(self) -> bool:
        if callable(self.metric):
            return False
        if self.metric in METRICS:
            return METRICS[self.metric].is_share
        return self.metric == "distribution"

    def ranked(self) -> list[Curve]:
        """Return the curves, highest at the end first, so that the legend reads like the curves."""
        return sorted(self.curves, key=lambda curve: (-curve.mean[-1], -curve.x[-1]))

    def typed(self, text: str) -> str:
        return as_typed(text, self.options.math)


def chart_of(
    comparison: Comparison,
    metric: Metric,
    options: PlotOptions,
    curves: list[Curve],
    axis_labels: tuple[str, str],
    remarks: str = "",
) -> Chart:
    """Return a chart of one experiment. Each of the remarks starts with a space."""
    caption = f"{describe(comparison)}.{remarks}"
    return Chart(comparison.spec.title, caption, *axis_labels, curves, options, metric)
