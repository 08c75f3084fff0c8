"""`Arms` is the view of the beliefs that a user's policy is given at each step."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ogi.common.types import Floats, Integers, Records
from ogi.core.agent.learner import known_totals
from ogi.core.engine.arms_indices import BlockIndices
from ogi.core.engine.simulation import RunState
from ogi.core.environment.deliveries import Arrivals, Delivery, batch_delivered
from ogi.core.posteriors import set_all_totals
from ogi.core.problem import Problem


def _read_only(values: Any, kind: type = float) -> Any:
    """Return a copy, so that what a policy keeps from one step does not change at the next."""
    array: Any = np.array(values, kind)
    array.setflags(write=False)
    return array


class ArmsSource:
    """What lasts through the steps of a block, for each step's `Arms` to read."""

    def __init__(self, problem: Problem, state: RunState, means: Floats, sds: Floats) -> None:
        learner = state.agent.learner
        self.problem = problem
        self.beliefs = np.asarray(learner.posteriors.beliefs).reshape(-1, problem.arms)
        self.means = means.reshape(self.beliefs.shape)
        self.sds = sds.reshape(self.beliefs.shape)
        self.indices = BlockIndices(problem, learner.posteriors)
        self.last_known: Delivery | None = None
        self.counts = np.asarray(learner.counts).reshape(self.beliefs.shape)
        self._feedback = state.environment.feedback
        self._learner = learner
        self._known_beliefs: Records = None
        self._known_since = -1

    def forget_known_beliefs(self) -> None:
        """Have the known beliefs worked out again, since they have changed inside a batch."""
        self._known_since = -1

    def known_beliefs(self, t: int) -> Records:
        """Return the beliefs given the rewards that are known, with no pending pull."""
        if not self.problem.shows_pending:
            return self.beliefs
        if self.problem.forgetting:
            last_change = t
        else:
            last_change = self.problem.batch_around(t).start
        if self._known_since != last_change:
            posteriors: Any = self._learner.posteriors
            posteriors = posteriors._replace(beliefs=posteriors.beliefs.copy())
            set_all_totals(posteriors, known_totals(self._learner))
            self._known_beliefs = np.asarray(posteriors.beliefs).reshape(self.beliefs.shape)
            self._known_since = last_change
        return self._known_beliefs

    def new_pulls(self, t: int) -> Arrivals:
        """Return the pulls whose rewards became known just before step t, a row for each run."""
        problem = self.problem
        runs = len(self.beliefs)
        has_ended_batch = t > 1 and problem.ends_batch(t - 1)
        if not has_ended_batch or t - 1 <= problem.delay:
            unused = np.full((runs, problem.plays), -1)
            return Arrivals(unused, np.full(unused.shape, np.nan), unused)
        arms, rewards, steps = batch_delivered(self._feedback, t - 1, runs)
        was_dropped = np.isnan(rewards)  # Its arm has been renewed, or the place is padding.
        if not was_dropped.any():
            return Arrivals(arms % problem.arms, rewards, steps)
        arms = np.where(was_dropped, -1, arms % problem.arms)
        steps = np.where(was_dropped, -1, steps)
        order = np.argsort(was_dropped, kind="stable")
        return Arrivals._make(
            np.take_along_axis(values, order, 1) for values in (arms, rewards, steps)
        )


