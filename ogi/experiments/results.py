"""`Results` gives stored runs to Python, as tables and figures."""

from __future__ import annotations

import html
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow as pa

from ogi.common.errors import OgiError, as_labels
from ogi.common.public import public
from ogi.common.tables import Table, as_records
from ogi.common.validation import one_of, validated
from ogi.core.metrics import FIGURES, METRICS, WEIGHTED_REGRET
from ogi.experiments.analysis.estimates import curve_columns, summary_table
from ogi.experiments.analysis.stopping import stopping_rule
from ogi.experiments.analysis.study_analysis import StudyAnalysis
from ogi.experiments.analysis.trial import trial_of
from ogi.experiments.store.stored import StoredStudy

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_Metric = one_of(METRICS)
_Figure = one_of(FIGURES)
_FinalMetric = one_of([name for name, metric in METRICS.items() if not metric.is_by_arm])


class Results:
    """The results of one spec, from `ogi.simulate` or `ogi.load`.

    In a sweep, each table starts with a column for each swept key. `regret` and `arms` hold every
    finished run, while `summary`, `curve` and `plot` use the runs that the policies share.

    Attributes:
        name, folder: The spec's name, and where the results are stored, if they are.
        notes: What to know before trusting the numbers, such as that they are unfinished.
    """

    def __init__(self, study: StoredStudy) -> None:
        self._study = study
        self._analysis = StudyAnalysis(study)
        self.name = study.name
        self.folder = study.folder
        self.notes = self._analysis.notes

    @cached_property
    def regret(self) -> pd.DataFrame:
        """A table with the columns policy, run, t, regret."""
        return self._table("regret")

    @cached_property
    def posterior_regret(self) -> pd.DataFrame:
        """A table with the columns policy, run, t, posterior_regret, where that applies."""
        return self._table("posterior_regret")

    @cached_property
    def weighted_regret(self) -> pd.DataFrame:
        """A table with the columns policy, run, t, weighted_regret, for the series with twins."""
        return self._table("weighted_regret")

    @cached_property
    def arms(self) -> pd.DataFrame:
        """A table with each arm of each run at the horizon.

        Its columns are policy, run, arm, the true mean, the pulls, the summed reward, and any name
        from a file of arms.
        """
        return self._table("arms")

    @property
    def experiments(self) -> list[Results]:
        """Each point of a sweep on its own."""
        specs = [(stored.manifest.spec, stored) for _, stored in self._study.points]
        return [
            Results(StoredStudy(spec.name, spec.title, stored.folder, [({}, stored)]))
            for spec, stored in specs
        ]

    @public
    def summary(
        self,
        baseline: str | None = None,
        *,
        metric: str | Callable[..., Any] = "regret",
        control: int | str | None = None,
        level: float = 0.05,
        null: Mapping[str, Any] | None = None,
        stop: Mapping[str, float] | None = None,
    ) -> pd.DataFrame:
        """Return final regret, with a row for each policy.

        Args:
            baseline: A policy's label. Adds the differences from it, paired run by run.
            metric: One of the spec's `metrics` or your own function, as in `curve`. The mean, the
                quantiles and the differences are then its own.
            control: An arm's number or name. Adds `reward` and `rejects`, with their standard
                errors, as of a trial against that arm.
            level: The level of that trial's test.
            null: The swept values at which the best other arm equals the control, as in
                {"means.1": 0.3}. The test is then calibrated there, and `critical` is its cut-off.
            stop: A rule such as {"p_best": 0.95}. Adds `stopped`, `stop_step`, `stop_regret` with
                `stop_regret_se`, and `wrong`.

        Example:
            results.summary(baseline="Thompson")
        """
        rule = None if stop is None else stopping_rule(stop)
        trial = trial_of(control, level, null)
        if not callable(metric):
            metric = validated(metric, _FinalMetric, "metric")
        return pd.DataFrame(self._analysis.summary(baseline, trial, rule, metric=metric))

    @public
    def curve(self, metric: str | Callable[..., Any] = "regret") -> pd.DataFrame:
        """Return a metric's mean over the runs, at each checkpoint.

        The columns are policy, t, mean and se, and for "pulls" also arm.

        Args:
            metric: "regret", one of the spec's `metrics`, or your own function. That is called on
                some runs at a time, and returns an array of shape (runs, checkpoints). Its argument
                has the arrays `t`, `means` (runs, arms), `regret` (runs, checkpoints) and, if the
                spec stores it, `pulls` (runs, checkpoints, arms).

        Example:
            results.curve("best_arm")
        """
        self._analysis.require_runs()
        if not callable(metric):
            metric = validated(metric, _Metric, "metric")
        points = self._analysis.points
        columns = [
            values | curve_columns(one, series, metric)
            for values, one in points
            for series in one.series
        ]
        return pd.DataFrame([record for own in columns for record in as_records(own)])

    @public
    def plot(
        self,
        ax: Axes | None = None,
        metric: str | Callable[..., Any] = "regret",
        *,
        baseline: str | None = None,
        policies: Sequence[str] = (),
        log_x: bool | None = None,
        log_y: bool | None = None,
        ylim: Sequence[float] | None = None,
        bound: bool | None = None,
        bands: bool | None = None,
        control: int | str | None = None,
        math: bool | None = None,
        legend: bool = True,
        null: Mapping[str, Any] | None = None,
        stop: Mapping[str, float] | None = None,
    ) -> Axes:
        """Draw a line for each policy, over time or against a swept value, and return the axes.

        Args:
            ax: Axes to draw on, in their own style. Without them, new ones are made and given a
                heading.
            metric: "regret", "distribution", "rejects", "stopping", "heat_map", one of the
                spec's `metrics`, or your own function, as in `curve`.
            baseline: A policy's label. Draws the differences from it.
            policies: Only the policies with these labels.
            log_x, log_y, ylim, bound, bands, control, math, null, stop: As in a spec's `plot`,
                which gives their defaults.
            legend: False leaves the legend out, for panels that share one.

        Example:
            results.plot(ax, metric="best_arm").set_title("Ten arms")
        """
        from matplotlib.axes import Axes

        from ogi.experiments.plots.charts import options_for, study_chart
        from ogi.experiments.plots.drawing import on_axes

        if not (ax is None or isinstance(ax, Axes)):
            raise OgiError(f"ax must be Matplotlib axes or None, not {ax!r:.60}")
        analysis = StudyAnalysis(self._study, as_labels(policies))
        analysis.require_runs()
        if bound and (baseline is not None or self._study.is_sweep):
            raise OgiError(
                "a bound is on regret over time, so it goes with neither a baseline nor a sweep"
            )
        first = analysis.points[0][1]
        looks = {"log_x": log_x, "log_y": log_y, "ylim": ylim, "bands": bands, "math": math}
        contents = {"bound": bound, "control": control, "null": null, "stop": stop}
        options = options_for(first, looks | contents)
        options = options.replaced(baseline=baseline)
        if not callable(metric):
            metric = validated(metric, _Figure, "metric")
        drawing = study_chart(analysis, metric, options)
        return on_axes(drawing, ax or _new_axes(), with_heading=ax is None, with_legend=legend)

    def _table(self, name: str) -> pd.DataFrame:
        wanted = [
            (values, stored, [series for series in stored.manifest.series if not series.retired])
            for values, stored in self._study.points
        ]
        has_twins = any(series.has_twins for *_, current in wanted for series in current)
        frames = []
        for values, stored, current in wanted:
            if name == WEIGHTED_REGRET and has_twins:
                current = [series for series in current if series.has_twins]
            parts = [content for series in current for _, content in stored.tables(series, name)]
            if parts:
                frame = pa.concat_tables(parts).to_pandas()
                names = stored.manifest.spec.arm_names
                if names and "arm" in frame:
                    frame["name"] = frame["arm"].map(dict(enumerate(names)))
                frames.append(frame.assign(**values)[[*values, *frame.columns]])
        if not frames:
            self._analysis.require_runs()
        return pd.concat(frames, ignore_index=True)

    def _summary_table(self) -> Table:
        return summary_table(self._analysis.summary())

    def __repr__(self) -> str:
        if not self._analysis.points:
            return f"<ogi.Results {self.name}: no finished runs>"
        return f"{self._study.title}\n{self._summary_table().text()}"

    def _repr_html_(self) -> str | None:
        if not self._analysis.points:
            return None
        return f"<p><b>{html.escape(self._study.title)}</b></p>\n{self._summary_table().html()}"


def _new_axes() -> Any:
    from matplotlib import pyplot

    return pyplot.subplots(layout="constrained")[1]
