"""Fit an agent's prior to its own counts, again and again as they grow."""

import math
from functools import partial

from ogi.core.agent.learner import Learner
from ogi.core.compiler.jit import kernel
from ogi.core.families.hierarchy import Hierarchy, fit
from ogi.core.posteriors import Totals, no_totals
from ogi.core.problem import Problem


def _fit_priors(
    hierarchy: Hierarchy, learner: Learner, totals: Totals, arms: int, is_start: bool
) -> None:
    for arm in range(len(totals.pulls)):
        counts = learner.counts[arm]
        totals.pulls[arm] = learner.history.pulls[arm] if is_start else counts.known_pulls
        totals.reward[arm] = learner.history.reward[arm] if is_start else counts.known_reward
    for start in range(0, len(totals.pulls), arms):
        of_lane = Totals(totals.pulls[start : start + arms], totals.reward[start : start + arms])
        first, second = fit(hierarchy, of_lane)
        for arm in range(start, start + arms):
            learner.posteriors.set_prior(arm, first, second)
    learner.refresh()


class Refitter:
    """Callback that fits the prior. It is compiled apart, so that it needs no loop of its own."""

    def __init__(self, problem: Problem, learner: Learner) -> None:
        self._problem = problem
        self._history_pulls = float(problem.history.pulls.sum())
        self._pulls_at_last_fit = 0.0
        hierarchy = problem.family.hierarchy(problem.noise_sd)
        arguments = hierarchy, learner, no_totals(len(learner.counts)), problem.arms
        self._fit = partial(kernel(_fit_priors, *arguments, True), *arguments)

    def after_step(self, t: int) -> None:
        """Fit the prior if that is due after t steps of a run."""
        pulls = self._known_pulls(t)
        has_grown = pulls >= self._problem.refit * self._pulls_at_last_fit
        is_due = has_grown and t % self._problem.batch == 0
        if t == 0 or is_due:
            self._fit(t == 0)
            self._pulls_at_last_fit = pulls

    def next_step(self, t: int) -> int:
        """Return a step beyond t, before which no fit is due."""
        problem = self._problem
        more_pulls = problem.refit * self._pulls_at_last_fit - self._known_pulls(t)
        earliest = t + max(int(more_pulls / problem.plays), 1)
        return math.ceil(earliest / problem.batch) * problem.batch

    def _known_pulls(self, t: int) -> float:
        """Count the pulls that are known when a batch ends at step t, forgotten ones included."""
        return self._history_pulls + self._problem.plays * max(t - self._problem.delay, 0)
