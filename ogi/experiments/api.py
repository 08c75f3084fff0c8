"""Simulate, trace and load experiments from Python."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from ogi.common.errors import OgiError, as_labels, warn
from ogi.common.public import public
from ogi.experiments.analysis.study_analysis import StudyAnalysis
from ogi.experiments.results import Results
from ogi.experiments.runner.choice import chosen_workers
from ogi.experiments.runner.execution import Job, execute, writing
from ogi.experiments.runner.warm_up import warm_up
from ogi.experiments.spec.study import read_study
from ogi.experiments.store.stored import open_study, result_folders
from ogi.experiments.traced_run import traced_run


@public
def simulate(
    spec: str | PathLike[str] | Mapping[str, Any],
    out: str | PathLike[str] | None = None,
    jobs: int | None = None,
    *,
    runs: int | None = None,
    horizon: int | None = None,
    seed: int | None = None,
    set: Mapping[str, Any] | None = None,
    scheduler: Any = None,
    overwrite: bool = False,
    redo: Sequence[str] = (),
    resume: bool = False,
) -> Results:
    """Run an experiment, or finish or extend a stored one.

    Args:
        spec: A path, a shipped config's name, or a dict, whose policies and world may be callables.
        out: A folder. Results go to `out/<name>`, adding to what is there. Without it they stay in
            memory.
        jobs: The workers on this machine. By default there is one for each core. A backend
            that is set by `joblib.parallel_config` is used in their place.
        runs, horizon, seed: In place of the spec's.
        set: Other changes to the spec, by dotted keys, such as {"prior.sd": 2}.
        scheduler: A Dask client, or the address of a scheduler, to send the work to.
        overwrite: Discard the stored results first.
        redo: Discard those of the policies with these labels or names first.
        resume: Trust the stored runs of your own code, once a block of each series has been
            played again. By default they are all played again and compared.

    Example:
        >>> spec = {"family": "bernoulli", "arms": 3, "horizon": 9, "policies": ["ogi", "thompson"]}
        >>> simulate(spec, runs=100).summary()["policy"].tolist()
        ['OGI(1)', 'Thompson']
    """
    given = {"runs": runs, "horizon": horizon, "seed": seed}
    flags = {key: value for key, value in given.items() if value is not None}
    study = read_study(spec, _changes({**(set or {}), **flags}))
    folder = None if out is None else Path(out).expanduser()
    job = Job([study], folder, warn, overwrite, as_labels(redo), resume)
    with chosen_workers(jobs, scheduler, warn) as workers, job.planned(workers):
        (plan,) = job.plans
        warm_up([plan], workers, warn)
        execute(plan, workers, warn)
        results = Results(plan.stored())
        if folder:
            with writing(plan):
                StudyAnalysis(plan.stored()).save_summaries()
    warn(*results.notes)
    return results


@public
def trace(
    spec: str | PathLike[str] | Mapping[str, Any],
    policy: str | None = None,
    run: int | str = 0,
    *,
    out: str | PathLike[str] = "results",
    set: Mapping[str, Any] | None = None,
    plot: str | PathLike[str] | None = None,
) -> pd.DataFrame:
    """Play one run of one policy, and return a row for each of its pulls.

    Args:
        spec, set: As in `simulate`.
        policy: Its label, if the spec has several.
        run: The run's number from 0, or "worst".
        out: The folder that `simulate` was given, in which the worst run is looked for.
        plot: A file to draw the run in.

    Returns:
        The columns `t`, `arm`, `reward`, the `regret` so far, and that arm's `mean`, `sd` and
        `score` when it was chosen. Its `attrs` hold the number of the "run", and any "notes".

    Example:
        >>> spec = {"family": "bernoulli", "means": [0, 1], "horizon": 9, "policies": ["ogi"]}
        >>> trace(spec)["arm"].tolist()[-3:]
        [1, 1, 1]
    """
    traced = traced_run(read_study(spec, _changes(set or {})), policy, run, Path(out).expanduser())
    if plot is not None:
        from ogi.common.plots.canvas import draw_to
        from ogi.experiments.plots.trace import trace_figure

        draw_to(plot, trace_figure, traced)
    frame = pd.DataFrame(traced.columns)
    frame.attrs = {"run": traced.run, "notes": traced.notes}
    return frame


@public
def load(folder: str | PathLike[str]) -> Results:
    """Open stored results. An `OgiWarning` tells if they are unfinished or damaged.

    Args:
        folder: That of one experiment or one sweep.

    Example:
        ogi.load("results/gaussian_long").summary()
    """
    found = result_folders(Path(folder).expanduser())
    if len(found) > 1:
        raise OgiError(
            f"{folder} holds several experiments; load one of {', '.join(map(str, found))}"
        )
    results = Results(open_study(found[0]))
    warn(*results.notes)
    return results


def _changes(by_key: Mapping[str, Any]) -> list[tuple[str, Any, str]]:
    return [(str(key), value, f"the argument {key}") for key, value in by_key.items()]
