"""A task: some runs of one series. It needs nothing but itself, and returns a finished part."""

import math
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from ogi.common import limits
from ogi.common.errors import OgiError
from ogi.common.words import swept_words
from ogi.core.engine.loop import play_runs
from ogi.core.engine.simulation import Heartbeat, Simulation, seconds_per_run
from ogi.core.engine.user_loop import BlockSimulator, block_size
from ogi.core.environment.outcome import Outcome, joined, metric_of
from ogi.core.environment.twin_pilot import pilot_checkpoints, squared_errors
from ogi.core.metrics import METRICS
from ogi.core.policies.config import PolicyConfig
from ogi.experiments.setting import Setting
from ogi.experiments.spec.series import Series
from ogi.experiments.spec.study import Experiment
from ogi.experiments.store.parts import FinishedPart, TableValues, encode
from ogi.experiments.user_code.function import UserFunction

_SHORTEST_SECONDS = 0.25
_MOST_TASKS_PER_SERIES = 400
_LONGEST_SECONDS = 60.0
_MOST_ROWS = 500_000
PILOT_TABLE = "squared_errors"


@dataclass(frozen=True)
class Task:
    experiment: Experiment
    series: Series
    runs: range
    has_twins: bool = False
    is_pilot: bool = False  # If so, its part has only the table that says whether twins help.

    @staticmethod
    def whole(experiment: Experiment, series: Series) -> "Task":
        """Return the task of all the series' runs. The other series need not travel with it."""
        return Task(replace(experiment, series=[series]), series, range(experiment.runs))

    @property
    def tables(self) -> tuple[str, ...]:
        return self.experiment.tables(self.has_twins)

    @property
    def rows_per_run(self) -> int:
        setting = self.experiment.setting
        widths = [setting.arms if METRICS[name].is_by_arm else 1 for name in self.tables]
        return setting.arms + len(setting.checkpoints) * sum(widths)

    @property
    def is_users(self) -> bool:
        return isinstance(self.series.policy, UserFunction)

    @property
    def users_code(self) -> list[UserFunction]:
        world = self.experiment.world
        both = [self.series.policy, world and world.function]
        return [function for function in both if isinstance(function, UserFunction)]

    @property
    def whose_code(self) -> str:
        """How a message about this series names the user's code in it."""
        if self.is_users and self.experiment.world:
            return "its code or the world's code"
        if self.is_users:
            return "its code"
        return "the world's code"

    def block_at(self, run: int) -> "Task":
        """Return the task of those of its runs that lie in the same block as this one."""
        size = block_size(self.simulation)
        start = run - run % size
        runs = range(max(start, self.runs.start), min(start + size, self.runs.stop))
        return replace(self, runs=runs)

    @property
    def simulation(self) -> Simulation:
        simulation = replace(self.experiment.simulation(self.series), is_weighted=self.has_twins)
        if not self.is_pilot:
            return simulation
        runs_at_once = min(simulation.runs_at_once, len(self.runs))
        checkpoints = pilot_checkpoints(simulation.problem.horizon)
        return replace(simulation, checkpoints=checkpoints, metrics=(), runs_at_once=runs_at_once)

    @cached_property
    def seconds_per_run(self) -> float:
        """A rough guess, which sets the size of tasks and moves the progress bar."""
        world = self.experiment.world
        policy = self.series.policy
        problem = self.series.problem(self.experiment.setting)
        seconds = seconds_per_run(policy if isinstance(policy, PolicyConfig) else None, problem)
        seconds *= 1 + self.has_twins
        seconds += 1e-7 * self.rows_per_run
        if world:
            steps = 1 if world.is_steady else problem.horizon
            seconds += 3e-5 + 1e-8 * problem.arms * steps
        return seconds + 2e-6 * self.experiment.beliefs_per_run

    def run(self, heartbeat: Heartbeat, in_place: bool = False) -> FinishedPart:
        """Play the runs, and return them as a part that is ready to store.

        `in_place` says that no other task is running, and that this is the caller's process.
        """
        if self.is_pilot:
            outcome, seconds = self._play(self.simulation, heartbeat)
            of_twins, _ = self._play(self.simulation.twin, heartbeat)
            plain, weighted = squared_errors(outcome, of_twins)
            tables = {PILOT_TABLE: TableValues({}, {"plain": plain, "weighted": weighted})}
        else:
            outcome, seconds = self.play(heartbeat, in_place)
            tables = tables_of(outcome, self.experiment.setting, self.tables)
        return encode(self.series.label, self.runs, tables, seconds)

    def play(
        self, heartbeat: Heartbeat = lambda steps: None, in_place: bool = False
    ) -> tuple[Outcome, float]:
        """Return the runs' outcome and their CPU seconds, which leave out compiling."""
        simulation = self.simulation
        outcome, seconds = self._play(simulation, heartbeat, in_place)
        if not self.has_twins:
            return outcome, seconds
        of_twins, twins_seconds = self._play(simulation.twin, heartbeat)
        weighted = outcome.weighted_regret + of_twins.weighted_regret
        return outcome._replace(weighted_regret=weighted), seconds + twins_seconds

    def _play(
        self, simulation: Simulation, heartbeat: Heartbeat, in_place: bool = False
    ) -> tuple[Outcome, float]:
        policy = self.series.policy
        if isinstance(policy, UserFunction):
            return self._play_users(policy, simulation, heartbeat, in_place)
        try:
            return play_runs(simulation, policy.build(simulation.problem), self.runs, heartbeat)
        except ArithmeticError as error:
            raise OgiError(f"{self.series.label} cannot play this experiment: {error}") from error

    def _play_users(
        self, policy: UserFunction, simulation: Simulation, heartbeat: Heartbeat, in_place: bool
    ) -> tuple[Outcome, float]:
        size = block_size(simulation)
        outcomes = []
        seconds = 0.0
        for number in range(self.runs.start // size, math.ceil(self.runs.stop / size)):
            *for_the_caller, for_results = policy.versions_to_play(in_place)
            for version in for_the_caller:
                with suppress(Exception):  # It may rely on starting afresh.
                    BlockSimulator(simulation, number).play(version.start(), heartbeat)
            block = BlockSimulator(simulation, number)
            with policy.blamed(partial(place_of_fault, self.experiment, block)):
                outcome, block_seconds = block.play(for_results.start(), heartbeat)
            outcomes.append(outcome)
            seconds += block_seconds
        first_row = self.runs.start % size
        return joined(outcomes, slice(first_row, first_row + len(self.runs))), seconds


def place_of_fault(experiment: Experiment, block: BlockSimulator) -> str:
    """Return the end of a message about a user's policy: its step, runs and sweep point."""
    runs = block.runs
    if runs.start < experiment.runs:
        runs = runs[: experiment.runs - runs.start]
    words = f"step {block.t:,} of runs {runs[0]:,} to {runs[-1]:,}" if block.t else "the start"
    if block.t and runs.start >= limits.RUNS:
        words = f"step {block.t:,} of the pilot runs"
    if experiment.point:
        words += f", with {swept_words(experiment.point)}"
    if block.simulation.is_twin:
        words += "; these were twins, whose best arms pay less, and `estimate: sample` plays none"
    return f" (at {words})"


def cut_into_tasks(whole: Task, missing: list[range]) -> Iterator[Task]:
    """Yield tasks for the missing runs.

    The cuts depend on the experiment alone, so any number of workers, resumed or not, writes the
    same files.
    """
    runs = len(whole.runs)
    per_run = whole.seconds_per_run
    seconds = min(max(per_run * runs / _MOST_TASKS_PER_SERIES, _SHORTEST_SECONDS), _LONGEST_SECONDS)
    most = min(seconds / per_run, _MOST_ROWS / whole.rows_per_run)
    if whole.is_users:
        unit = block_size(whole.simulation)
    else:
        unit = 1
    size = unit * max(1, math.ceil(runs / math.ceil(runs / most) / unit))
    for gap in sorted(missing, key=lambda gap: gap.start):
        for start in range(gap.start - gap.start % size, gap.stop, size):
            yield replace(whole, runs=range(max(start, gap.start), min(start + size, gap.stop)))


def tables_of(
    outcome: Outcome, setting: Setting, metrics: Collection[str]
) -> dict[str, TableValues]:
    """Lay out the arms at the horizon, and each of the metrics."""
    arms = range(setting.arms)
    at_horizon = {
        "mean": outcome.means,
        "pulls": outcome.pulls.astype(np.int64),
        "reward": outcome.rewards,
    }
    if setting.stores_best_pulls:
        at_horizon["best_pulls"] = outcome.best_pulls.astype(np.int64)
    tables = {"arms": TableValues({"arm": arms}, at_horizon)}
    pulls_between = np.diff(setting.checkpoints, prepend=0) * setting.plays
    for name in metrics:
        keys: dict[str, Sequence[int]] = {"t": setting.checkpoints}
        if METRICS[name].is_by_arm:
            keys["arm"] = arms
        tables[name] = TableValues(keys, {name: metric_of(outcome, name, pulls_between)})
    return tables
