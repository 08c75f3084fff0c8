"""The loop for a user's NumPy policy, which scores a whole block of runs at each step.

The block's arms stand in one long row, run after run, so the compiled loop's own steps serve it. Blocks start at
multiples of their size and are always played whole, so that what `rng` gives a run depends on nothing else.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ogi.engine.arms_view import Arms
from ogi.engine.loop import Heartbeat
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
from ogi.numerics.compilation import Floats, inlined, kernel
from ogi.policies.selection.scoreboard import highest


class BadScores(Exception):
    """The message continues a sentence that starts with the policy's name."""


class Block(NamedTuple):
    rules: Rules
    world: World
    posteriors: Posteriors
    moments: Floats  # Each posterior mean and sd, kept in rows of their own since most policies read them.
    outcome: Outcome


def block_size(setting: Setting) -> int:
    """Enough runs to spread NumPy's cost per call, and few enough to stay in the cache."""
    return min(256, max(1, 4096 // setting.arms))


@inlined
def _world_of(block: Block, row: int) -> World:
    count = block.outcome.means.shape[1]
    own = slice(row * count, (row + 1) * count)
    return World(block.world.truths[own], block.world.reward_streams[own], block.world.choice_streams[row : row + 1])


@inlined
def _note_moments(block: Block, start: int, stop: int) -> None:
    for arm in range(start, stop):
        block.moments[0, arm], block.moments[1, arm] = (
            block.posteriors.beliefs[arm].mean,
            block.posteriors.posterior_sd(arm),
        )


def _begin(block: Block, first_run: int) -> None:
    for row in range(len(block.world.choice_streams)):
        begin_run(block.rules, _world_of(block, row), block.posteriors, first_run + row)
    reveal(block.world, block.posteriors)
    _note_moments(block, 0, len(block.world.truths))


def _step(block: Block, scores: Floats, t: int, checkpoint: int) -> None:
    for row in range(len(scores)):
        arm = row * scores.shape[1] + highest(scores[row], block.world.choice_streams[row])
        pull(block.rules, block.world, block.posteriors, arm)
        _note_moments(block, arm, arm + 1)
        if checkpoint >= 0:
            record(_world_of(block, row), block.outcome, row, checkpoint)
    if ends_batch(block.rules, t):
        reveal(block.world, block.posteriors)
        _note_moments(block, 0, len(block.world.truths))


def _copy_scores(returned: Any, scores: Floats, t: int) -> None:
    array = np.asarray(returned)
    if array.dtype.kind not in "biuf" or np.ma.is_masked(returned):
        raise BadScores(f"returned {returned!r:.40} at step {t}; it must return an array of real scores")
    if array.shape != scores.shape:
        raise BadScores(f"returned shape {array.shape} at step {t}; scores must be (runs, arms), here {scores.shape}")
    scores[:] = array
    if np.isnan(scores.min()):
        raise BadScores(f"returned a NaN score for arm {np.argwhere(np.isnan(scores))[0, 1]} at step {t}")


def _new_block(setting: Setting, counts_pending: bool) -> tuple[Block, Floats]:
    """With room for its scores."""
    runs, family = block_size(setting), priors(setting)
    arms = type(family)(np.tile(family.beliefs, runs))  # type: ignore[call-arg]
    world, moments = empty_world(setting.arms, runs), np.zeros((2, runs * setting.arms))
    block = Block(rules_of(setting, counts_pending), world, arms, moments, empty_outcome(setting, runs))
    return block, np.zeros((runs, setting.arms))


def compile_steps(setting: Setting) -> tuple[Callable[..., None], Callable[..., None]]:
    block, scores = _new_block(setting, True)
    return kernel(_begin, block, 0), kernel(_step, block, scores, 1, 0)


def play_block(
    setting: Setting, policy: Callable[..., Any], counts_pending: bool, number: int, heartbeat: Heartbeat
) -> Outcome:
    """The runs of the `number`-th block."""
    (begin, step), (block, scores) = compile_steps(setting), _new_block(setting, counts_pending)
    begin(block, number * len(scores))
    rng = np.random.default_rng(np.random.SeedSequence(setting.seed, spawn_key=(number,)))
    beliefs = settled = np.asarray(block.posteriors.beliefs).reshape(scores.shape)
    moments = block.moments.reshape(2, *scores.shape)
    checkpoints = {t: position for position, t in enumerate(setting.checkpoints)}
    for t in range(1, setting.horizon + 1):
        if setting.batch > 1 and t % setting.batch == 1:
            settled = beliefs.copy()
        _copy_scores(policy(Arms(setting, moments, beliefs, settled), t, rng), scores, t)
        step(block, scores, t, checkpoints.get(t, -1))
        heartbeat(len(scores))
    return block.outcome
