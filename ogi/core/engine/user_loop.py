"""A user's NumPy policy scores a whole block of runs at each step, each run in its own *lane*.

Blocks start at multiples of their size and are always played whole, so that what `rng` gives a run
depends on nothing else.
"""

import math
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ogi.common.errors import BadReturn
from ogi.common.types import Floats
from ogi.core.agent.forced_pulls import NOT_FORCED
from ogi.core.compiler.jit import bound, call, compiled_methods, unsigned
from ogi.core.compiler.pinning import Pinned, pin, value_of
from ogi.core.engine.arms_view import Arms, ArmsSource
from ogi.core.engine.callbacks import callbacks_of
from ogi.core.engine.routines import (
    estimate_regret,
    record_charges,
    record_stop,
    start_delays,
    start_runs,
)
from ogi.core.engine.simulation import Heartbeat, Simulation
from ogi.core.environment.confidence import with_confidence
from ogi.core.environment.deliveries import last_delivered
from ogi.core.environment.feedback import compile_flags
from ogi.core.environment.outcome import Outcome
from ogi.core.policies.selection.scoreboard import take_highest
from ogi.core.posteriors import Posteriors


@compiled_methods
class Moments(NamedTuple):
    """Stand-in for the agent's policy, which keeps the means and sds that users read."""

    means: Floats
    sds: Floats

    def reset(self, posteriors: Posteriors) -> None:
        for arm in range(len(self.means)):
            self.update(posteriors, arm)

    def update(self, posteriors: Posteriors, arm: int) -> None:
        self.means[arm] = posteriors.beliefs[arm].mean
        self.sds[arm] = posteriors.posterior_sd(arm)


def block_size(simulation: Simulation) -> int:
    """Return enough runs to spread NumPy's cost per call, and few enough to stay in the cache."""
    problem = simulation.problem
    queued = problem.plays * (
        min(max([problem.delay, *map(math.ceil, problem.mean_delays)]), problem.horizon) + 1
    )
    return max(1, min(256, 4096 // problem.arms, simulation.runs_at_once, 2**22 // queued))


def _play_step(
    pinned: Pinned, scores: Floats, plays: int, holds: bool | None, is_random: bool | None, t: int
) -> bool:
    """Play a step in every lane, unless a score is NaN. Return whether it was played."""
    state = value_of(pinned)
    agent, environment, weigher = state.agent, state.environment, state.weigher
    lanes, arms = scores.shape
    has_nan = False
    for score in scores.flat:  # One long loop is vectorised, where a loop over few arms is not.
        has_nan |= math.isnan(score)
    if has_nan:
        return False

    feedback = environment.feedback
    for lane in range(lanes):
        for _play in range(plays):
            choice = agent.forced.take_forced_arm(t, lane)
            if choice == NOT_FORCED:
                choice, _score = take_highest(scores[lane], agent.streams[lane])
            if len(weigher.lanes) and choice != weigher.lanes[lane].arm:
                weigher.end_spell(lane, environment.tallies[lane * arms :], choice)
            arm = unsigned(lane * arms + choice)
            reward = environment.pull(arm, t)
            if holds is None:
                agent.observe(arm, reward)
                feedback.enqueue(arm, reward)  # `arms.last_arm` is read from the queue.
            else:
                feedback.hold(agent.learner, arm, reward, t, is_random)
    agent.inform_policy()
    return True


def _inform_policy(pinned: Pinned) -> None:
    value_of(pinned).agent.inform_policy()


def _copy_scores(returned: Any, scores: Floats, plays: int) -> None:
    array = np.asarray(returned)
    if array.dtype.kind not in "biuf" or (array is not returned and np.ma.is_masked(returned)):
        raise BadReturn(f"returned {returned!r:.40}; it must return an array of real scores")
    if array.shape != scores.shape:
        raise BadReturn(
            f"returned shape {array.shape}; scores must be (runs, arms), here {scores.shape}"
        )
    scores[:] = array
    if plays > 1:  # Minus infinity marks an arm that the step has already played.
        np.maximum(scores, np.finfo(float).min, out=scores)


class BlockSimulator:
    """A block simulator plays a user's policy through the block of runs that has this number."""

    def __init__(self, simulation: Simulation, number: int) -> None:
        problem = self._problem = simulation.problem
        lanes = block_size(simulation)
        self.t = 0  # The step that is being played.
        runs = self.runs = range(number * lanes, (number + 1) * lanes)
        moments: Any = Moments(np.zeros(lanes * problem.arms), np.zeros(lanes * problem.arms))
        self.state = simulation.start(moments, runs, lanes, is_users=True)
        self._source = ArmsSource(problem, self.state, moments.means, moments.sds)
        self.callbacks = callbacks_of(problem, self.state)
        self.simulation = simulation
        seeds = np.random.SeedSequence(simulation.seed, spawn_key=(number,))
        self._rng = np.random.default_rng(seeds)
        self._scores = np.zeros((lanes, problem.arms))
        self._pinned = pin(self.state)
        flags = compile_flags(self.state.environment.feedback)
        self._play_step = bound(_play_step, (self._pinned, self._scores, problem.plays, *flags), 1)
        self._record_stop = bound(record_stop, (self._pinned,))
        self._record_charges = None
        if simulation.is_weighted:
            self._record_charges = bound(record_charges, (self._pinned,))
        self._next_stop = call(start_runs, self._pinned)
        if problem.mean_delays:
            call(start_delays, self._pinned)
        call(_inform_policy, self._pinned)

    def step(self, policy: Callable[..., Any], t: int) -> Any:
        """Play step t in every lane, and return the scores that the policy gave."""
        self.t = t
        problem = self._problem
        feedback = self.state.environment.feedback
        for callback in self.callbacks:
            callback.after_step(t - 1)
        if self.callbacks and self.state.agent.learner.changes["every_arm"]:
            call(_inform_policy, self._pinned)
            self._source.forget_known_beliefs()
        scores = policy(Arms(self._source, t), t, self._rng)
        _copy_scores(scores, self._scores, problem.plays)
        if problem.mean_delays and problem.ends_batch(t - 1):
            feedback.delays.state["arrived"] = 0
        if not self._play_step(t):
            _, arm = np.argwhere(np.isnan(self._scores))[0]
            raise BadReturn(f"returned a NaN score for arm {arm}")
        if t > problem.delay and problem.ends_batch(t):
            self._source.last_known = last_delivered(feedback, t)
        if t == self._next_stop:
            if self._record_charges:
                self._record_charges()
            self._next_stop = self._record_stop()
        return scores

    def play(self, policy: Callable[..., Any], heartbeat: Heartbeat) -> tuple[Outcome, float]:
        """Play every step, and return the outcome and the CPU seconds."""
        clock = time.thread_time()
        for t in range(1, self._problem.horizon + 1):
            self.step(policy, t)
            heartbeat(len(self._scores))
        seconds = time.thread_time() - clock
        if len(self.state.estimator.totals):
            call(estimate_regret, self._pinned)
        return with_confidence(self.state.outcome, self._problem), seconds
