"""One compiled loop plays every built-in policy on every family."""

import time
from collections.abc import Callable
from typing import Any

from ogi.core.agent.agent import Agent
from ogi.core.compiler.jit import bound, inlined
from ogi.core.compiler.pinning import Pinned, example_pin, pin, value_of
from ogi.core.engine.callbacks import callbacks_of
from ogi.core.engine.routines import Routines, routines_of
from ogi.core.engine.simulation import Heartbeat, RunState, Simulation
from ogi.core.environment.confidence import with_confidence
from ogi.core.environment.environment import Environment
from ogi.core.environment.feedback import compile_flags
from ogi.core.environment.outcome import Outcome, joined
from ogi.core.environment.twins import TWINS
from ogi.core.policies.config import Policy, Streak

_SLICE_SECONDS = 0.05
_MEANS_AT_ONCE = 2**19  # Of twins.


@inlined
def play_steps(
    agent: Agent,
    environment: Environment,
    routines: Routines,
    steps: tuple[int, int],
    in_streaks: bool | None,
    holds: bool | None,
    is_random: bool | None,
) -> None:
    """Play one run from the first of these steps to the last. A step has one pull for each play.

    `in_streaks` is None if there can be no streaks, `holds` if every reward is known at once, and
    `is_random` if no delay is random. The loop is then compiled without that part.
    """
    t, last = steps
    last_arm = -1
    # An inner loop over the plays would let LLVM hoist costly work that most steps never need.
    while t <= last:
        arm = agent.choose(t)
        if routines.is_weighted() and arm != last_arm:
            last_arm = routines.change_arm(arm)
        if in_streaks is not None and in_streaks:
            t += play_streak(agent, environment, arm, t, last)
            continue
        reward = environment.pull(arm, t)
        if holds is None:
            agent.observe(arm, reward)
            t += 1
        elif environment.feedback.hold(agent.learner, arm, reward, t, is_random):
            t += 1


@inlined
def play_streak(agent: Agent, environment: Environment, arm: int, t: int, last: int) -> int:
    """Pull the arm for as long as the policy is sure to choose it, and return how many times."""
    policy: Any = agent.policy
    last_step, slack, cost = policy.streak(agent.learner.posteriors, arm)
    streak = Streak(min(last_step, last), slack, cost)
    pulls, total = environment.pull_streak(arm, t, streak, agent.learner.counts[arm].known_reward)
    agent.observe_streak(arm, pulls, total)
    return pulls


def _play_slice(
    agent: Agent,
    pinned: Pinned,
    routines: Routines,
    in_streaks: bool | None,
    holds: bool | None,
    is_random: bool | None,
    steps: int,
) -> None:
    """Play the next `steps` steps, run after run.

    The cursor keeps the place, so a slice may end inside a run.
    """
    state = value_of(pinned)
    cursor = state.cursor
    while steps > 0:
        stop = state.stops[cursor.stop].t if cursor.t else routines.start_run()
        last = min(stop, cursor.t + steps)
        span = cursor.t + 1, last
        play_steps(agent, state.environment, routines, span, in_streaks, holds, is_random)
        steps -= last - cursor.t
        cursor.t = last
        if last == stop and routines.record_stop() == 0:
            routines.end_run()
            cursor.row += 1
            cursor.t = 0


def _without_policy(state: RunState) -> RunState:
    """Return a state whose type is the same for every policy."""
    no_policy: Any = None
    return state._replace(agent=state.agent._replace(policy=no_policy))


def _loop_of(state: RunState, pinned: Pinned, routines: Routines) -> Callable[[int], None]:
    holds, is_random = compile_flags(state.environment.feedback)
    in_streaks = None
    if not holds and hasattr(state.agent.policy, "streak"):
        in_streaks = not state.environment.depends_on_step
    return bound(_play_slice, (state.agent, pinned, routines, in_streaks, holds, is_random), 0)


def compile_loop(simulation: Simulation, policy: Policy) -> None:
    """Compile the policy's own loop, and none of the routines that it calls."""
    state = simulation.start(policy, range(1))
    no_routines = Routines._make(0 for _ in Routines._fields)
    _loop_of(state, example_pin(_without_policy(state)), no_routines)


def compile_routines(simulation: Simulation) -> None:
    no_policy: Any = None
    routines_of(pin(simulation.start(no_policy, range(1))))


class Simulator:
    """A simulator plays a built-in policy through some runs, one after another."""

    def __init__(self, simulation: Simulation, policy: Policy, runs: range) -> None:
        self.state = state = simulation.start(policy, runs)
        self.callbacks = callbacks_of(simulation.problem, state)
        self.steps_done = 0
        self._horizon = simulation.problem.horizon
        pinned = pin(_without_policy(state))
        self._play_slice = _loop_of(state, pinned, routines_of(pinned))

    def advance(self, steps: int) -> None:
        """Play this many more steps, pausing for any callbacks."""
        goal = self.steps_done + steps
        while self.steps_done < goal:
            steps = goal - self.steps_done
            t = self.steps_done % self._horizon
            for callback in self.callbacks:
                callback.after_step(t)
                steps = min(steps, min(callback.next_step(t), self._horizon) - t)
            self._play_slice(steps)
            self.steps_done += steps


def play_runs(
    simulation: Simulation, policy: Policy, runs: range, heartbeat: Heartbeat = lambda steps: None
) -> tuple[Outcome, float]:
    """Return the runs' outcome and their CPU seconds, which leave out compiling.

    They are played in short slices, since Ctrl-C must wait for a compiled call to return.
    """
    runs_at_once = simulation.runs_at_once
    if simulation.is_weighted:
        runs_at_once = min(runs_at_once, 1 + _MEANS_AT_ONCE // (TWINS * simulation.problem.arms))
    outcomes = []
    seconds = 0.0
    slice_steps = 16
    for start in range(0, len(runs), runs_at_once):
        together = runs[start : start + runs_at_once]
        simulator = Simulator(simulation, policy, together)
        all_steps = len(together) * simulation.problem.horizon
        clock = time.thread_time()
        while simulator.steps_done < all_steps:
            steps = min(slice_steps, all_steps - simulator.steps_done)
            started = time.perf_counter()
            simulator.advance(steps)
            steps_per_second = steps / max(time.perf_counter() - started, 1e-9)
            slice_steps = max(1, int(min(4.0 * slice_steps, steps_per_second * _SLICE_SECONDS)))
            heartbeat(steps)
        seconds += time.thread_time() - clock
        outcomes.append(with_confidence(simulator.state.outcome, simulation.problem))
    return joined(outcomes), seconds
