"""Chart a sweep's final values against its first key."""

from collections import defaultdict
from functools import cache, partial
from typing import Any

import numpy as np

from ogi.common.errors import OgiError
from ogi.common.words import swept_words
from ogi.experiments.analysis.captions import (
    band_caption,
    describe,
    final_quantity,
    is_quantity,
    key_label,
    quantity_label,
    value_label,
)
from ogi.experiments.analysis.estimates import Metric, final_mean
from ogi.experiments.analysis.study_analysis import StudyAnalysis
from ogi.experiments.plots.chart import Chart, Curve
from ogi.experiments.plots.styles import line_styles
from ogi.experiments.runner.conflicts import all_parameters
from ogi.experiments.spec.plot_options import PlotOptions
from ogi.experiments.store.manifest import StoredSeries

_WIDE_SPREAD = 20  # Values that spread by this factor get a logarithmic axis.


def keys_that_matter(analysis: StudyAnalysis, label: str) -> list[str]:
    """Return the swept keys that change a series. Another policy's parameter does not."""
    records = [
        (values, all_parameters(series) | {"name": series.name})
        for values, comparison in analysis.points
        for series in comparison.series
        if series.label == label
    ]
    keys = []
    for key in analysis.points[0][0]:
        by_other_values = defaultdict(set)
        for values, parameters in records:
            others = tuple(value for other, value in values.items() if other != key)
            by_other_values[others].add(repr(parameters))
        changes_parameters = any(len(seen) > 1 for seen in by_other_values.values())
        if changes_parameters or not key.startswith("policies."):
            keys.append(key)
    return keys


def sweep_chart(analysis: StudyAnalysis, metric: Metric, options: PlotOptions) -> Chart:
    """Chart a curve for each policy, and for each value of the other keys that change it."""
    if not is_quantity(metric):
        raise OgiError(
            f"{metric} is drawn for one experiment, not for a sweep; "
            "pick one from results.experiments"
        )
    first_values, _ = analysis.points[0]
    key = next(iter(first_values))
    places = _places([values[key] for values, _ in analysis.points])
    mattering = cache(partial(keys_that_matter, analysis))
    points: dict[str, dict[float, tuple[float, ...]]] = defaultdict(dict)
    owners: dict[str, StoredSeries] = {}
    baseline = None
    for values, comparison in analysis.points:
        if options.baseline is not None:
            baseline = comparison.baseline(options.baseline)
        for series in comparison.series:
            shown = mattering(series.label) + (mattering(baseline.label) if baseline else [])
            others = {
                other: value for other, value in values.items() if other != key and other in shown
            }
            label = f"{series.label}, {swept_words(others)}" if others else series.label
            final = final_mean(comparison, series, metric, baseline)
            points[label][places[values[key]]] = final.mean, *final.interval
            owners.setdefault(label, series.model_copy(update={"label": label}))

    styles = line_styles(list(owners.values()))
    curves = []
    for label, by_place in points.items():
        x = sorted(by_place)
        means, *band = np.array([by_place[place] for place in x]).T
        curves.append(Curve(label, styles[label], np.array(x), means, np.array(band)))
    least = min(places.values())
    log_x = options.log_x
    if log_x is None:
        log_x = max(places.values()) >= _WIDE_SPREAD * least
    bands = band_caption(analysis.comparisons, metric, options)
    return Chart(
        title=analysis.study.title,
        caption=f"{describe(*analysis.comparisons)}.{bands}",
        x_label=key_label(key),
        y_label=quantity_label(final_quantity(metric), baseline),
        curves=curves,
        options=options.replaced(log_x=log_x and least > 0),
        metric=metric,
        ticks={place: value_label(value) for value, place in places.items()},
    )


def _places(values: list[Any]) -> dict[Any, float]:
    """Numbers stand at their values, and anything else in order."""
    distinct = list(dict.fromkeys(values))
    if any(isinstance(value, str) for value in distinct):
        return {value: float(place) for place, value in enumerate(distinct)}
    return {value: float(value) for value in distinct}
