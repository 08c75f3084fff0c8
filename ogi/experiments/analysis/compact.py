"""A compact table has one estimate in each cell, for a paper."""

from collections import Counter
from typing import Any

import numpy as np

from ogi.common.estimates import Estimate
from ogi.common.tables import Best, Table, style_for
from ogi.core.metrics import METRICS
from ogi.experiments.analysis.comparison import Comparison
from ogi.experiments.analysis.estimates import curve, final_mean

Cells = dict[str, tuple[Estimate, bool]]  # By policy: its estimate, and whether that stands out.


def compact_table(comparisons: dict[str, Comparison], metric: str, transpose: bool) -> Table:
    """Tabulate mean ± se at the horizon, with a row for each policy unless it is transposed."""
    name, marks = _estimates(comparisons) if metric == "regret" else (metric, {})
    columns: dict[str, Cells] = {}
    for heading, comparison in comparisons.items():
        if METRICS[metric].is_by_arm:
            columns |= _cells_by_arm(heading, comparison, metric)
        else:
            columns[heading] = _cells(comparison, metric)

    every = [found for cells in columns.values() for found, _ in cells.values()]
    least_error = min((found.se for found in every if found.se > 0), default=0.0)
    style = "z" + style_for(10.0 * least_error, min(abs(found.mean) for found in every))
    key = "experiment" if transpose else "policy"
    rows: dict[str, dict[str, Any]] = {}
    for heading, cells in columns.items():
        for policy, (found, is_best) in cells.items():
            text = f"{found.mean:{style}}"
            if found.runs > 1:
                text += f" ± {found.se:{style}}"
            text += marks.get((heading, policy), "")
            row, column = (heading, policy) if transpose else (policy, heading)
            rows.setdefault(row, {key: row})[column] = Best(text) if is_best else text

    numbers = {column for row in rows.values() for column in row} - {key}
    return Table(list(rows.values()), {key: f"{name} ± 1 se"}, dict.fromkeys(numbers, ""))


def _estimates(comparisons: dict[str, Comparison]) -> tuple[str, dict[tuple[str, str], str]]:
    """Name the usual estimate of regret, and give a mark to each cell that has another."""
    by_cell = {
        (heading, series.label): comparison.estimate_of(series)
        for heading, comparison in comparisons.items()
        for series in comparison.series
    }
    usual, *others = (name for name, _ in Counter(by_cell.values()).most_common())
    marks = dict(zip(others, "†‡", strict=False))
    legend = "".join(f" ({mark} {name})" for name, mark in marks.items())
    return f"{usual} regret{legend}", {cell: marks.get(name, "") for cell, name in by_cell.items()}


def _cells(comparison: Comparison, metric: str) -> Cells:
    """The best stands out, and so does any policy whose paired difference from it includes 0."""
    estimates = [final_mean(comparison, series, metric) for series in comparison.series]
    sign = -1.0 if METRICS[metric].is_gain else 1.0
    best = comparison.series[np.argmin([sign * found.mean for found in estimates])]
    cells = {}
    for series, found in zip(comparison.series, estimates, strict=True):
        low, high = final_mean(comparison, series, metric, best).interval
        cells[series.label] = found, series is best or low <= 0.0 <= high
    return cells


def _cells_by_arm(heading: str, comparison: Comparison, metric: str) -> dict[str, Cells]:
    arms = comparison.setting.arms
    columns: dict[str, Cells] = {f"{heading}, arm {arm}": {} for arm in range(arms)}
    for series in comparison.series:
        found = curve(comparison, series, metric)
        for cells, mean, se in zip(
            columns.values(), found.mean[-arms:], found.se[-arms:], strict=True
        ):
            cells[series.label] = Estimate(mean, se, found.runs), False
    return columns
