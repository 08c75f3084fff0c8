"""Routines are the parts of a run that need no policy.

Each is compiled once for a family, and only if the simulation needs it. The loop calls it by its
address, so that a policy's own loop has little more to compile than the policy.

Rare work takes the state's address too, since unpacking all that it needs would slow the rest.
"""

from typing import NamedTuple

from ogi.core.compiler.intrinsics import call_native, rarely_called
from ogi.core.compiler.jit import compiled, compiled_methods, native
from ogi.core.compiler.pinning import Pinned, value_of
from ogi.core.environment.outcome import needs_the_rest, record_regret, record_the_rest
from ogi.core.environment.posterior_regret import NO_CHECKPOINT

_UNUSED = 0


def start_runs(pinned: Pinned) -> int:
    """Start a run in each lane, from the cursor's row. Return the step of the first stop."""
    state = value_of(pinned)
    cursor = state.cursor
    run = cursor.first_run + cursor.row
    state.agent.reset(cursor.seed, run)
    state.environment.reset(cursor.seed, run, cursor.row)
    cursor.stop = 0
    return state.stops[0].t


def start_delays(pinned: Pinned) -> int:
    """Start the random delays of the runs that are starting. Return the first one's number."""
    state = value_of(pinned)
    run = state.cursor.first_run + state.cursor.row
    state.environment.feedback.delays.reset(state.cursor.seed, run)
    return run


def record_stop(pinned: Pinned) -> int:
    """Record each lane at the cursor's stop. Return the step of the next stop, or 0 at the end."""
    state = value_of(pinned)
    cursor = state.cursor
    stop = state.stops[cursor.stop]
    instances = state.environment.instances
    arms = instances.means.shape[2]
    for lane in range(len(state.agent.streams)):
        tallies = state.environment.tallies[lane * arms : (lane + 1) * arms]
        state.estimator.record_totals(lane, cursor.stop, tallies)
        if stop.checkpoint != NO_CHECKPOINT:
            record_regret(state.outcome, instances, tallies, stop.checkpoint, stop.t)
            if needs_the_rest(state.outcome, stop.checkpoint):
                _record_the_rest(pinned, lane, stop.checkpoint, stop.t)
    cursor.stop += 1
    return state.stops[cursor.stop].t if cursor.stop < len(state.stops) else 0


@compiled
def _record_the_rest(pinned: Pinned, lane: int, checkpoint: int, t: int) -> None:
    rarely_called()
    state = value_of(pinned)
    instances = state.environment.instances
    first, end = lane * instances.means.shape[2], (lane + 1) * instances.means.shape[2]
    tallies = state.environment.tallies[first:end]
    beliefs = state.agent.learner.posteriors.beliefs[first:end]
    counts = state.agent.learner.counts[first:end]
    record_the_rest(state.outcome, instances, tallies, beliefs, counts, checkpoint, t)


def estimate_regret(pinned: Pinned) -> int:
    """Fill in the posterior regret of the runs that have just ended. Return how many they are."""
    state = value_of(pinned)
    cursor = state.cursor
    lanes = len(state.estimator.totals)
    for lane in range(lanes):
        row = cursor.row + lane
        means = state.environment.instances.means[row, 0]
        regrets = state.outcome.posterior_regret[row]
        state.estimator.fill(lane, state.stops, cursor.seed, cursor.first_run + row, means, regrets)
    return lanes


def change_arm(pinned: Pinned, arm: int) -> int:
    """Note that the next pull is of this arm, for weighted regret. Return the arm."""
    state = value_of(pinned)
    if arm != state.weigher.lanes[0].arm:
        state.weigher.end_spell(0, state.environment.tallies, arm)
    return arm


def record_charges(pinned: Pinned) -> int:
    """Record each lane's weighted regret at the cursor's stop. Return the number of lanes."""
    state = value_of(pinned)
    weigher = state.weigher
    checkpoint = state.cursor.stop  # Only posterior regret has other stops.
    arms = weigher.slopes.shape[1]
    for lane in range(len(weigher.lanes)):
        sums = weigher.lanes[lane]
        weigher.end_spell(lane, state.environment.tallies[lane * arms :], sums.arm)
        state.outcome.weighted_regret[state.cursor.row + lane, checkpoint] = sums.weighted
        state.outcome.true_regret[state.cursor.row + lane, checkpoint] = sums.regret
        if checkpoint == len(state.stops) - 1:
            weigher.clear(lane)
    return len(weigher.lanes)


@compiled_methods
class Routines(NamedTuple):
    """The address of a pinned state, and those of the routines that work on it."""

    state: int
    starter: int
    delay_starter: int
    recorder: int
    estimator: int
    arm_changer: int
    charger: int

    def is_weighted(self) -> bool:
        return self.charger != _UNUSED

    def change_arm(self, arm: int) -> int:
        return call_native(self.arm_changer, (self.state, arm), 0)

    def start_run(self) -> int:
        if self.delay_starter != _UNUSED:
            call_native(self.delay_starter, (self.state,), 0)
        return call_native(self.starter, (self.state,), 0)

    def record_stop(self) -> int:
        if self.is_weighted():
            call_native(self.charger, (self.state,), 0)
        return call_native(self.recorder, (self.state,), 0)

    def end_run(self) -> None:
        if self.estimator != _UNUSED:
            call_native(self.estimator, (self.state,), 0)


def routines_of(pinned: Pinned) -> Routines:
    """Return the routines for a pinned `RunState`, which must outlive them."""
    state = pinned.value
    is_random = len(state.environment.feedback.delays.wheel) > 0
    is_weighted = len(state.weigher.lanes) > 0
    return Routines(
        state=int(pinned),
        starter=native(start_runs, pinned),
        delay_starter=native(start_delays, pinned) if is_random else _UNUSED,
        recorder=native(record_stop, pinned),
        estimator=native(estimate_regret, pinned) if len(state.estimator.totals) else _UNUSED,
        arm_changer=native(change_arm, pinned, 0) if is_weighted else _UNUSED,
        charger=native(record_charges, pinned) if is_weighted else _UNUSED,
    )
