"""A *pilot* plays a few runs with their twins, to decide whether twins help a series.

A choice from the series' own runs would bias its estimate, so a pilot has runs of its own. It
depends on the series alone, and its decision is stored.
"""

from dataclasses import replace
from itertools import chain

from ogi.common import limits
from ogi.experiments.runner.plan import MissingRuns, Plan, without_repeats
from ogi.experiments.runner.tasks import PILOT_TABLE
from ogi.experiments.runner.workers import Note, Workers
from ogi.experiments.store.parts import FinishedPart, as_numpy, decode

_FEWEST_RUNS = 100  # An experiment with fewer gets no twins.
_PILOT_RUNS = range(2 * limits.RUNS, 2 * limits.RUNS + 100)  # No experiment reaches these.
_MOST_SHARE = 0.9  # Of the plain variance.


def pilots_of(plan: Plan) -> list[MissingRuns]:
    """Return the pilot of each series that awaits its decision."""
    by_experiment = [
        [
            _as_pilot(missing)
            for missing in of_experiment
            if missing.series.has_twins is None and missing.series.label not in reuse.outdated
        ]
        for reuse, of_experiment in zip(plan.reuses, plan.missing_runs(), strict=True)
        if reuse.experiment.allows_twins and reuse.experiment.runs >= _FEWEST_RUNS
    ]
    return list(chain.from_iterable(without_repeats(by_experiment)))


def _as_pilot(missing: MissingRuns) -> MissingRuns:
    task = replace(missing.whole, runs=_PILOT_RUNS, has_twins=True, is_pilot=True)
    return missing._replace(whole=task, gaps=[_PILOT_RUNS])


def decide_on_twins(plan: Plan, workers: Workers, note: Note) -> None:
    """Play the pilots, and say which of the user's policies will be played in twins."""
    workers.run([(pilot.whole, pilot) for pilot in pilots_of(plan)], _decide)
    labels = [
        missing.series.label
        for missing in chain.from_iterable(plan.missing_runs())
        if missing.gaps and missing.whole.has_twins and missing.whole.is_users
    ]
    for label in dict.fromkeys(labels):
        note(
            f"'{label}' plays each run once more, in a twin whose best arms pay less, for weighted "
            "regret. To turn that off, add `estimate: sample` to the spec"
        )


def _decide(pilot: MissingRuns, finished: FinishedPart) -> None:
    table = decode(finished.files[PILOT_TABLE])
    plain, weighted = (as_numpy(table[column]).mean() for column in ("plain", "weighted"))
    for one in [pilot, *pilot.copies]:
        one.series.has_twins = bool(weighted < _MOST_SHARE * plain)
