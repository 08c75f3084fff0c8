"""The agent chooses arms by its policy, and its learner learns from their rewards."""

from typing import Any, NamedTuple

from ogi.common.types import Integers, Records
from ogi.core.agent.forced_pulls import NOT_FORCED, ForcedPulls, forced_pulls_of
from ogi.core.agent.learner import Learner, learner_of
from ogi.core.compiler.jit import compiled_methods, records, unsigned
from ogi.core.numerics.streams import CHOICES, STREAM, start_stream
from ogi.core.policies.config import Policy
from ogi.core.problem import Problem


@compiled_methods
class Agent(NamedTuple):
    """A policy with its learner and its random streams.

    Runs that are played side by side share one agent, which has a stream for each of them.
    """

    policy: Policy
    learner: Learner
    streams: Records
    forced: ForcedPulls
    steps_before: int

    def reset(self, seed: int, first_run: int) -> None:
        """Start a run, knowing nothing but the history."""
        for lane in range(len(self.streams)):
            start_stream(self.streams[lane], seed, first_run + lane, 0, CHOICES)
        self.learner.reset()

    def choose(self, t: int) -> int:
        """Return the arm to pull at step t. Each play of a step gets another arm."""
        self.inform_policy()
        arm = self.forced.take_forced_arm(t, 0)
        if arm == NOT_FORCED:
            posteriors = self.learner.posteriors
            arm = self.policy.choose(posteriors, self.steps_before + t, self.streams[0])
        return unsigned(arm)

    def choose_among(self, t: int, among: Integers) -> int:
        """Return one of these arms, which are in rising order."""
        self.inform_policy()
        arm = self.forced.take_turn_among(among)
        if arm == NOT_FORCED:
            policy: Any = self.policy
            step = self.steps_before + t
            arm = policy.choose_among(self.learner.posteriors, step, self.streams[0], among)
        return arm

    def update(self, arm: int, reward: float) -> None:
        """Learn the reward of a pending pull, at any time after that pull."""
        self.learner.receive(arm, reward)
        self.learner.learn(arm)

    def observe(self, arm: int, reward: float) -> None:
        """Learn a reward at once. This is a shortcut for runs in which no pull is ever pending."""
        counts = self.learner.counts[arm]
        counts.known_squares += reward * reward
        self.observe_streak(arm, 1, counts.known_reward + reward)

    def observe_streak(self, arm: int, pulls: int, total: float) -> None:
        """Learn of several pulls at once, after which the arm's summed reward is `total`."""
        counts = self.learner.counts[arm]
        counts.known_pulls += pulls
        counts.known_reward = total
        self.learner.posteriors.set_totals(arm, counts.known_pulls, total)
        self.policy.update(self.learner.posteriors, arm)

    def inform_policy(self) -> None:
        """Tell the policy which beliefs have changed since it was last told."""
        learner = self.learner
        changes = learner.changes
        if changes.every_arm:
            changes.every_arm = False
            self.policy.reset(learner.posteriors)
        while changes.listed:
            changes.listed -= 1
            arm = unsigned(learner.changed_arms[unsigned(changes.listed)])
            learner.counts[arm].has_changed = False
            self.policy.update(learner.posteriors, arm)


def agent_of(problem: Problem, policy: Policy, lanes: int = 1) -> Agent:
    """Make an agent for this many runs side by side. It must be reset before it chooses."""
    return Agent(
        policy=policy,
        learner=learner_of(problem, lanes),
        streams=records(lanes, STREAM),
        forced=forced_pulls_of(problem, lanes),
        steps_before=problem.steps[0] - 1,
    )
