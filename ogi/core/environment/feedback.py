"""A reward reaches the agent at once, after a delay, or at the end of its batch."""

import math
from typing import NamedTuple

import numpy as np

from ogi.common.types import Floats, Integers, Record
from ogi.core.agent.learner import Learner
from ogi.core.compiler.jit import compiled_methods, struct, unsigned
from ogi.core.problem import Problem


@compiled_methods
class FeedbackBuffer(NamedTuple):
    """Queue of the rewards that the agent may not know yet.

    Its queue is a ring with room for the pulls of delay + 1 steps. Once a step ends, the head is
    the oldest.
    """

    is_instant: bool
    batch: int
    delay: int
    pulls_per_step: int
    queued_arms: Integers
    queued_rewards: Floats
    state: Record

    def reset(self) -> None:
        """Drop what is left of the last run."""
        self.state.head = 0
        self.state.pulls_in_step = 0
        self.state.steps_in_batch = 0

    def hold(self, learner: Learner, arm: int, reward: float, t: int) -> bool:
        """Hold back a reward, and leave its pull pending. Return whether the pull ended step t."""
        learner.add_pending(arm, 1.0)
        self.enqueue(arm, reward)
        self.state.pulls_in_step += 1
        if self.state.pulls_in_step < self.pulls_per_step:
            return False
        self.state.pulls_in_step = 0
        self.end_step(learner, t)
        return True

    def enqueue(self, arm: int, reward: float) -> None:
        """Put a pull and its reward at the back of the queue."""
        head = unsigned(self.state.head)
        self.queued_arms[head] = arm
        self.queued_rewards[head] = reward
        self.state.head = head + 1
        if head + 1 == len(self.queued_arms):
            self.state.head = 0

    def end_step(self, learner: Learner, t: int) -> None:
        """Hand over the rewards whose delay has passed, and end the batch if it is full."""
        if t > self.delay:
            for play in range(self.pulls_per_step):
                place = unsigned(self.state.head + play)
                arm = unsigned(self.queued_arms[place])
                if math.isnan(self.queued_rewards[place]):
                    continue  # The arm has been renewed since.
                learner.receive(arm, self.queued_rewards[place])
                if self.batch == 1:
                    learner.learn(arm)
        if self.batch > 1:
            self.state.steps_in_batch += 1
            if self.state.steps_in_batch == self.batch:
                self.state.steps_in_batch = 0
                learner.learn_all()
        if learner.retention < 1.0:
            learner.forget()


def feedback_of(problem: Problem, lanes: int) -> FeedbackBuffer:
    """Make an empty buffer for this many runs side by side."""
    delay = min(problem.delay, problem.horizon)
    pulls_per_step = lanes * problem.plays
    has_single_pulls = problem.batch == 1 and problem.plays == 1
    return FeedbackBuffer(
        is_instant=has_single_pulls and delay == 0 and not problem.forgetting,
        batch=problem.batch,
        delay=delay,
        pulls_per_step=pulls_per_step,
        queued_arms=np.zeros((delay + 1) * pulls_per_step, np.int64),
        queued_rewards=np.zeros((delay + 1) * pulls_per_step),
        state=struct(head="i8", pulls_in_step="i8", steps_in_batch="i8"),
    )


class Delivery(NamedTuple):
    """The pulls of one step with their rewards, lane by lane and play by play."""

    arms: Integers
    rewards: Floats


def last_delivered(feedback: FeedbackBuffer, t: int) -> Delivery:
    """Return a copy of what step t handed over, just after that step."""
    return last_pulled(feedback, t - feedback.delay)


def last_pulled(feedback: FeedbackBuffer, t: int) -> Delivery:
    """Return a copy of the pulls of step t, which the queue holds until their delay has passed."""
    start = (t - 1) % (feedback.delay + 1) * feedback.pulls_per_step
    places = slice(start, start + feedback.pulls_per_step)
    return Delivery(feedback.queued_arms[places].copy(), feedback.queued_rewards[places].copy())
