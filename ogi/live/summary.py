"""The columns of `Bandit.summary`."""

import math
from functools import cache

import numpy as np

from ogi.common.tables import Columns
from ogi.core.agent.forced_pulls import NOT_FORCED
from ogi.core.families.family import ArmsModel, Family, prior_model
from ogi.inference.counts import Counts
from ogi.inference.joint_posterior import Posterior
from ogi.inference.priors import Given
from ogi.live.state import BanditState, problem_and_policy
from ogi.live.transfer import agent_in

# Beyond this, draws of the fitted prior would take too much memory, so it is taken as known.
_MOST_ARMS_TO_DRAW = 10_000


def summary_of(state: BanditState) -> Columns:
    problem, config = problem_and_policy(state)
    # The bandit refits only now and then, and a summary must change no pull. So a copy refits.
    agent = agent_in(state, problem, config)
    degrees_of_freedom = math.inf
    is_drawn = problem.arms <= _MOST_ARMS_TO_DRAW
    if agent.refitter and (problem.fits_noise or not is_drawn):
        agent.refitter.refit(is_due=True)
    if problem.fits_noise and is_drawn:
        degrees_of_freedom = agent.spreads["degrees_of_freedom"].sum()
    prior = problem.prior._make(agent.priors)
    model = ArmsModel(problem.family, prior, agent.known, agent.noise_sds)
    is_prior_fitted = problem.fits_prior and not any(arm.has_own_prior for arm in state.arms)
    columns = _posterior_columns(model, is_prior_fitted and is_drawn, degrees_of_freedom)
    if agent.turns[0] != NOT_FORCED:
        columns = dict.fromkeys(columns, math.nan)
    counts = {
        "arm": [arm.name for arm in state.arms],
        "pulls": [max(arm.pulls - arm.assumed_failures, 0.0) for arm in state.arms],
        "pending": [arm.pending + arm.assumed_failures for arm in state.arms],
    }
    return counts | columns


def _posterior_columns(
    model: ArmsModel, is_prior_fitted: bool, degrees_of_freedom: float
) -> Columns:
    """Return the means, intervals, P(best) and losses, given the noise sds' degrees of freedom."""
    counts = Counts(
        family=model.family,
        names=[""] * len(model.noise_sd),
        totals=model.totals,
        posteriors=None if is_prior_fitted else model.prior,
    )
    # The multilevel model takes a given prior only if all the arms share it.
    if not is_prior_fitted and np.ptp(model.prior, axis=1).any():
        degrees_of_freedom = math.inf
    given = Given(None, model.noise_sd.tolist(), max(degrees_of_freedom, 2.0))
    return Posterior(counts, given, lower_is_better=False).summary


@cache
def compile_summary(family: Family, is_prior_fitted: bool) -> None:
    """Compile what a summary needs, so that the first one does not wait."""
    model = prior_model(family, [family.distribution()], [1.0, 1.0])
    model.totals.pulls[:] = 1.0
    _posterior_columns(model, is_prior_fitted, math.inf)
