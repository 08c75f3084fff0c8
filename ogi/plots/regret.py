"""Charts of regret: over time, and against a swept value."""

import warnings
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ogi.analysis.bounds import RegretBound, lower_bound
from ogi.analysis.captions import set_up
from ogi.analysis.comparison import Comparison
from ogi.analysis.estimates import Estimate, regret_curve
from ogi.analysis.findings import Findings
from ogi.errors import OgiError, OgiWarning
from ogi.plots.curves import BOUND_LOOK, Chart, Curve
from ogi.plots.looks import looks
from ogi.store.manifest import StoredSeries


def charts(
    findings: Findings, baseline: str | None, log_x: bool | None, bound: bool | None
) -> Iterator[tuple[Path, Chart]]:
    """Every chart of stored results, each with its path less the suffix. An option of None is left to the spec."""
    for _, comparison in findings.points:
        options, folder = comparison.plot, comparison.stored.folder or Path()
        logarithmic = options.log_x if log_x is None else log_x
        own_bound = _bound_if_known(comparison) if (options.bound if bound is None else bound) else None
        yield folder / "regret", regret_chart(comparison, None, logarithmic, own_bound)
        if (own_baseline := baseline or comparison.default_baseline) is not None:
            yield folder / "difference", regret_chart(comparison, own_baseline, logarithmic, None)
    if findings.study.is_sweep:
        folder = findings.study.folder or Path()
        yield folder / "sweep", sweep_chart(findings, None)
        if baseline is not None:
            yield folder / "difference", sweep_chart(findings, baseline)


def _bound_if_known(comparison: Comparison) -> RegretBound | None:
    try:
        return lower_bound(comparison.setting)
    except OgiError as error:
        warnings.warn(f"{comparison.where} is drawn without a bound: {error}", OgiWarning, stacklevel=2)
        return None


def _y_label(baseline: str | None, quantity: str) -> str:
    return quantity if baseline is None else f"{quantity} minus that of {baseline:.40}"


def _caption(set_up: str, baseline: str | None) -> str:
    return f"{set_up}. Bands are 95% intervals{'' if baseline is None else ', paired run by run'}."


def regret_chart(comparison: Comparison, baseline: str | None, log_x: bool, bound: RegretBound | None) -> Chart:
    steps, own = np.array(comparison.setting.checkpoints), looks(comparison.series)
    reference = None if baseline is None else comparison.baseline(baseline)
    curves = []
    for series in comparison.series:
        found = regret_curve(comparison, series, reference)
        points = np.array([steps, found.mean, found.margin])
        curves.append(Curve(series.label, own[series.label], *(points if log_x else np.insert(points, 0, 0.0, axis=1))))
    if bound:
        curves.append(Curve(bound.name, BOUND_LOOK, steps, bound.at(steps)))
    caption = _caption(set_up(comparison.setting, comparison.runs), baseline)
    return Chart(
        comparison.spec.title,
        caption,
        "Step",
        _y_label(reference.label if reference else None, "Mean regret"),
        curves,
        log_x,
    )


def sweep_chart(findings: Findings, baseline: str | None) -> Chart:
    """Final regret against the first swept key, with a curve for each policy and each value of the other keys."""
    first_values, first = findings.points[0]
    key, *others = first_values
    places = _places([values[key] for values, _ in findings.points])
    points: dict[str, list[tuple[float, float, float]]] = defaultdict(list)
    owners: dict[str, StoredSeries] = {}
    for values, comparison in findings.points:
        reference = None if baseline is None else comparison.baseline(baseline)
        for series in comparison.series:
            label = ", ".join([series.label, *(f"{other} {values[other]}" for other in others)])
            found: Estimate = regret_curve(comparison, series, reference)
            points[label].append((places[values[key]], found.mean[-1], found.margin[-1]))
            owners.setdefault(label, series.model_copy(update={"label": label}))
    own = looks(list(owners.values()))
    curves = [Curve(label, own[label], *np.array(sorted(rows)).T) for label, rows in points.items()]
    runs = min(comparison.runs for _, comparison in findings.points)
    spread = min(places.values()) > 0 and max(places.values()) >= 20 * min(places.values())
    ticks = {place: f"{value:,g}" if not isinstance(value, str) else value for value, place in places.items()}
    ticks = dict(sorted(ticks.items())[:: 1 + len(ticks) // 12])
    caption = _caption(set_up(first.setting, runs, first_values), baseline)
    return Chart(findings.study.title, caption, key, _y_label(baseline, "Final regret"), curves, spread, ticks)


def _places(values: list[Any]) -> dict[Any, float]:
    """Numbers stand at their values, and anything else in order."""
    numeric = not any(isinstance(value, str) for value in values)
    return {value: float(value if numeric else place) for place, value in enumerate(dict.fromkeys(values))}
