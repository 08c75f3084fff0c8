"""`ogi index arms` puts the arms of a file in the order of an index."""

from dataclasses import dataclass, replace

import numpy as np

from ogi.advice.answers import Answer
from ogi.advice.readings import refuse_doubts
from ogi.common import limits
from ogi.common.errors import OgiError
from ogi.common.option_groups import IndexOptions
from ogi.common.tables import as_records
from ogi.common.types import Integers
from ogi.common.validation import count, validated
from ogi.common.words import option
from ogi.core.engine.allocation import allocate
from ogi.core.families.family import ArmsModel
from ogi.core.indices.request import IndexRequest, index_request
from ogi.core.policies.finite_horizon import FiniteHorizon
from ogi.core.policies.ogi import discounted_index
from ogi.core.policies.selection.select import select
from ogi.core.posteriors import no_totals
from ogi.core.problem import problem_of
from ogi.inference.joint_posterior import Posterior
from ogi.inference.priors import pulls_so_far

_MIRRORED = {"lower": "upper", "upper": "lower"}


@dataclass(frozen=True, kw_only=True)
class Ranking(Answer):
    """The first record is of the next arm to pull."""

    request: IndexRequest


def rank(posterior: Posterior, index: IndexOptions, batch: int | None, seed: int) -> Ranking:
    """Rank a test's arms. By default the index is OGI(1), at the step after all their pulls."""
    refuse_doubts(posterior)
    seed = validated(seed, count(0, 2**53), "seed")
    if index.discount is None and index.step is None and index.remaining is None:
        index = replace(index, step=pulls_so_far(posterior.counts) + 1)
    request = index_request(index)
    beliefs = posterior.independent()
    model = posterior.as_maximised(beliefs)
    model = model._replace(
        prior=model.posterior_parameters(), totals=no_totals(len(model.noise_sd))
    )
    first, second = model.prior
    indices = request.indices(model.family.states(first, second, model.noise_sd))
    tie_breaks = np.random.default_rng(seed).random(len(first))
    order = np.lexsort([tie_breaks, -indices["index"]])

    plain, sds = beliefs.posteriors()
    if posterior.lower_is_better:  # Show the indices in the file's own terms.
        mirror = plain.beliefs["mean"] + model.posteriors()[0].beliefs["mean"]
        indices = {key: mirror - indices[_MIRRORED.get(key, key)] for key in indices}
    summary = posterior.summary
    columns = {"arm": np.array(posterior.counts.names, object), "mean": summary["mean"], "sd": sds}
    columns |= {key: summary[key] for key in ("interval_low", "interval_high")}
    columns |= indices | {"p_best": summary["p_best"]}
    if batch is not None:
        columns["pulls_next"] = split_by_index(model, request, batch, order[0], seed)
    records = as_records(columns)
    return Ranking(posterior=posterior, records=[records[arm] for arm in order], request=request)


def split_by_index(
    model: ArmsModel, request: IndexRequest, batch: int, first_arm: int, seed: int
) -> Integers:
    batch = validated(batch, count(1, limits.NEXT_PULLS), option("next"))
    horizon = request.remaining or batch
    if batch > horizon:
        raise OgiError(
            f"{option('next')} ({batch:,}) is more than {option('remaining')} ({horizon:,}), "
            "which includes it"
        )
    problem = problem_of(model, horizon=horizon, batch=batch)
    if request.schedule:
        policy = select(problem, discounted_index(problem, request.lookahead, request.schedule))
    else:
        policy = FiniteHorizon().build_for_one_batch(problem)
    # The first pull is the arm already named, so that no tie or rounding contradicts the ranking.
    given = np.bincount([first_arm], minlength=problem.arms)
    return allocate(problem, policy, given, seed, not request.schedule)
