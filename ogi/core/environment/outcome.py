"""An outcome is what is recorded of each run, at each checkpoint and at the horizon."""

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from ogi.common.types import Floats, Integers, Records
from ogi.core.agent.learner import Learner
from ogi.core.compiler.jit import compiled_methods, inlined, unsigned
from ogi.core.environment.environment import regret_and_best_pulls
from ogi.core.environment.instances import Instances
from ogi.core.metrics import METRICS


@compiled_methods
class Outcome(NamedTuple):
    """The outcome of some runs, and each array has a row for each run.

    An array that goes by checkpoint has no columns unless a metric needs it.
    """

    # By checkpoint.
    regret: Floats
    posterior_regret: Floats
    weighted_regret: Floats
    true_regret: Floats  # What was weighted: the regret under the true means, even in a twin.
    best_pulls_so_far: Floats
    reward_so_far: Floats
    simple_regret: Floats
    wrong: Floats
    p_best: Floats
    expected_loss: Floats
    # By checkpoint and arm.
    pulls_so_far: Integers
    beliefs: Records  # Their totals are the known ones. They are dropped once they have been read.
    # By arm, at the horizon. If the means change, these are their averages over the steps.
    means: Floats
    pulls: Floats
    rewards: Floats
    best_pulls: Floats


def empty_outcome(
    instances: Instances, learner: Learner, checkpoints: int, metrics: Collection[str]
) -> Outcome:
    runs, _, arms = instances.means.shape
    needed = {METRICS[name].source for name in ("regret", *metrics)}
    if any(METRICS[name].needs_beliefs for name in metrics):
        needed |= {"beliefs", "p_best", "expected_loss"}

    def columns(source: str) -> int:
        return checkpoints if source in needed else 0

    def by_checkpoint(source: str) -> Floats:
        return np.zeros((runs, columns(source)))

    return Outcome(
        regret=by_checkpoint("regret"),
        posterior_regret=by_checkpoint("posterior_regret"),
        weighted_regret=by_checkpoint("weighted_regret"),
        true_regret=by_checkpoint("weighted_regret"),
        best_pulls_so_far=by_checkpoint("best_pulls_so_far"),
        reward_so_far=by_checkpoint("reward_so_far"),
        simple_regret=by_checkpoint("simple_regret"),
        wrong=by_checkpoint("wrong"),
        p_best=by_checkpoint("p_best"),
        expected_loss=by_checkpoint("expected_loss"),
        beliefs=np.zeros((runs, columns("beliefs"), arms), learner.posteriors.beliefs.dtype),
        pulls_so_far=np.zeros((runs, columns("pulls_so_far"), arms), np.int64),
        means=instances.means.mean(axis=1),
        pulls=np.zeros((runs, arms)),
        rewards=np.zeros((runs, arms)),
        best_pulls=np.zeros((runs, arms)),
    )


@inlined
def record_regret(
    outcome: Outcome, instances: Instances, tallies: Records, checkpoint: int, t: int
) -> None:
    """Record the regret of the run whose arms have these tallies, after t steps."""
    regret = 0.0
    for arm in range(len(tallies)):
        regret += regret_and_best_pulls(instances, tallies[arm], t)[0]
    # Several plays' terms may round below 0.
    outcome.regret[unsigned(tallies[0].row), checkpoint] = max(regret, 0.0)


@inlined
def needs_the_rest(outcome: Outcome, checkpoint: int) -> bool:
    """Tell whether anything but regret is recorded at this checkpoint."""
    columns = outcome.best_pulls_so_far.shape[1] + outcome.reward_so_far.shape[1]
    columns += outcome.simple_regret.shape[1] + outcome.wrong.shape[1]
    columns += outcome.pulls_so_far.shape[1] + outcome.beliefs.shape[1]
    return columns > 0 or checkpoint == outcome.regret.shape[1] - 1


@inlined
def record_the_rest(
    outcome: Outcome,
    instances: Instances,
    tallies: Records,
    beliefs: Records,
    counts: Records,
    checkpoint: int,
    t: int,
) -> None:
    row = tallies[0].row
    best_pulls = reward = 0.0
    for arm in range(len(tallies)):
        tally = tallies[arm]
        _, arm_best_pulls = regret_and_best_pulls(instances, tally, t)
        best_pulls += arm_best_pulls
        reward += tally.reward
        outcome.pulls[row, arm] = tally.pulls
        outcome.rewards[row, arm] = tally.reward
        outcome.best_pulls[row, arm] = arm_best_pulls
        if outcome.pulls_so_far.shape[1]:
            outcome.pulls_so_far[row, checkpoint, arm] = tally.pulls
        if outcome.beliefs.shape[1]:
            outcome.beliefs[row, checkpoint, arm] = beliefs[arm]
            outcome.beliefs[row, checkpoint, arm].pulls = counts[arm].known_pulls
            outcome.beliefs[row, checkpoint, arm].reward = counts[arm].known_reward
    if outcome.best_pulls_so_far.shape[1]:
        outcome.best_pulls_so_far[row, checkpoint] = best_pulls
    if outcome.reward_so_far.shape[1]:
        outcome.reward_so_far[row, checkpoint] = reward
    true_means = instances.means[row, min(t, instances.means.shape[1]) - 1]
    shortfall, wrong = _recommendation_errors(true_means, beliefs)
    if outcome.simple_regret.shape[1]:
        outcome.simple_regret[row, checkpoint] = shortfall
    if outcome.wrong.shape[1]:
        outcome.wrong[row, checkpoint] = wrong


@inlined
def _recommendation_errors(true_means: Floats, beliefs: Records) -> tuple[float, float]:
    """Return the recommended arm's shortfall and whether it is wrong, averaged over any ties."""
    best = highest = -math.inf
    for arm in range(len(true_means)):
        best = max(best, true_means[arm])
        highest = max(highest, beliefs[arm].mean)
    shortfall = wrong = tied = 0.0
    for arm in range(len(true_means)):
        if beliefs[arm].mean == highest:
            shortfall += best - true_means[arm]
            wrong += true_means[arm] < best
            tied += 1.0
    return shortfall / tied, wrong / tied


def metric_of(outcome: Outcome, name: str, pulls_between: Integers) -> Floats:
    """Return a metric's values.

    `pulls_between` counts the pulls from each checkpoint to the next.
    """
    values = getattr(outcome, METRICS[name].source)
    if METRICS[name].is_per_pull:
        return np.diff(values, prepend=0.0) / pulls_between
    return values


def joined(outcomes: list[Outcome], rows: slice = slice(None)) -> Outcome:
    """Put the runs of several outcomes one after another, and keep these rows."""
    return Outcome._make(np.concatenate(arrays)[rows] for arrays in zip(*outcomes, strict=True))
