"""The learner is the part of an agent that turns rewards into beliefs, whenever those come.

A pull is *pending* until its reward is *known*. Usually a reward is learnt from as soon as it is
received. In batches the rewards are received as they come, and learnt from when the batch ends.
"""

from typing import NamedTuple

import numpy as np

from ogi.common.types import Integers, Record, Records
from ogi.core.agent.spreads import SPREAD, add_to_spread, shrink_spread
from ogi.core.compiler.intrinsics import rarely_called
from ogi.core.compiler.jit import compiled_methods, fields, inlined, records, struct, unsigned
from ogi.core.families.distribution import for_each_arm
from ogi.core.posteriors import Posteriors, Totals
from ogi.core.problem import Problem

# The received totals include the known ones, and `known_mean` is the mean given the known ones.
_COUNTS = fields(
    known_pulls="f8",
    known_reward="f8",
    known_squares="f8",
    known_mean="f8",
    received_pulls="f8",
    received_reward="f8",
    received_squares="f8",
    pending="f8",
    pending_received="f8",
    has_changed="?",
)


@compiled_methods
class Learner(NamedTuple):
    """A learner keeps each arm's counts and belief, and lists the beliefs that have changed."""

    posteriors: Posteriors
    counts: Records
    spreads: Records  # Of the received rewards. It is empty unless something reads it.
    history: Totals
    counts_pending: bool
    retention: float  # A step leaves this share of the counts, which is 1 - forgetting.
    changed_arms: Integers
    changes: Record  # It says how many arms are listed, or that every belief has changed.

    def reset(self) -> None:
        """Know nothing but the history."""
        rarely_called()
        for arm in range(len(self.counts)):
            self.restart_arm(arm)
        for arm in range(len(self.spreads)):
            self.spreads[arm].reports = 0.0
        self.refresh()

    def restart_arm(self, arm: int) -> None:
        """Drop all that has been counted of the arm since the history."""
        counts = self.counts[arm]
        counts.received_pulls = self.history.pulls[arm]
        counts.received_reward = self.history.reward[arm]
        counts.received_squares = counts.pending = counts.pending_received = 0.0
        _learn_received(counts)
        if len(self.spreads):
            shrink_spread(self.spreads[arm], 0.0)

    def add_pending(self, arm: int, pulls: float) -> None:
        self.counts[arm].pending += pulls
        if self.counts_pending:
            _count_pending_as_mean(self.posteriors, arm, self.counts[arm])
            _list_as_changed(self, arm)

    def receive(self, arm: int, reward: float) -> None:
        """Keep the reward of a pending pull, without learning from it yet."""
        counts = self.counts[arm]
        counts.received_pulls += 1.0
        counts.received_reward += reward
        counts.received_squares += reward * reward
        counts.pending_received += 1.0
        if len(self.spreads):
            add_to_spread(self.spreads[arm], 1.0, reward)

    def learn(self, arm: int) -> None:
        _learn_received(self.counts[arm])
        _refresh_belief(self, arm)
        _list_as_changed(self, arm)

    def learn_all(self) -> None:
        rarely_called()
        for arm in range(len(self.counts)):
            _learn_received(self.counts[arm])
        self.refresh()

    def forget(self) -> None:
        """Shrink every arm's counts by one step's forgetting."""
        rarely_called()
        for arm in range(len(self.counts)):
            counts = self.counts[arm]
            counts.known_pulls *= self.retention
            counts.known_reward *= self.retention
            counts.known_squares *= self.retention
            counts.received_pulls *= self.retention
            counts.received_reward *= self.retention
            counts.received_squares *= self.retention
        for arm in range(len(self.spreads)):
            shrink_spread(self.spreads[arm], self.retention)
        self.refresh()

    def refresh(self) -> None:
        """Work out every belief again, from the prior and the counts."""
        rarely_called()
        for arm in range(len(self.counts)):
            _refresh_belief(self, arm)
        self.changes.every_arm = True


@inlined
def _list_as_changed(learner: Learner, arm: int) -> None:
    if not learner.counts[arm].has_changed:
        learner.counts[arm].has_changed = True
        learner.changed_arms[unsigned(learner.changes.listed)] = arm
        learner.changes.listed += 1


@inlined
def _count_pending_as_mean(posteriors: Posteriors, arm: int, counts: Record) -> None:
    """A pending pull counts as a reward equal to the mean, so it only narrows the belief."""
    pulls = counts.known_pulls + counts.pending
    reward = counts.known_reward + counts.pending * counts.known_mean
    posteriors.set_totals(arm, pulls, reward)


@inlined
def _learn_received(counts: Record) -> None:
    counts.known_pulls = counts.received_pulls
    counts.known_reward = counts.received_reward
    counts.known_squares = counts.received_squares
    counts.pending -= counts.pending_received
    counts.pending_received = 0.0


@inlined
def _refresh_belief(learner: Learner, arm: int) -> None:
    counts = learner.counts[arm]
    learner.posteriors.set_totals(arm, counts.known_pulls, counts.known_reward)
    counts.known_mean = learner.posteriors.beliefs[arm].mean
    if learner.counts_pending and counts.pending:
        _count_pending_as_mean(learner.posteriors, arm, counts)


def learner_of(problem: Problem, lanes: int) -> Learner:
    arms = lanes * problem.arms
    prior = for_each_arm(problem.prior, arms)
    history = problem.history
    keeps_spreads = problem.fits_noise or (problem.is_live and problem.family.has_noise_sd)
    return Learner(
        posteriors=problem.family.posteriors(prior, np.tile(problem.noise_sd, lanes)),
        counts=records(arms, _COUNTS),
        spreads=records(arms if keeps_spreads else 0, SPREAD),
        history=Totals(np.tile(history.pulls, lanes), np.tile(history.reward, lanes)),
        counts_pending=problem.shows_pending,
        retention=1.0 - problem.forgetting,
        changed_arms=np.zeros(arms, np.int64),
        changes=struct(listed="i8", every_arm="?"),
    )


def known_totals(learner: Learner) -> Totals:
    """Return a copy of the pulls and the rewards that have been learnt from."""
    counts = np.asarray(learner.counts)
    return Totals(counts["known_pulls"].copy(), counts["known_reward"].copy())
