"""Stored runs of users' code are played again and compared, before any is reused.

Nothing else could tell whether that code, or all that it reads, is unchanged.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ogi.common.types import Progress
from ogi.experiments.runner.agreement import Tables, basic_tables, differing_runs
from ogi.experiments.runner.tasks import Task
from ogi.experiments.runner.workers import Workers
from ogi.experiments.store.manifest import BASIC_TABLES, Part, StoredSeries
from ogi.experiments.store.parts import FinishedPart
from ogi.experiments.store.stored import StoredExperiment


@dataclass
class Replay:
    """One stored series, and the task that should give the same runs."""

    whole: Task
    stored: StoredExperiment
    series: StoredSeries
    # A block that differs from the stored one, and what the replay gave in its place.
    difference: tuple[Task, Tables] | None = None
    repeats: bool = True  # False if a second replay of that block differs from the first.

    def pieces(self, is_sample: bool) -> list[tuple[Task, Part]]:
        """Return what to play: every part, or as a sample the first block of the last part."""
        pieces = [(replace(self.whole, runs=part.runs), part) for part in self.series.parts]
        if not is_sample:
            return pieces
        return [(task.block_at(part.start), part) for task, part in pieces[-1:]]

    def compare(self, task: Task, part: Part, finished: FinishedPart) -> None:
        before = {name: self.stored.table(self.series, part, name) for name in BASIC_TABLES}
        after = basic_tables(finished)
        differs = differing_runs(before, after, task.runs)
        if differs.any():
            self.difference = task.block_at(task.runs[differs.argmax()]), after

    def compare_repeat(self, finished: FinishedPart) -> None:
        assert self.difference
        block, first_replay = self.difference
        self.repeats = not differing_runs(first_replay, basic_tables(finished), block.runs).any()


def play_again(
    replays: Sequence[Replay],
    workers: Workers,
    progress: Progress = lambda share: None,
    is_sample: bool = False,
) -> None:
    """Play each series until a run differs, and then find out whether its code repeats at all."""
    pieces = [(replay, *piece) for replay in replays for piece in replay.pieces(is_sample)]
    compared = 0

    def unsettled() -> Iterator[tuple[Task, tuple[Replay, Task, Part]]]:
        for replay, task, part in pieces:
            if not replay.difference:
                yield task, (replay, task, part)

    def compare(piece: tuple[Replay, Task, Part], finished: FinishedPart) -> None:
        nonlocal compared
        replay, task, part = piece
        replay.compare(task, part, finished)
        compared += 1
        progress(compared / len(pieces))

    workers.run(unsettled(), compare)
    repeats = [(replay.difference[0], replay) for replay in replays if replay.difference]
    workers.run(repeats, Replay.compare_repeat)
