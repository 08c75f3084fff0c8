"""A simulation is all that is needed to play some runs, other than the policy."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ogi.common import limits
from ogi.common.types import Floats, Record, Records
from ogi.core.agent.agent import Agent, agent_of
from ogi.core.compiler.jit import compiled_methods, struct
from ogi.core.environment.environment import Environment, environment_of
from ogi.core.environment.feedback import feedback_of
from ogi.core.environment.instances import Instances, InstanceSampler, instances_of
from ogi.core.environment.outcome import Outcome, empty_outcome
from ogi.core.environment.posterior_regret import Estimator, block_ends, estimator_of, stops_of
from ogi.core.environment.twins import chosen_twins, twins_of
from ogi.core.environment.weighted_regret import Weigher, no_weigher, weigher_of
from ogi.core.families.distribution import Parameters
from ogi.core.metrics import POSTERIOR_REGRET, WEIGHTED_REGRET
from ogi.core.policies.config import Policy, PolicyConfig
from ogi.core.problem import Problem

# Told of the steps just made, over all runs. It may raise, to stop the work.
Heartbeat = Callable[[int], None]


@compiled_methods
class RunState(NamedTuple):
    """Everything that changes while some runs are played."""

    agent: Agent
    environment: Environment
    outcome: Outcome
    estimator: Estimator
    weigher: Weigher
    stops: Records
    # The seed and the number of the first run; then the row being played, its step and next stop.
    cursor: Record


@dataclass(frozen=True, kw_only=True)
class Simulation:
    """A problem, with the true arms to play it on and what to record."""

    problem: Problem
    instances: InstanceSampler
    true_noise_sd: Floats | None = None  # By default, what the agent assumes.
    true_prior: Parameters | None = None  # If it is given, posterior regret is estimated.
    is_weighted: bool = False  # If so, `twin` must be played too, for weighted regret.
    is_twin: bool = False
    seed: int
    checkpoints: Sequence[int]
    metrics: Collection[str] = ()
    runs_at_once: int = limits.RUNS  # How many runs fit in memory.
    is_watched: bool = False  # If so, every pull goes through the queue, where it can be read.

    @cached_property
    def stops(self) -> Records:
        ends = [] if self.true_prior is None else block_ends(self.problem.horizon)
        return stops_of(self.checkpoints, ends)

    @property
    def noise_sd(self) -> Floats:
        return self.problem.noise_sd if self.true_noise_sd is None else self.true_noise_sd

    @property
    def is_instant(self) -> bool:
        """Whether each reward is learnt at once, without going through the queue."""
        problem = self.problem
        is_late = problem.has_batches or problem.has_late_rewards or problem.plays > 1
        # Only queued rewards reach the spreads, from which noise sds are fitted.
        return not (is_late or problem.forgetting or problem.fits_noise or self.is_watched)

    @property
    def twin(self) -> "Simulation":
        """The same runs, each in one of its twins."""
        return replace(self, is_twin=True, metrics=())

    def start(
        self, policy: Policy, runs: range, lanes: int = 1, is_users: bool = False
    ) -> RunState:
        """Prepare to play these runs, `lanes` of them side by side."""
        instances = self.instances(runs)
        metrics = list(self.metrics)
        weigher = no_weigher()
        if self.is_weighted:
            instances, weigher = self._weighted(instances, runs, lanes)
            metrics.append(WEIGHTED_REGRET)
        feedback = feedback_of(self.problem, lanes, self.is_instant, keeps_batch=is_users)
        rewards = self.problem.family.rewards(np.tile(self.noise_sd, lanes))
        environment = environment_of(instances, rewards, feedback, lanes)
        agent = agent_of(self.problem, policy, lanes)
        truth = self.problem.model._replace(noise_sd=self.noise_sd)
        if self.true_prior is None:
            estimator = estimator_of(truth, self.stops, lanes=0)
        else:
            estimator = estimator_of(truth._replace(prior=self.true_prior), self.stops, lanes)
            metrics.append(POSTERIOR_REGRET)
        outcome = empty_outcome(instances, agent.learner, len(self.checkpoints), metrics)
        cursor = struct(seed="i8", first_run="i8", row="i8", t="i8", stop="i8")
        cursor.seed = self.seed
        cursor.first_run = runs.start
        return RunState(agent, environment, outcome, estimator, weigher, self.stops, cursor)

    def _weighted(self, instances: Instances, runs: range, lanes: int) -> tuple[Instances, Weigher]:
        """Return the instances that pay the rewards, and what weighs their regret."""
        family = self.problem.family
        means = instances.means[:, 0]
        if (means == means[0]).all():
            means = means[:1]
        twins = twins_of(family, means, self.noise_sd, self.problem.horizon)
        if self.is_twin:
            paying = twins[np.arange(len(means)), :, chosen_twins(self.seed, runs)]
            instances = instances_of(paying[:, None], plays=1)
        return instances, weigher_of(family, means, twins, self.noise_sd, lanes, self.is_twin)


def seconds_per_run(rule: PolicyConfig | None, problem: Problem) -> float:
    """Guess roughly what a run costs. A user's policy has no `rule`."""
    nanoseconds = rule.nanoseconds_per_pull(problem) if rule else 30.0 + 10.0 * problem.arms
    if problem.forgetting:
        nanoseconds += 10.0 * problem.arms
    seconds = 1e-9 * problem.horizon * problem.plays * nanoseconds
    if problem.refits:
        fits = len(problem.first_batches) + problem.horizon / problem.batch
        if problem.refit > 1.0:
            fits = min(fits, 1.0 + math.log(problem.horizon, problem.refit))
        seconds += fits * (2e-4 + 5e-6 * problem.arms)
    return seconds
