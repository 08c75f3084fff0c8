"""Rewards whose delays are geometric, and which therefore arrive out of order.

Each arm draws its delays from a stream of its own, so every policy meets the same ones. A reward
waits in a *timing wheel*: a ring of lists, in which step t has the list at t modulo its length.
"""

import math
from typing import NamedTuple

import numpy as np

from ogi.common.types import Floats, Integers, Record, Records
from ogi.core.agent.learner import Learner
from ogi.core.compiler.jit import compiled_methods, fields, inlined, records, struct, unsigned
from ogi.core.numerics.streams import DELAYS, STREAM, start_stream, uniform
from ogi.core.problem import Problem

# `place` is the pull's position among those of its step, and `later` is the next in its list.
PULL = fields(arm="i8", reward="f8", t="i8", place="i8", due="i8", later="i8")
_END = -1
_TURNS = 4  # The wheel spans this many mean delays, so few rewards wait for a second turn.


@compiled_methods
class RandomDelays(NamedTuple):
    """The rewards on their way. All its arrays are empty if the delays are not random."""

    arms: int
    scales: Floats  # By lane and arm: a delay is an exponential draw with this mean, floored.
    horizon: int
    streams: Records
    next_delays: Integers  # Each is drawn a pull ahead, so that the processor need not wait for it.
    wheel: Integers
    pulls: Records  # Those that are not waiting form a list too, from `state.free`.
    # For a user's policy: the pulls that have arrived in this batch, and each place's latest.
    arrivals: Records
    latest: Records
    state: Record

    def reset(self, seed: int, first_run: int) -> None:
        arms = self.arms
        for position in range(len(self.streams)):
            run = first_run + position // arms
            start_stream(self.streams[position], seed, run, position % arms, DELAYS)
            _draw_next(self, position)
        for step in range(len(self.wheel)):
            self.wheel[step] = _END
        for number in range(len(self.pulls)):
            self.pulls[number].later = number + 1
        self.state.free = 0

    def post(self, arm: int, reward: float, t: int, place: int) -> None:
        """Send the reward of a pull of step t on its way."""
        due = t + self.next_delays[arm]
        _draw_next(self, arm)
        number = unsigned(self.state.free)
        if due > self.horizon or number == len(self.pulls):  # See `capacity_of`.
            return
        pull = self.pulls[number]
        self.state.free = pull.later
        pull.arm, pull.reward, pull.t, pull.place = arm, reward, t, place
        _add_to_wheel(self, number, due)

    def deliver(self, learner: Learner, t: int, learns_at_once: bool) -> None:
        """Hand over the rewards that are due at the end of step t."""
        step = unsigned(t & (len(self.wheel) - 1))
        number = self.wheel[step]
        self.wheel[step] = _END
        while number != _END:
            pull = self.pulls[unsigned(number)]
            later = pull.later
            if pull.due > t:
                _add_to_wheel(self, number, pull.due)
            else:
                _hand_over(self, learner, pull, learns_at_once)
                pull.later = self.state.free
                self.state.free = number
            number = later


@inlined
def _draw_next(delays: RandomDelays, arm: int) -> None:
    exponential = -math.log(1.0 - uniform(delays.streams[arm]))
    delays.next_delays[arm] = int(delays.scales[arm] * exponential)


@inlined
def _add_to_wheel(delays: RandomDelays, number: int, due: int) -> None:
    step = unsigned(due & (len(delays.wheel) - 1))
    delays.pulls[unsigned(number)].due = due
    delays.pulls[unsigned(number)].later = delays.wheel[step]
    delays.wheel[step] = number


@inlined
def _hand_over(delays: RandomDelays, learner: Learner, pull: Record, learns_at_once: bool) -> None:
    if math.isnan(pull.reward):  # The arm has been renewed since.
        return
    learner.receive(unsigned(pull.arm), pull.reward)
    if learns_at_once:
        learner.learn(unsigned(pull.arm))
    if len(delays.latest):
        if pull.t > delays.latest[pull.place].t:
            delays.latest[pull.place] = pull
        if delays.state.arrived < len(delays.arrivals):
            delays.arrivals[delays.state.arrived] = pull
        delays.state.arrived += 1


def capacity_of(problem: Problem, lanes: int) -> int:
    """Return room for the waiting rewards, which they outgrow with a chance below 1e-30 a step.

    However the arms are chosen, their number is at most a sum of independent trials with this mean,
    so Bernstein's inequality bounds it.
    """
    pulls_per_step = lanes * problem.plays
    mean = (max(problem.mean_delays) + 1.0) * pulls_per_step
    return int(min(mean + 12.0 * math.sqrt(mean) + 50.0, problem.horizon * pulls_per_step))


def random_delays_of(problem: Problem, lanes: int, kept_steps: int) -> RandomDelays:
    """`kept_steps` is the longest batch whose arrivals a user's policy may read, or 0."""
    is_used = bool(problem.mean_delays)
    means = np.broadcast_to(problem.mean_delays or 0.0, problem.arms if is_used else 0)
    capacity = capacity_of(problem, lanes) if is_used else 0
    span = min(_TURNS * max(problem.mean_delays, default=0.0), problem.horizon)
    places = lanes * problem.plays if is_used and kept_steps else 0
    with np.errstate(divide="ignore"):
        scales = 1.0 / np.log1p(1.0 / means)
    return RandomDelays(
        arms=problem.arms,
        scales=np.tile(scales, lanes),
        horizon=problem.horizon,
        streams=records(lanes * len(means), STREAM),
        next_delays=np.zeros(lanes * len(means), np.int64),
        wheel=np.zeros(2 ** int(span).bit_length() if is_used else 0, np.int64),
        pulls=records(capacity, PULL),
        arrivals=records(places and capacity + kept_steps * places, PULL),
        latest=records(places, PULL),
        state=struct(free="i8", arrived="i8"),
    )
