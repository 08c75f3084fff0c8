"""Some stored runs are played again, to see whether a user's code still does what it did."""

from dataclasses import replace

import numpy as np

from ogi.core.engine.user_loop import block_size
from ogi.experiments.runner.tasks import Task, tables_of
from ogi.experiments.store.manifest import Part, StoredSeries
from ogi.experiments.store.parts import as_numpy
from ogi.experiments.store.stored import StoredExperiment

_MOST_RUNS = 256
_SECONDS = 0.5
_PARTS_AFTER_AN_EDIT = 4


def replays_alike(
    whole: Task, stored: StoredExperiment, series: StoredSeries, was_edited: bool
) -> bool:
    """Tell whether stored runs come out the same again.

    The first stored block is played, and after an edit also the last blocks of a few parts.
    """
    if whole.is_users:
        size = block_size(whole.simulation)
    else:
        size = int(np.clip(_SECONDS / whole.seconds_per_run, 1, _MOST_RUNS))
    first = series.parts[0]
    samples = {range(first.start, min(first.stop, (first.start // size + 1) * size)): first}
    if was_edited:
        spacing = max(1, len(series.parts) // _PARTS_AFTER_AN_EDIT)
        for part in series.parts[::-spacing]:
            last_block = (part.stop - 1) // size * size
            samples[range(max(part.start, last_block), part.stop)] = part
    regret_only = replace(whole.experiment, metrics=())
    return all(
        _is_alike(replace(whole, experiment=regret_only, runs=runs), stored, series, part)
        for runs, part in samples.items()
    )


def _is_alike(task: Task, stored: StoredExperiment, series: StoredSeries, part: Part) -> bool:
    outcome, _ = task.play()
    rows = slice(task.runs.start - part.start, task.runs.stop - part.start)
    for name, replayed in tables_of(outcome, task.experiment.setting, ()).items():
        table = stored.table(series, part, name)
        for column, values in replayed.values.items():
            before = as_numpy(table[column]).reshape(part.stop - part.start, -1)[rows]
            # Another processor may round a true mean differently.
            if not np.allclose(values, before, 0.0, 1e-12 * abs(before).max()):
                return False
    return True
