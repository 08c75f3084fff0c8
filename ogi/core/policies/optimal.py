"""Backward induction over every state gives the Bayes-optimal policy for two Bernoulli arms."""

from functools import lru_cache
from threading import Lock
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ogi.common.types import Floats, Integers, Record
from ogi.core.compiler.jit import compiled_methods
from ogi.core.policies.config import Policy, PolicyConfig
from ogi.core.policies.selection.scoreboard import scoreboard
from ogi.core.posteriors import Posteriors
from ogi.core.problem import Problem

LONGEST_HORIZON = 300  # There are about T⁴/24 states, at a byte each.
_TIE = 1e-12
_sharing = Lock()


@compiled_methods
class OptimalTable(NamedTuple):
    """The table says which arm is better to pull, in every state."""

    preferences: NDArray[np.int8]  # 1 for the first arm, -1 for the second, 0 for a tie.
    starts: Integers  # For each pair of pull counts, where its block of states begins.
    expected_reward: float

    def prepare(self, posteriors: Posteriors, arm: int) -> None:
        pass

    def fill_scores(self, posteriors: Posteriors, t: int, stream: Record, scores: Floats) -> None:
        first = posteriors.beliefs[0]
        second = posteriors.beliefs[1]
        if first.pulls + second.pulls >= len(self.starts):
            # Past the horizon, nothing is left to learn for.
            scores[0] = first.mean
            scores[1] = second.mean
            return
        if first.reward % 1.0 or second.reward % 1.0:
            raise ArithmeticError("it plans on rewards of 0 or 1")
        state = self.starts[int(first.pulls), int(second.pulls)]
        state += int(first.reward * (second.pulls + 1.0) + second.reward)
        scores[0] = self.preferences[min(max(state, 0), len(self.preferences) - 1)]
        scores[1] = 0.0


@lru_cache(maxsize=1)
def optimal_table(
    alphas: tuple[float, float], betas: tuple[float, float], horizon: int
) -> OptimalTable:
    def means(arm: int, pulls: int) -> Floats:
        return (alphas[arm] + np.arange(pulls + 1)) / (alphas[arm] + betas[arm] + pulls)

    counts = np.arange(horizon)
    sizes = np.where(np.add.outer(counts, counts) < horizon, np.outer(counts + 1, counts + 1), 0)
    starts = (sizes.cumsum() - sizes.ravel()).reshape(sizes.shape)
    preferences = np.zeros(sizes.sum(), np.int8)
    # to_come[n][i, j]: the reward still to come after n pulls of the first arm, with i and j
    # successes on the two.
    to_come = [np.zeros((n + 1, horizon - n + 1)) for n in range(horizon + 1)]
    for total in reversed(range(horizon)):
        for n in range(total + 1):
            ahead = to_come[n + 1]
            beside = to_come[n]
            first = ahead[:-1] + means(0, n)[:, None] * (1.0 + ahead[1:] - ahead[:-1])
            second = beside[:, :-1] + means(1, total - n) * (1.0 + beside[:, 1:] - beside[:, :-1])
            to_come[n] = np.maximum(first, second)
            edge = ((first - second) / to_come[n]).ravel()
            start = starts[n, total - n]
            preferences[start : start + edge.size] = np.sign(edge) * (abs(edge) > _TIE)
        to_come.pop()
    return OptimalTable(preferences, starts, float(to_come[0][0, 0]))


class Optimal(PolicyConfig):
    """The Bayes-optimal policy for two Bernoulli arms and the given horizon."""

    title = "Optimal"
    has_scores = False
    needs_whole_counts = True

    @property
    def needs_horizon(self) -> bool:
        return True

    def build(self, problem: Problem) -> Policy:
        alphas = tuple(problem.prior.alpha.tolist())
        betas = tuple(problem.prior.beta.tolist())
        with _sharing:
            return scoreboard(problem, optimal_table(alphas, betas, problem.horizon))

    def refusal(self, problem: Problem) -> str | None:
        if not problem.family.is_binary or problem.arms != 2:
            return "it needs exactly two Bernoulli arms"
        if problem.has_batches or problem.delay or problem.mean_delays or problem.plays > 1:
            needs = "batch: 1, delay: 0 and plays: 1"
            return f"it plans on seeing each reward at once, so it needs {needs}"
        if problem.forgetting or problem.fits_prior or problem.history.pulls.any():
            return (
                "it plans from one prior, so it can neither forget, nor fit the prior, "
                "nor start from counts"
            )
        if problem.horizon > LONGEST_HORIZON:
            return f"its table grows as horizon⁴, so the horizon can be {LONGEST_HORIZON} at most"
        return None
