"""The compiled loop, the same for every built-in policy and both families."""

import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ogi.engine.world import (
    Outcome,
    Rules,
    World,
    begin_run,
    empty_outcome,
    empty_world,
    ends_batch,
    pull,
    record,
    reveal,
    rules_of,
)
from ogi.families.beliefs import Posteriors
from ogi.families.priors import priors
from ogi.families.setting import Setting
from ogi.numerics.compilation import Integers, Record, fields, kernel, records
from ogi.policies.definition import Policy

Heartbeat = Callable[[int], None]  # Told of each slice's pulls. It may raise, to stop the work.
_SLICE_SECONDS = 0.05


class Game(NamedTuple):
    rules: Rules
    world: World
    posteriors: Posteriors
    policy: Policy
    checkpoints: Integers
    first_run: int
    cursor: Record
    outcome: Outcome


def _play_slice(game: Game, budget: int) -> None:
    """Make the next `budget` pulls. All state is in `game`, so a slice may end in the middle of a run."""
    rules, world, posteriors, policy, checkpoints, first_run, cursor, outcome = game
    while budget > 0:
        if cursor.t == 0:
            begin_run(rules, world, posteriors, first_run + cursor.row)
            reveal(world, posteriors)
            policy.restart(posteriors)
        last = min(checkpoints[cursor.checkpoint], cursor.t + budget)
        for t in range(cursor.t + 1, last + 1):
            arm = policy.choose(posteriors, t, world.choice_streams[0])
            if pull(rules, world, posteriors, arm):
                policy.notice(posteriors, arm)
            if ends_batch(rules, t):
                reveal(world, posteriors)
                policy.restart(posteriors)
        budget, cursor.t = budget - (last - cursor.t), last
        if last == checkpoints[cursor.checkpoint]:
            record(world, outcome, cursor.row, cursor.checkpoint)
            cursor.checkpoint += 1
        if cursor.checkpoint == len(checkpoints):
            cursor.row, cursor.checkpoint, cursor.t = cursor.row + 1, 0, 0


class Player:
    """A block of runs, compiled and ready to play."""

    def __init__(self, setting: Setting, policy: Policy, counts_pending: bool, runs: range) -> None:
        cursor = records(1, fields(row="i8", checkpoint="i8", t="i8"))[0]
        rules, world = rules_of(setting, counts_pending), empty_world(setting.arms)
        checkpoints, outcome = np.array(setting.checkpoints, np.int64), empty_outcome(setting, len(runs))
        self._game = Game(rules, world, priors(setting), policy, checkpoints, runs.start, cursor, outcome)
        self._pulls = len(runs) * setting.horizon
        self._play_slice = kernel(_play_slice, self._game, 0)

    def play(self, heartbeat: Heartbeat = lambda pulls: None) -> Outcome:
        """Play in short slices, since Ctrl-C must wait for a compiled call to return."""
        left, budget = self._pulls, 16
        while left:
            budget, started = min(budget, left), time.perf_counter()
            self._play_slice(self._game, budget)
            left -= budget
            elapsed = time.perf_counter() - started
            heartbeat(budget)
            budget = max(1, int(budget * min(4.0, _SLICE_SECONDS / max(elapsed, 1e-9))))
        return self._game.outcome
