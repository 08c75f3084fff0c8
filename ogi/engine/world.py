"""The truth of one run, which policies never see: the arms' means, their rewards, and the regret so far."""

import math
from typing import NamedTuple

import numpy as np

from ogi.families.beliefs import Posteriors
from ogi.families.setting import Setting
from ogi.numerics.compilation import Floats, Records, compiled, fields, inlined, records
from ogi.numerics.streams import CHOICES, REWARDS, STREAM, TRUE_MEAN, start_stream

# `seen_*` are the totals and the posterior mean as of the last batch's end.
TRUTH = fields(mean="f8", pulls="f8", reward="f8", seen_pulls="f8", seen_reward="f8", seen_mean="f8")


class Rules(NamedTuple):
    seed: int
    batch: int
    counts_pending: bool
    means_are_fixed: bool
    laws: Floats  # The two parameters of each arm's true law or, in the first row, the fixed means.


class World(NamedTuple):
    truths: Records
    reward_streams: Records
    choice_streams: Records  # One for each run that is being played.


class Outcome(NamedTuple):
    """A row for each run."""

    regret: Floats  # At each checkpoint.
    means: Floats
    pulls: Floats
    rewards: Floats


def rules_of(setting: Setting, counts_pending: bool) -> Rules:
    laws = np.array(
        [setting.means] * 2 if setting.means else setting.parameters(setting.truth or setting.prior), order="C"
    )
    return Rules(setting.seed, setting.batch, counts_pending, setting.means is not None, laws)


def empty_world(arms: int, runs: int = 1) -> World:
    return World(records(runs * arms, TRUTH), records(runs * arms, STREAM), records(runs, STREAM))


def empty_outcome(setting: Setting, runs: int) -> Outcome:
    return Outcome(np.zeros((runs, len(setting.checkpoints))), *np.zeros((3, runs, setting.arms)))


@compiled
def begin_run(rules: Rules, world: World, posteriors: Posteriors, run: int) -> None:
    start_stream(world.choice_streams[0], rules.seed, run, 0, CHOICES)
    for arm in range(len(world.truths)):
        truth, stream = world.truths[arm], world.reward_streams[arm]
        truth.mean, truth.pulls, truth.reward = rules.laws[0, arm], 0.0, 0.0
        if not rules.means_are_fixed:
            start_stream(stream, rules.seed, run, arm, TRUE_MEAN)
            truth.mean = posteriors.draw_mean(stream, rules.laws[0, arm], rules.laws[1, arm])
        start_stream(stream, rules.seed, run, arm, REWARDS)


@compiled
def reveal(world: World, posteriors: Posteriors) -> None:
    """Tell the policy every reward so far."""
    for arm in range(len(world.truths)):
        truth = world.truths[arm]
        posteriors.learn(arm, truth.pulls, truth.reward)
        truth.seen_pulls, truth.seen_reward, truth.seen_mean = truth.pulls, truth.reward, posteriors.beliefs[arm].mean


@inlined
def pull(rules: Rules, world: World, posteriors: Posteriors, arm: int) -> bool:
    """Pull the arm, and return whether the belief about it changed."""
    truth = world.truths[arm]
    pulls, reward = truth.pulls + 1.0, truth.reward + posteriors.draw_reward(world.reward_streams[arm], arm, truth.mean)
    truth.pulls, truth.reward = pulls, reward
    if rules.batch > 1:
        if not rules.counts_pending:
            return False
        reward = truth.seen_reward + (pulls - truth.seen_pulls) * truth.seen_mean
    posteriors.learn(arm, pulls, reward)
    return True


@inlined
def ends_batch(rules: Rules, t: int) -> bool:
    return rules.batch > 1 and t % rules.batch == 0


@compiled
def record(world: World, outcome: Outcome, row: int, checkpoint: int) -> None:
    """Regret is pulls times gaps, which unlike a running sum does not depend on where the checkpoints are."""
    best, regret = -math.inf, 0.0
    for arm in range(len(world.truths)):
        best = max(best, world.truths[arm].mean)
    for arm in range(len(world.truths)):
        truth = world.truths[arm]
        regret += truth.pulls * (best - truth.mean)
        outcome.means[row, arm], outcome.pulls[row, arm], outcome.rewards[row, arm] = (
            truth.mean,
            truth.pulls,
            truth.reward,
        )
    outcome.regret[row, checkpoint] = regret