class Arms:
    """The posteriors of a block of runs at one step, as a policy is given them.

    Arrays are read-only, and have the shape (runs, arms) unless they say otherwise. They may
    contain padding rows, since a block is always played whole.

    A pull whose reward is not yet known counts as a reward equal to the posterior mean, except in
    `sample` and in the `known_*` sums. Forgetting and renewals apply to those sums too.

    Attributes:
        mean, sd: Of each posterior.
        horizon: The steps in a run.
        alpha, beta; noise_sd; shape, rate: For Bernoulli, Gaussian and Poisson arms in turn.

    Example:
        def optimist(arms, t, rng):
            return arms.mean + 2 * arms.sd
    """

    def __init__(self, source: ArmsSource, t: int) -> None:
        self._source = source
        self._t = t
        self._last_known = source.last_known
        self.horizon = source.problem.horizon
        self.mean = _read_only(source.means)
        self.sd = _read_only(source.sds)

    @property
    def batch(self) -> int:
        """The steps in the present batch, even if the horizon will cut it short."""
        return len(self._source.problem.batch_around(self._t))

    @cached_property
    def pulls(self) -> Floats:
        """How often each arm has been pulled."""
        return _read_only(self._source.beliefs["pulls"])

    @cached_property
    def reward(self) -> Floats:
        """The sum of each arm's rewards."""
        return _read_only(self._source.beliefs["reward"])

    @cached_property
    def known_pulls(self) -> Floats:
        """How many rewards each arm has received."""
        return _read_only(self._source.counts["known_pulls"])

    @cached_property
    def known_reward(self) -> Floats:
        """The sum of those rewards."""
        return _read_only(self._source.counts["known_reward"])

    @cached_property
    def known_squares(self) -> Floats:
        """The sum of their squares."""
        return _read_only(self._source.counts["known_squares"])

    @cached_property
    def new_arms(self) -> Integers:
        """The arm of every reward received since the last step, oldest first, as (runs, k).

        k can change from step to step. Unused places come last, and hold -1.
        """
        return _read_only(self._new_pulls.arms, int)

    @cached_property
    def new_rewards(self) -> Floats:
        """The rewards of `new_arms`. Unused places hold NaN."""
        return _read_only(self._new_pulls.rewards)

    @cached_property
    def new_steps(self) -> Integers:
        """The steps at which `new_arms` were pulled. Unused places hold -1."""
        return _read_only(self._new_pulls.steps, int)

    @cached_property
    def _new_pulls(self) -> Arrivals:
        return self._source.new_pulls(self._t)

    @cached_property
    def last_arm(self) -> Any:
        """Each run's latest pull whose reward is known, or -1.

        With several plays it is (runs, plays).
        """
        if self._last_known is None:
            return self._by_run(-1, int)
        arms, rewards = self._last_known
        was_dropped = np.isnan(rewards)  # Its arm was renewed before the reward came.
        return self._by_run(np.where(was_dropped, -1, arms % self._source.problem.arms), int)

    @cached_property
    def last_reward(self) -> Floats:
        """The reward of `last_arm`, or NaN."""
        if self._last_known is None:
            return self._by_run(np.nan, float)
        return self._by_run(self._last_known.rewards, float)

    def quantile(self, q: ArrayLike) -> Floats:
        """Return each posterior's quantile of order q."""
        return self._source.problem.family.quantile(self._source.beliefs, q)

    def sample(self, rng: np.random.Generator) -> Floats:
        """Return one draw from each posterior, given the rewards that are known."""
        return self._source.problem.family.sample(self._source.known_beliefs(self._t), rng)

    def index(
        self, discount: float | None = None, lookahead: float = 1, remaining: int | None = None
    ) -> Floats:
        """Return each arm's index, as the built-in policies find it.

        The arguments are those of `ogi.bernoulli_index`.
        """
        indices = self._source.indices.at(self._t, discount, lookahead, remaining)
        return indices.reshape(self.mean.shape)

    def _by_run(self, by_play: ArrayLike, kind: type) -> Any:
        plays = self._source.problem.plays
        values = _read_only(np.broadcast_to(by_play, len(self.mean) * plays), kind)
        if plays > 1:
            return values.reshape(-1, plays)
        return values

    def __getattr__(self, name: str) -> Floats:
        if name.startswith("_"):
            raise AttributeError(name)
        family = self._source.problem.family
        if name not in family.shown_fields:
            raise AttributeError(f"{family.title} arms have no {name}")
        values = _read_only(self._source.beliefs[family.shown_fields[name]])
        return vars(self).setdefault(name, values)
