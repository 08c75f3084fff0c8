"""Driver that plays one run a step at a time, and notes each pull with the beliefs behind it."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ogi.common.types import Floats, Integers, Records
from ogi.core.agent.forced_pulls import is_forced
from ogi.core.agent.learner import Learner
from ogi.core.compiler.jit import call, kernel
from ogi.core.engine.loop import Simulator
from ogi.core.engine.simulation import Simulation
from ogi.core.engine.user_loop import BlockSimulator
from ogi.core.environment.deliveries import last_pulled
from ogi.core.families.family import ArmsModel, Family
from ogi.core.indices.index import Formula
from ogi.core.policies.config import PolicyConfig
from ogi.core.policies.selection.scoreboard import Scoreboard
from ogi.core.posteriors import Posteriors, no_totals
from ogi.core.problem import Problem

_SNAPSHOTS = 300
_MOST_SNAPSHOT_VALUES = 10**6

# It plays step t, and returns what gives the scores of that step's pulls, from their arms.
Step = Callable[[int], Callable[[Integers], Floats]]


class Trace(NamedTuple):
    pulls: dict[str, Any]  # Columns, with a row for each pull.
    snapshot_steps: Integers
    snapshots: Records  # All the beliefs as they stood before each of those steps.
    true_means: Floats  # They are by snapshot and arm.


def _reset(learner: Learner) -> None:
    learner.reset()


def _index_of(formula: Formula, posteriors: Posteriors, arm: int, t: int) -> float:
    return formula.index_of(posteriors, arm, t)


def trace_built_in(simulation: Simulation, config: PolicyConfig, run: int) -> Trace:
    problem = simulation.problem
    policy: Any = config.build(problem)
    simulator = Simulator(simulation, policy, range(run, run + 1))
    posteriors: Any = simulator.state.agent.learner.posteriors
    before = posteriors._replace(beliefs=posteriors.beliefs.copy())
    index_of = None
    if config.has_scores and not isinstance(policy, Scoreboard):
        index_of = kernel(_index_of, policy.formula, before, 0, 1)

    def scores_of(t: int, arms: Integers) -> Floats:
        if not config.has_scores:
            return np.full(len(arms), np.nan)
        if index_of:
            scores = np.array([index_of(policy.formula, before, arm, t) for arm in arms.tolist()])
        else:
            scores = policy.winning_scores[::-1].copy()
        return config.scores_as_means(policy, problem, scores)

    def step(t: int) -> Callable[[Integers], Floats]:
        np.copyto(before.beliefs, posteriors.beliefs)
        simulator.advance(1)
        return partial(scores_of, t)

    return _watch(problem, simulator, step, lane=0)


def trace_users(
    problem: Problem, block: BlockSimulator, policy: Callable[..., Any], run: int
) -> Trace:
    lane = run - block.runs.start

    def step(t: int) -> Callable[[Integers], Floats]:
        return np.array(block.step(policy, t)[lane], float).take

    return _watch(problem, block, step, lane)


def _watch(problem: Problem, simulator: Simulator | BlockSimulator, step: Step, lane: int) -> Trace:
    agent, environment, outcome, *_ = simulator.state
    assert not environment.feedback.is_instant, "the simulation must be watched"
    first_arm = lane * problem.arms
    beliefs = np.asarray(agent.learner.posteriors.beliefs)[first_arm : first_arm + problem.arms]
    plays = slice(lane * problem.plays, (lane + 1) * problem.plays)
    shape = problem.horizon, problem.plays
    arms = np.zeros(shape, np.int64)
    rewards = np.zeros(shape)
    scores = np.full(shape, np.nan)
    of_pulled = np.zeros(shape, beliefs.dtype)
    snapshot_steps = _snapshot_steps(problem)
    snapshots = dict.fromkeys(snapshot_steps.tolist())

    call(_reset, agent.learner)
    for t in range(1, problem.horizon + 1):
        for callback in simulator.callbacks:
            callback.after_step(t - 1)
        before = beliefs.copy()
        is_chosen = not is_forced(agent.forced, t, lane)
        scores_of = step(t)
        pulled = last_pulled(environment.feedback, t)
        chosen = arms[t - 1] = pulled.arms[plays] - first_arm
        rewards[t - 1] = pulled.rewards[plays]
        of_pulled[t - 1] = before[chosen]
        if is_chosen:
            scores[t - 1] = scores_of(chosen)
        if t in snapshots:
            snapshots[t] = before

    instances = environment.instances
    means = np.broadcast_to(instances.means[lane], (problem.horizon, problem.arms))
    gaps = instances.best_means[lane][:, None] - np.take_along_axis(means, arms, axis=1)
    regret = np.maximum(gaps.cumsum(), 0.0)
    regret[regret == regret[-1]] = outcome.regret[lane, -1]  # The sums differ only by rounding.
    pulls = {
        "t": np.arange(1, problem.horizon + 1).repeat(problem.plays),
        "arm": arms.ravel(),
        "reward": rewards.ravel(),
        "regret": regret,
        "mean": of_pulled["mean"].ravel(),
        "sd": _sds(problem.family, of_pulled.ravel()),
        "score": scores.ravel(),
    }
    return Trace(
        pulls=pulls,
        snapshot_steps=snapshot_steps,
        snapshots=np.array(list(snapshots.values())),
        true_means=means[snapshot_steps - 1],
    )


def _snapshot_steps(problem: Problem) -> Integers:
    """Beliefs change fastest at first, so half of the snapshots are spaced by equal ratios."""
    half = min(_SNAPSHOTS, _MOST_SNAPSHOT_VALUES // problem.arms) // 2
    steps = np.r_[np.linspace(1, problem.horizon, half), np.geomspace(1, problem.horizon, half)]
    return np.unique(steps.round().astype(np.int64))


def _sds(family: Family, beliefs: Records) -> Floats:
    noise_sd = beliefs["noise_sd"] if family.has_noise_sd else np.ones(len(beliefs))
    model = ArmsModel(family, family.parameters(beliefs), no_totals(len(beliefs)), noise_sd)
    return model.posteriors()[1]
