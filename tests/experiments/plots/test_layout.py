import numpy as np

from ogi.common.plots import canvas
from ogi.common.plots.colours import arm_style
from ogi.experiments.plots.chart import Chart, Curve
from ogi.experiments.plots.layout import figure_of
from ogi.experiments.spec.plot_options import PlotOptions


def figure_with(ends, **options):
    """Straight curves of regret, by label, with these values at the horizon."""
    x = np.linspace(0, 1000, 101)
    curves = [
        Curve(label, arm_style(place % 8, 0), x, mean, np.array([0.99 * mean, 1.01 * mean]))
        for place, (label, end) in enumerate(ends.items())
        for mean in [end * x / 1000]
    ]
    caption = (
        "3 Bernoulli arms; prior Beta(1, 1); 5,000 steps; 20,000 runs. Bands are 95% intervals."
    )
    labels = "Step", "Mean regret\nminus that of Thompson sampling"
    chart = Chart("A title", caption, *labels, curves, PlotOptions(**options), "regret")
    with canvas.style():
        figure = figure_of(chart)
        figure.draw_without_rendering()
    return figure


def test_the_detail_panel_has_every_curve_that_lies_in_its_box():
    _, detail = figure_with({"a": 10, "b": 10.01, "passing": 10.9, "far": 22, "top": 23}).axes
    assert sorted(line.get_label() for line in detail.get_lines()) == ["a", "b", "passing"]
