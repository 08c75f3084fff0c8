"""A reward reaches the agent at once, after a delay, or at the end of its batch."""

import math
from typing import NamedTuple

import numpy as np

from ogi.common import limits
from ogi.common.types import Floats, Integers, Record
from ogi.core.agent.learner import Learner
from ogi.core.batches import Batches
from ogi.core.compiler.jit import compiled_methods, struct, unsigned
from ogi.core.environment.random_delays import RandomDelays, random_delays_of
from ogi.core.problem import Problem


@compiled_methods
class FeedbackBuffer(NamedTuple):
    """Queue of the rewards that the agent may not know yet.

    The queue is a ring, whose head is the oldest pull once a step ends. It holds the steps of the
    delay, and at least one step whose rewards have been handed over. Under random delays the
    rewards wait in `delays` instead, and the ring only shows the last step's pulls.
    """

    is_instant: bool
    has_batches: bool
    batches: Batches
    delay: int
    pulls_per_step: int
    lag: int  # How many places after the head the pulls that are due stand.
    queued_arms: Integers
    queued_rewards: Floats
    delays: RandomDelays
    state: Record

    def reset(self) -> None:
        self.state.head = 0
        self.state.pulls_in_step = 0
        self.state.batch_end = self.batches.end_of(1) if self.has_batches else 0

    def hold(
        self, learner: Learner, arm: int, reward: float, t: int, is_random: bool | None
    ) -> bool:
        """Hold back a reward, and leave its pull pending. Return whether the pull ended step t.

        `is_random` is None unless the delays are random, so that others compile without them.
        """
        learner.add_pending(arm, 1.0)
        self.enqueue(arm, reward)
        if is_random is not None:
            self.delays.post(arm, reward, t, self.state.pulls_in_step)
        self.state.pulls_in_step += 1
        if self.state.pulls_in_step < self.pulls_per_step:
            return False
        self.state.pulls_in_step = 0
        if is_random is None:
            self.deliver(learner, t)
        else:
            self.delays.deliver(learner, t, not self.has_batches)
        self.end_step(learner, t)
        return True

    def enqueue(self, arm: int, reward: float) -> None:
        head = unsigned(self.state.head)
        self.queued_arms[head] = arm
        self.queued_rewards[head] = reward
        self.state.head = head + 1
        if head + 1 == len(self.queued_arms):
            self.state.head = 0

    def deliver(self, learner: Learner, t: int) -> None:
        """Hand over the rewards whose delay has passed."""
        if t > self.delay:
            first = self.state.head + self.lag
            if first >= len(self.queued_arms):
                first -= len(self.queued_arms)
            for play in range(self.pulls_per_step):
                place = unsigned(first + play)
                arm = unsigned(self.queued_arms[place])
                if math.isnan(self.queued_rewards[place]):
                    continue  # The arm has been renewed since.
                learner.receive(arm, self.queued_rewards[place])
                if not self.has_batches:
                    learner.learn(arm)

    def end_step(self, learner: Learner, t: int) -> None:
        """End the batch if it is full, and forget."""
        if t == self.state.batch_end:
            self.state.batch_end = self.batches.end_of(t + 1)
            learner.learn_all()
        if learner.retention < 1.0:
            learner.forget()


def compile_flags(feedback: FeedbackBuffer) -> tuple[bool | None, bool | None]:
    """Return whether rewards are held back, and whether for random delays.

    None stands for no, since Numba leaves out a branch that an argument of None rules out.
    """
    return (not feedback.is_instant) or None, len(feedback.delays.wheel) > 0 or None


def feedback_of(
    problem: Problem, lanes: int, is_instant: bool, keeps_batch: bool
) -> FeedbackBuffer:
    """Make an empty buffer for this many runs side by side.

    With `keeps_batch`, a whole batch can still be read after it is handed over, if it fits.
    """
    delay = min(problem.delay, problem.horizon)
    pulls_per_step = lanes * problem.plays
    kept_steps = 1
    if keeps_batch:
        ends = np.cumsum(problem.batch_sizes)
        kept = [
            size
            for size, end in zip(problem.batch_sizes, ends, strict=True)
            if end < problem.horizon and size * pulls_per_step <= limits.PENDING_PULLS
        ]
        kept_steps = max(kept, default=1)
    delays = random_delays_of(problem, lanes, kept_steps if keeps_batch else 0)
    if problem.mean_delays:
        kept_steps = 1
    return FeedbackBuffer(
        is_instant=is_instant,
        has_batches=problem.has_batches,
        batches=problem.batches,
        delay=delay,
        pulls_per_step=pulls_per_step,
        lag=(kept_steps - 1) * pulls_per_step,
        queued_arms=np.zeros((delay + kept_steps) * pulls_per_step, np.int64),
        queued_rewards=np.zeros((delay + kept_steps) * pulls_per_step),
        delays=delays,
        state=struct(head="i8", pulls_in_step="i8", batch_end="i8"),
    )
