"""Read from a feedback buffer which pulls were made, and which rewards were handed over."""

from typing import NamedTuple

import numpy as np

from ogi.common import limits
from ogi.common.errors import OgiError
from ogi.common.types import Floats, Integers
from ogi.core.environment.feedback import FeedbackBuffer

_TOO_MANY = (
    "a batch's rewards are kept only if batch · plays · the runs of a block is at most "
    f"{limits.PENDING_PULLS:,}; read arms.known_pulls and arms.known_reward instead"
)


class Delivery(NamedTuple):
    """Pulls with their rewards. The last axis goes lane by lane, and play by play."""

    arms: Integers
    rewards: Floats


class Arrivals(NamedTuple):
    """The pulls whose rewards have just been handed over, with a row for each lane."""

    arms: Integers
    rewards: Floats
    steps: Integers  # At which they were made.


def last_delivered(feedback: FeedbackBuffer, t: int) -> Delivery:
    """Return a copy of the latest pulls that have been handed over, just after step t."""
    if not len(feedback.delays.latest):
        return last_pulled(feedback, t - feedback.delay)
    latest = np.asarray(feedback.delays.latest)
    return Delivery(latest["arm"].copy(), np.where(latest["t"] > 0, latest["reward"], np.nan))


def last_pulled(feedback: FeedbackBuffer, t: int) -> Delivery:
    """Return a copy of the pulls of step t, which the queue holds until their delay has passed."""
    start = (t - 1) * feedback.pulls_per_step % len(feedback.queued_arms)
    places = slice(start, start + feedback.pulls_per_step)
    return Delivery(feedback.queued_arms[places].copy(), feedback.queued_rewards[places].copy())


def batch_delivered(feedback: FeedbackBuffer, t: int, lanes: int) -> Arrivals:
    """Return what the batch that ended at step t handed over, oldest first, by lane.

    A place whose reward is NaN holds no pull.
    """
    if len(feedback.delays.latest):
        return _arrivals(feedback, lanes)
    before, _ = feedback.batches.around(t)
    if feedback.lag < (t - before - 1) * feedback.pulls_per_step:
        raise OgiError(_TOO_MANY)
    steps = np.arange(before, t) - feedback.delay
    steps = steps[steps >= 0]
    arms = feedback.queued_arms.reshape(-1, lanes, feedback.pulls_per_step // lanes)
    rewards = feedback.queued_rewards.reshape(arms.shape)
    places = steps % len(arms)
    return Arrivals(
        arms[places].swapaxes(0, 1).reshape(lanes, -1),
        rewards[places].swapaxes(0, 1).reshape(lanes, -1),
        np.tile(np.repeat(steps + 1, arms.shape[2]), (lanes, 1)),
    )


def _arrivals(feedback: FeedbackBuffer, lanes: int) -> Arrivals:
    count = feedback.delays.state["arrived"]
    if count > len(feedback.delays.arrivals):
        raise OgiError(_TOO_MANY)
    plays = feedback.pulls_per_step // lanes
    pulls = np.asarray(feedback.delays.arrivals)[:count]
    pulls = pulls[np.lexsort((pulls["place"], pulls["t"], pulls["place"] // plays))]
    rows = pulls["place"] // plays
    columns = np.arange(count) - rows.searchsorted(rows)
    shape = lanes, max(columns.max(initial=0) + 1, plays)
    arrivals = Arrivals(
        np.zeros(shape, np.int64), np.full(shape, np.nan), np.zeros(shape, np.int64)
    )
    for values, field in zip(arrivals, ("arm", "reward", "t"), strict=True):
        values[rows, columns] = pulls[field]
    return arrivals
