"""Find how sure an agent was of its recommended arm, from its recorded beliefs.

It runs after the runs, so that no loop has to be compiled with the quadrature in it.
"""

import numpy as np

from ogi.common.types import Floats, Records
from ogi.core.compiler.jit import call
from ogi.core.environment.outcome import Outcome
from ogi.core.families import quadrature
from ogi.core.families.hierarchy import total_of
from ogi.core.posteriors import Posteriors
from ogi.core.problem import Problem


def _fill_confidence(
    grid: quadrature.Grid,
    posteriors: Posteriors,
    recorded: Records,
    chances: Floats,
    p_best: Floats,
    losses: Floats,
) -> None:
    beliefs = posteriors.beliefs
    for checkpoint in range(len(recorded)):
        leader = 0
        for arm in range(len(beliefs)):
            beliefs[arm] = recorded[checkpoint, arm]
            posteriors.set_totals(arm, beliefs[arm].pulls, beliefs[arm].reward)
            if beliefs[arm].mean > beliefs[leader].mean:
                leader = arm
        quadrature.lay_grid(grid, posteriors)
        quadrature.best_chances(grid, chances)
        of_leaders = leaders = 0.0
        for arm in range(len(beliefs)):
            if beliefs[arm].mean == beliefs[leader].mean:
                of_leaders += chances[arm]
                leaders += 1.0
        p_best[checkpoint] = of_leaders / leaders / total_of(chances)
        losses[checkpoint] = quadrature.shortfall(grid, posteriors, leader)


def with_confidence(outcome: Outcome, problem: Problem) -> Outcome:
    """Fill in `p_best` and `expected_loss` if they are wanted, and drop the beliefs."""
    if not outcome.beliefs.shape[1]:
        return outcome
    grid = quadrature.empty_grid(problem.arms)
    posteriors = problem.family.posteriors(problem.prior, problem.noise_sd)
    chances = np.zeros(problem.arms)
    for beliefs, p_best, losses in zip(
        outcome.beliefs, outcome.p_best, outcome.expected_loss, strict=True
    ):
        call(_fill_confidence, grid, posteriors, beliefs, chances, p_best, losses)
    return outcome._replace(beliefs=outcome.beliefs[:, :0].copy())
