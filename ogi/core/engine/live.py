"""Driver that moves an agent one call at a time, for a caller who brings the rewards."""

from collections.abc import Sequence

import numpy as np

from ogi.common.types import Floats, Integers
from ogi.core.agent.agent import agent_of
from ogi.core.agent.learner import known_totals
from ogi.core.agent.refitter import Refitter
from ogi.core.agent.spreads import add_to_spread, replace_zero_in_spread
from ogi.core.compiler.jit import bound, call, records
from ogi.core.compiler.pinning import Pinned, pin, value_of
from ogi.core.numerics.streams import CHOICES, STREAM, start_stream
from ogi.core.policies.config import Policy
from ogi.core.posteriors import Totals
from ogi.core.problem import Problem


def _choose(pinned: Pinned, t: int) -> int:
    agent = value_of(pinned)
    arm = agent.choose(t)
    agent.learner.add_pending(arm, 1.0)
    return arm


def _choose_among(pinned: Pinned, t: int, among: Integers) -> int:
    agent = value_of(pinned)
    arm = agent.choose_among(t, among)
    agent.learner.add_pending(arm, 1.0)
    return arm


def _update(pinned: Pinned, arm: int, reward: float) -> None:
    value_of(pinned).update(arm, reward)


def _add_pending(pinned_learner: Pinned, arm: int, pulls: float) -> None:
    learner = value_of(pinned_learner)
    learner.add_pending(arm, pulls)
    learner.learn(arm)


def _add_total(pinned_learner: Pinned, arm: int, pulls: float, reward: float) -> None:
    learner = value_of(pinned_learner)
    learner.counts[arm].received_pulls += pulls
    learner.counts[arm].received_reward += reward
    if len(learner.spreads):
        if pulls:
            add_to_spread(learner.spreads[arm], pulls, reward)
        else:
            replace_zero_in_spread(learner.spreads[arm], reward)
    learner.learn(arm)


def _forget(pinned_learner: Pinned) -> None:
    value_of(pinned_learner).forget()


def _refresh(pinned_learner: Pinned, priors: Floats) -> None:
    learner = value_of(pinned_learner)
    for arm in range(len(learner.counts)):
        learner.posteriors.set_prior(arm, priors[0, arm], priors[1, arm])
    learner.refresh()


class LiveAgent:
    """A live agent compiles all of its code when it is made, so that no later call waits."""

    def __init__(self, problem: Problem, policy: Policy, stream: Sequence[int]) -> None:
        """The caller may then fill in `counts`, `spreads` and `turns`, and must call `refresh`."""
        self._agent = agent_of(problem, policy)
        self.stream = list(stream)
        self.counts = np.asarray(self._agent.learner.counts)
        self.pending = self.counts["pending"]
        self.spreads = np.asarray(self._agent.learner.spreads)
        self.turns = self._agent.forced.turns
        self.refitter = Refitter(problem, self._agent) if problem.refits else None
        self.priors = self.refitter.priors if self.refitter else np.array(problem.prior)
        self.noise_sds = self.refitter.noise_sds[0] if self.refitter else problem.noise_sd

        agent = (pin(self._agent),)
        self.choose = bound(_choose, agent, 1)
        if hasattr(policy, "choose_among"):
            self.choose_among = bound(_choose_among, agent, 1, np.zeros(1, np.int64))
        self.update = bound(_update, agent, 0, 0.0)
        # These need no policy, so they are compiled once for each family.
        learner = (pin(self._agent.learner),)
        self.add_pending = bound(_add_pending, learner, 0, 0.0)
        self.add_total = bound(_add_total, learner, 0, 0.0, 0.0)
        self.forget = bound(_forget, learner)
        self.refresh = bound(_refresh, (*learner, self.priors))

    @property
    def known(self) -> Totals:
        """The pulls and the rewards that it has learnt from."""
        return known_totals(self._agent.learner)

    @property
    def stream(self) -> list[int]:
        return list(self._agent.streams[0].tolist())

    @stream.setter
    def stream(self, words: list[int]) -> None:
        self._agent.streams[0] = tuple(words)


def first_stream(seed: int, run: int) -> list[int]:
    """Return the stream with which the simulator starts this run."""
    streams = records(1, STREAM)
    call(start_stream, streams[0], seed, run, 0, CHOICES)
    return list(streams[0].tolist())
