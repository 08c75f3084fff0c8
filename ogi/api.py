"""Simulating and loading from Python."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow as pa

from ogi.analysis.bounds import lower_bound
from ogi.analysis.estimates import summary_table
from ogi.analysis.findings import Findings
from ogi.errors import OgiError, OgiWarning
from ogi.runner.execution import execute, planned, workers
from ogi.spec.study import Source, read_study
from ogi.store.stored import StoredStudy, open_study, result_folders

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Results:
    """The results of one spec. In a sweep, each table starts with a column for each swept key.

    `regret` and `arms` hold every finished run. `summary` and `plot` use the runs that the policies share.
    """

    def __init__(self, study: StoredStudy) -> None:
        self._study, self._findings = study, Findings(study)
        self.name, self.folder, self.notes = study.name, study.folder, self._findings.notes

    @cached_property
    def regret(self) -> pd.DataFrame:
        """policy, run, t, regret."""
        return self._table("regret")

    @cached_property
    def arms(self) -> pd.DataFrame:
        """policy, run, arm, mean (true), pulls, reward (summed), at the horizon."""
        return self._table("arms")

    @property
    def experiments(self) -> list["Results"]:
        """Each point of a sweep on its own."""
        specs = [(stored.manifest.spec, stored) for _, stored in self._study.points]
        return [Results(StoredStudy(spec.name, spec.title, stored.folder, [({}, stored)])) for spec, stored in specs]

    def summary(self, baseline: str | None = None) -> pd.DataFrame:
        """Final regret, a row for each policy. With a `baseline` label, also the paired differences from it."""
        return pd.DataFrame(self._findings.summary(baseline))

    def plot(
        self,
        ax: "Axes | None" = None,
        *,
        baseline: str | None = None,
        policies: Sequence[str] = (),
        log_x: bool | None = None,
        bound: bool = False,
    ) -> "Axes":
        """Mean regret over time or, for a sweep, final regret against the swept value. Returns the axes."""
        from matplotlib import pyplot

        from ogi.plots.regret import regret_chart, sweep_chart

        findings = Findings(self._study, _labels(policies))
        findings.require_runs()
        first = findings.points[0][1]
        if bound and (baseline is not None or self._study.is_sweep):
            raise OgiError("a bound is on regret over time, so it goes with neither a baseline nor a sweep")
        if self._study.is_sweep:
            chart = sweep_chart(findings, baseline)
        else:
            log_x = first.plot.log_x if log_x is None else log_x
            chart = regret_chart(first, baseline, log_x, lower_bound(first.setting) if bound else None)
        return chart.draw(ax or pyplot.subplots(layout="constrained")[1])

    def _table(self, name: str) -> pd.DataFrame:
        frames = []
        for values, stored in self._study.points:
            current = [series for series in stored.manifest.series if not series.retired]
            if parts := [content for series in current for _, content in stored.tables(series, name)]:
                frame = pa.concat_tables(parts).to_pandas()
                frames.append(frame.assign(**values)[[*values, *frame.columns]])
        if not frames:
            self._findings.require_runs()
        return pd.concat(frames, ignore_index=True)

    def __repr__(self) -> str:
        if not self._findings.points:
            return f"<ogi.Results {self.name}: no finished runs>"
        heading, *rows = summary_table(self._findings.summary()).cells()
        return f"{self._study.title}\n{pd.DataFrame(rows, columns=heading).to_string(index=False)}"


def simulate(
    spec: Source,
    out: str | PathLike[str] | None = None,
    jobs: int | None = None,
    *,
    runs: int | None = None,
    horizon: int | None = None,
    seed: int | None = None,
    set: Mapping[str, Any] | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    redo: Sequence[str] = (),
) -> Results:
    """Run a spec: a path, a shipped config's name, or a dict whose policies may be callables.

    Results stay in memory, unless `out` is given: then they go to `out/<name>`, adding to what is there.
    The other arguments are those of `ogi simulate`; `set` maps dotted keys to values.
    """
    flags = {key: value for key, value in {"runs": runs, "horizon": horizon, "seed": seed}.items() if value is not None}
    study = read_study(spec, [(key, value, f"the argument {key}") for key, value in {**(set or {}), **flags}.items()])
    folder = None if out is None else Path(out).expanduser()
    with workers(jobs, scheduler, _warn) as team, planned([study], folder, overwrite, _labels(redo)) as (plan,):
        execute(plan, team)
        results = Results(plan.stored())
        if folder:
            Findings(plan.stored()).save_summaries()
    _warn(*results.notes)
    return results


def load(folder: str | PathLike[str]) -> Results:
    """Open stored results. An `OgiWarning` tells if they are unfinished or damaged."""
    found = result_folders(Path(folder).expanduser())
    if len(found) > 1:
        raise OgiError(f"{folder} holds several experiments; load one of {', '.join(map(str, found))}")
    results = Results(open_study(found[0]))
    _warn(*results.notes)
    return results


def _labels(labels: Iterable[str]) -> list[str]:
    return [labels] if isinstance(labels, str) else list(labels)


def _warn(*notes: str) -> None:
    for note in notes:
        warnings.warn(note, OgiWarning, stacklevel=3)
