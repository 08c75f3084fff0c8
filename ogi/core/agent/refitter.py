"""Fit an agent's prior and its noise sds to its own counts, again and again as they grow."""

from typing import NamedTuple

import numpy as np

from ogi.common.types import Floats, Mask
from ogi.core.agent.agent import Agent
from ogi.core.agent.forced_pulls import is_taking_turns
from ogi.core.agent.learner import Learner
from ogi.core.agent.noise import FittedNoise
from ogi.core.compiler.jit import bound
from ogi.core.families.hierarchy import Hierarchy, fit
from ogi.core.posteriors import Totals, no_totals
from ogi.core.problem import Problem


class _Model(NamedTuple):
    hierarchy: Hierarchy
    fits_prior: bool
    has_own_prior: Mask
    priors: Floats  # By parameter and arm: as given, or as last fitted.
    totals: Totals  # Room for one lane's counts.


def _refit(
    model: _Model, noise: FittedNoise | None, learner: Learner, is_start: bool, is_due: bool
) -> None:
    hierarchy, fits_prior, has_own_prior, priors, totals = model
    arms = len(totals.pulls)
    for lane in range(len(learner.counts) // arms):
        if noise is not None and not noise.fit(hierarchy, learner, lane, is_start, is_due):
            continue
        first_arm = lane * arms
        if fits_prior:
            for arm in range(arms):
                counts = learner.counts[first_arm + arm]
                totals.pulls[arm] = learner.history.pulls[arm] if is_start else counts.known_pulls
                totals.reward[arm] = (
                    learner.history.reward[arm] if is_start else counts.known_reward
                )
            fitted = fit(hierarchy, totals)
            for arm in range(arms):
                if not has_own_prior[arm]:
                    priors[0, arm], priors[1, arm] = fitted
        for arm in range(arms):
            learner.posteriors.set_prior(first_arm + arm, priors[0, arm], priors[1, arm])
    learner.refresh()


class Refitter:
    """Callback that refits. It is compiled apart, so that it needs no loop of its own."""

    def __init__(self, problem: Problem, agent: Agent) -> None:
        self._problem = problem
        self._forced = agent.forced
        self._history_pulls = float(problem.history.pulls.sum())
        self._pulls_at_last_fit = 0.0
        self.priors = np.array(problem.prior, float)
        self.noise_sds = np.tile(problem.noise_sd, (len(agent.streams), 1))
        # A live bandit changes these two.
        self.has_own_prior = np.zeros(problem.arms, bool)
        self.is_available = np.ones(problem.arms, bool)
        noise = None
        if problem.fits_noise:
            noise = FittedNoise(self.noise_sds, agent.forced.turns, self.is_available)
        hierarchy = problem.family.hierarchy(problem.noise_sd)
        totals = no_totals(problem.arms)
        model = _Model(hierarchy, problem.fits_prior, self.has_own_prior, self.priors, totals)
        self._refit = bound(_refit, (model, noise, agent.learner), True, True)

    def refit(self, is_due: bool) -> None:
        """Refit if that is due, and in any lane whose noise can now be estimated at last."""
        if is_due or is_taking_turns(self._forced):
            self._refit(False, is_due)

    def after_step(self, t: int) -> None:
        if not self._problem.ends_batch(t):
            return
        pulls = self._known_pulls(t)
        is_due = t == 0 or pulls >= self._problem.refit * self._pulls_at_last_fit
        if t == 0:
            self._refit(True, True)
        else:
            self.refit(is_due)
        if is_due:
            self._pulls_at_last_fit = pulls

    def next_step(self, t: int) -> int:
        problem = self._problem
        more_pulls = problem.refit * self._pulls_at_last_fit - self._known_pulls(t)
        if is_taking_turns(self._forced):
            more_pulls = 0.0
        earliest = t + max(int(more_pulls / problem.plays), 1)
        return problem.batch_around(earliest)[-1]

    def _known_pulls(self, t: int) -> float:
        """Count the pulls that are known when a batch ends at step t, forgotten ones included."""
        return self._history_pulls + self._problem.plays * max(t - self._problem.usual_delay, 0)
