"""Find the run that a trace is asked for, and play it."""

import math
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from ogi.common import limits
from ogi.common.errors import OgiError, suggestion, warn
from ogi.common.tables import Columns
from ogi.common.validation import count, validated
from ogi.common.words import canonical, option
from ogi.core.engine.tracing import Trace, trace_built_in, trace_users
from ogi.core.engine.user_loop import BlockSimulator, block_size
from ogi.experiments.analysis.comparison import Comparison, matching_label
from ogi.experiments.analysis.estimates import final_values
from ogi.experiments.runner.choice import chosen_workers
from ogi.experiments.runner.conflicts import differences
from ogi.experiments.runner.replay import Replay, play_again
from ogi.experiments.runner.tasks import Task, place_of_fault
from ogi.experiments.setting import Setting
from ogi.experiments.spec.series import Series
from ogi.experiments.spec.study import Experiment, Study
from ogi.experiments.store.manifest import MANIFEST, StoredSeries
from ogi.experiments.store.stored import StoredExperiment, open_study
from ogi.experiments.user_code.function import UserFunction


@dataclass(frozen=True)
class TracedRun:
    experiment: Experiment
    label: str
    run: int
    trace: Trace
    notes: list[str]

    @property
    def columns(self) -> Columns:
        """Columns with a row for each pull, and the arms' names if they have any."""
        names = np.array(self.experiment.arm_names, object)
        if not len(names):
            return self.trace.pulls
        return self.trace.pulls | {"name": names[self.trace.pulls["arm"]]}


def traced_run(study: Study, label: str | None, run: int | str, out: Path) -> TracedRun:
    """Play one run of one policy. The run may be "worst", which is looked for under `out`."""
    experiment, *others = study.experiments
    if others:
        point = dict(list(experiment.point.items())[:1])
        raise OgiError(
            "a trace is of one experiment, so pick a point of the sweep, "
            f"as in {option('set', point)}"
        )
    setting = experiment.setting
    if setting.pulls > limits.TRACE_PULLS:
        raise OgiError(
            f"a run has {setting.pulls:,} pulls, and a trace's limit is {limits.TRACE_PULLS:,}"
        )
    series = _series(experiment, label)
    stored_regret = None
    if canonical(run) == "worst":
        run, stored_regret = _worst_run(experiment, series, out / study.name)
    number = validated(run, count(0, limits.RUNS - 1), option("run"))

    simulation = replace(experiment, metrics=()).simulation(series)
    simulation = replace(simulation, is_watched=True, true_prior=None)
    notes = []
    if isinstance(series.policy, UserFunction):
        policy = series.policy.versions_to_play(in_place=True)[0]
        # The run's whole block is played, since its runs share `rng`.
        block = BlockSimulator(simulation, number // block_size(simulation))
        with policy.blamed(partial(place_of_fault, experiment, block)):
            trace = trace_users(simulation.problem, block, policy.start(), number)
        notes.append(
            f"The mean and sd are those of the spec's {setting.family.title} model, "
            "and not of any model that this policy keeps."
        )
    else:
        trace = trace_built_in(simulation, series.policy, number)
    if stored_regret is not None and not math.isclose(trace.pulls["regret"][-1], stored_regret):
        raise _stale(series, out / study.name)
    return TracedRun(experiment, series.label, number, trace, notes)


def _recorded(experiment: Experiment, series: Series) -> StoredSeries:
    return StoredSeries.model_validate(series.to_manifest(experiment.setting))


def _series(experiment: Experiment, label: str | None) -> Series:
    by_label = {series.label: series for series in experiment.series}
    if label is None and len(by_label) == 1:
        return experiment.series[0]
    recorded = [_recorded(experiment, series) for series in experiment.series]
    match = matching_label(str(label), recorded)
    # A point of a sweep is stored under a label that leaves out the swept parameter.
    extended = [one for one in recorded if one.label.startswith(f"{label}, ")]
    if match is None and len(extended) == 1:
        match = extended[0]
    if match is None:
        raise OgiError(
            f"{option('policy')} must be a label of the spec; {suggestion(label or '', by_label)}"
        )
    return by_label[match.label]


def _worst_run(experiment: Experiment, series: Series, folder: Path) -> tuple[int, float]:
    """Return the stored run with the most regret, and that regret."""
    stored, kept = _stored_series(experiment, series, folder)
    replay = Replay(Task.whole(experiment, series), stored, kept)
    if replay.whole.users_code:
        with chosen_workers(None, None, warn) as workers:
            workers.check([replay.whole])
            play_again([replay], workers)
    if replay.difference:
        raise _stale(series, folder)
    comparison = Comparison(stored, [kept.label])
    regrets = final_values(comparison, kept)
    return int(np.flatnonzero(comparison.shared)[regrets.argmax()]), float(regrets.max())


def _stored_series(
    experiment: Experiment, series: Series, folder: Path
) -> tuple[StoredExperiment, StoredSeries]:
    """Find the series by its setting and parameters, since a sweep leaves some out of labels."""
    wanted = _recorded(experiment, series)
    points = open_study(folder).points if (folder / MANIFEST).exists() else []
    for _, stored in points:
        if Setting.from_manifest(stored.manifest.spec.setting) != experiment.setting:
            continue
        for kept in sorted(stored.manifest.series, key=lambda kept: kept.label != series.label):
            if kept.parts and not differences(kept, wanted):
                return stored, kept
    raise OgiError(
        f"the worst run is found in stored results, but {folder} has none of '{series.label}' in "
        f"this setting; simulate first, or say where they are with {option('out')}"
    )


def _stale(series: Series, folder: Path) -> OgiError:
    return OgiError(
        f"the runs of '{series.label}' in {folder} no longer replay as they were stored, so their "
        "worst is unknown. The policy, the world or their data have changed; simulate again"
    )
