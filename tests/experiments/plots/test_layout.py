import numpy as np
import pytest

import ogi
from ogi.common.plots import canvas
from ogi.common.plots.colours import arm_style
from ogi.experiments.plots.chart import Chart, Curve
from ogi.experiments.plots.layout import figure_of
from ogi.experiments.spec.plot_options import PlotOptions


@pytest.fixture(autouse=True)
def style():
    with canvas.style():
        yield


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
    figure = figure_of(chart)
    figure.draw_without_rendering()
    return figure


def test_the_detail_panel_has_every_curve_that_lies_in_its_box():
    _, detail = figure_with({"a": 10, "b": 10.01, "passing": 10.9, "far": 22, "top": 23}).axes
    assert sorted(line.get_label() for line in detail.get_lines()) == ["a", "b", "passing"]


@pytest.mark.filterwarnings("ignore:.*no room for its caption")
@pytest.mark.parametrize("bare", [False, True])
@pytest.mark.parametrize(("width", "height"), [(3.3, 2.5), (3.3, None), (7, 2), (None, 2)])
@pytest.mark.parametrize("count", [2, 6])
def test_long_labels_leave_room_for_the_axes_and_the_y_label(count, width, height, bare):
    ends = {f"Thompson sampling, with a prior of strength {k}": k + 1.0 for k in range(count)}
    figure = figure_with(ends, width=width, height=height, bare=bare)
    axes = figure.axes[0]
    legend = figure.legends[0].get_window_extent()
    assert axes.bbox.height >= 0.8 * figure.dpi
    assert not legend.overlaps(axes.get_tightbbox())
    for box in (legend, axes.yaxis.label.get_window_extent()):
        assert all(figure.bbox.padded(1).contains(*corner) for corner in box.corners())


def test_a_legend_that_cannot_fit_is_refused():
    ends = {f"Thompson sampling, with a prior of strength {k}": k + 1.0 for k in range(30)}
    with pytest.raises(ogi.OgiError, match="no room for its curves beside 30 labels"):
        figure_with(ends, width=3.3, height=2.5)
