"""A task is a block of runs of one series. It needs nothing but itself, and returns a finished part."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ogi.engine.loop import Heartbeat, Player
from ogi.engine.user_loop import block_size, compile_steps, play_block
from ogi.engine.world import Outcome
from ogi.errors import OgiError
from ogi.families.setting import Setting
from ogi.spec.series import Series
from ogi.store.parts import Cube, FinishedPart, encode
from ogi.user_code.policy import UserPolicy

_SHORTEST_SECONDS, _MOST_TASKS_PER_SERIES, _LONGEST_SECONDS = 0.25, 400, 60.0
_MOST_ROWS = 250_000


@dataclass(frozen=True)
class Task:
    setting: Setting
    series: Series
    runs: range

    @property
    def is_users(self) -> bool:
        return isinstance(self.series.policy, UserPolicy)

    @property
    def seconds(self) -> float:
        """A rough guess."""
        policy, setting = self.series.policy, self.setting
        per_pull = (
            30.0 + 10.0 * setting.arms if isinstance(policy, UserPolicy) else policy.nanoseconds_per_pull(setting)
        )
        return len(self.runs) * (setting.horizon * per_pull + 100.0 * (setting.arms + len(setting.checkpoints))) * 1e-9

    def run(self, heartbeat: Heartbeat) -> FinishedPart:
        """The clock starts after compiling, which is no cost of the policy's."""
        policy, setting = self.series.policy, self.setting
        if isinstance(policy, UserPolicy):
            compile_steps(setting)
            started = time.thread_time()
            outcome = self._play_users(policy, heartbeat)
        else:
            player = Player(setting, policy.build(setting), policy.counts_pending, self.runs)
            started = time.thread_time()
            try:
                outcome = player.play(heartbeat)
            except ArithmeticError as error:
                raise OgiError(f"{self.series.label} cannot play this experiment: {error}") from error
        at_horizon = {"mean": outcome.means, "pulls": outcome.pulls.astype(np.int64), "reward": outcome.rewards}
        cubes = {
            "regret": Cube({"t": setting.checkpoints}, {"regret": outcome.regret}),
            "arms": Cube({"arm": range(setting.arms)}, at_horizon),
        }
        return encode(self.series.label, self.runs, cubes, time.thread_time() - started)

    def _play_users(self, policy: UserPolicy, heartbeat: Heartbeat) -> Outcome:
        size = block_size(self.setting)
        numbers = range(self.runs.start // size, math.ceil(self.runs.stop / size))
        with policy.blamed():
            blocks = [play_block(self.setting, *policy.start(), number, heartbeat) for number in numbers]
        wanted = slice(self.runs.start % size, self.runs.start % size + len(self.runs))
        return Outcome(*(np.concatenate(grids)[wanted] for grids in zip(*blocks, strict=True)))


def cut_into_tasks(setting: Setting, series: Series, runs: int, missing: list[range]) -> Iterator[Task]:
    """The cuts depend on the experiment alone, so any number of workers, resumed or not, writes the same files."""
    one_run = Task(setting, series, range(1))
    seconds = min(max(one_run.seconds * runs / _MOST_TASKS_PER_SERIES, _SHORTEST_SECONDS), _LONGEST_SECONDS)
    most = min(seconds / one_run.seconds, _MOST_ROWS / max(setting.arms, len(setting.checkpoints)))
    unit = block_size(setting) if one_run.is_users else 1
    size = unit * max(1, math.ceil(runs / math.ceil(runs / most) / unit))
    for gap in missing:
        for start in range(gap.start - gap.start % size, gap.stop, size):
            yield Task(setting, series, range(max(start, gap.start), min(start + size, gap.stop)))
