"""Draw tables of indices, and OGI(K) as K grows."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ogi.common.plots.canvas import legend, new_figure
from ogi.common.plots.colours import arm_style
from ogi.common.tables import Columns


def table_figure(table: Columns, title: str, caption: str) -> Figure:
    """Draw a table of indices, as a map over two counts or as a line over one."""
    figure = new_figure(title, caption, 5.8, 4.4)
    axes = figure.subplots()
    up, across = list(table)[:2]
    if table[across].dtype.kind == "i":  # Two counts name each state.
        size = table[up].max() + 1
        grid = np.full((size, table[across].max() + 1), np.nan)
        grid[table[up], table[across]] = table["index"]
        image = axes.imshow(
            grid, origin="lower", cmap="cividis", interpolation="nearest", aspect="auto"
        )
        figure.colorbar(image, label="Index")
        if size > 8:
            axes.clabel(axes.contour(grid, colors="white", linewidths=0.6), fontsize=7.5)
        axes.set(xlabel=across.title(), ylabel=up.title())
        axes.grid(False)
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    else:
        bonuses = table["index"] - table["mean"]
        axes.plot(table["pulls"], bonuses, color=arm_style(0, 0).color, marker=".")
        axes.set(xlabel="Pulls", ylabel="Index minus posterior mean")
        axes.set_ylim(bottom=0)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


def convergence_figure(curves: list[Columns]) -> Figure:
    caption = (
        "OGI(K) is an upper bound that tightens as the lookahead K grows. "
        "Dotted lines are the Gittins indices, and stars are scaled OGI, at the cost of K = 1."
    )
    figure = new_figure("OGI(K) falls to the Gittins index", caption, 8.6, 3.6)
    posteriors = list(dict.fromkeys(curve["posterior"] for curve in curves))
    panels = figure.subplots(1, len(posteriors), squeeze=False)[0]
    for axes, posterior in zip(panels, posteriors, strict=True):
        own = [curve for curve in curves if curve["posterior"] == posterior]
        own.sort(key=lambda curve: -curve["discount"])
        handles = []
        for number, curve in enumerate(own):
            colour, _, marker = arm_style(number, 0)
            handles += axes.semilogx(
                curve["lookahead"],
                curve["index"],
                color=colour,
                marker=marker,
                markersize=3.5,
                linewidth=1.2,
            )
            axes.plot(1, curve["scaled"], color=colour, marker="*", markersize=8)
            axes.axhline(curve["gittins"], color=colour, linestyle=":", linewidth=1.2)
        axes.set(xlabel="Lookahead K", ylabel="Index", title=posterior)
    labels = [f"γ = {curve['discount']:.12g}" for curve in own]
    legend(figure, handles, labels, loc="outside right center")
    return figure
