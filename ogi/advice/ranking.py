"""`ogi index arms` puts the arms of a file in the order of an index."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ogi.advice.answers import given_for, read_file
from ogi.common import limits
from ogi.common.errors import OgiError
from ogi.common.option_groups import FileOptions, IndexOptions, PriorOptions
from ogi.common.tables import as_records
from ogi.common.types import Integers, Progress
from ogi.common.validation import count, validated
from ogi.common.words import option
from ogi.core.engine.allocation import allocate
from ogi.core.families.family import ArmsModel
from ogi.core.families.summaries import p_best_and_expected_loss, posterior_summary
from ogi.core.indices.request import IndexRequest, index_request
from ogi.core.policies.finite_horizon import FiniteHorizon
from ogi.core.policies.gittins import discounted_index
from ogi.core.policies.selection.select import select
from ogi.core.posteriors import no_totals
from ogi.core.problem import Problem
from ogi.inference.priors import model_of, noise_of, prior_warnings, pulls_so_far


class Ranking(NamedTuple):
    records: list[dict[str, Any]]
    heading: str  # It names the index and the prior.
    notes: list[str]


def rank_file(
    source: Any,
    index: IndexOptions,
    file_options: FileOptions,
    prior: PriorOptions,
    *,
    batch: int | None,
    seed: int,
    progress: Progress,
) -> Ranking:
    """Rank a file's arms. By default the index is OGI(1), at the step after all their pulls."""
    file = read_file(source, file_options.pooled(), prior)
    counts = file.tests[""]
    given = given_for(counts.family, prior)
    noise = noise_of(counts, given.noise_sd)
    model = model_of(counts, given.distribution, noise.sds)
    if index.discount is None and index.step is None and index.remaining is None:
        index = replace(index, step=pulls_so_far(counts) + 1)
    request = index_request(index)

    notes = [
        *file.warnings,
        *noise.warnings,
        *prior_warnings(model, counts.names, given.distribution),
    ]
    if file.remarks:
        notes.insert(0, f"read {file.account}")
    beliefs = "posteriors as given"
    if counts.posteriors is None:
        beliefs = f"prior {given.distribution or counts.family.distribution()}"
    records = rank(counts.names, model, request, batch, seed, progress)
    return Ranking(records, f"{request}; {beliefs}", notes)


def rank(
    names: list[str],
    model: ArmsModel,
    request: IndexRequest,
    batch: int | None,
    seed: int,
    progress: Progress = lambda share: None,
) -> list[dict[str, Any]]:
    """Return a record for each arm, by falling index. The first is the next arm to pull."""
    seed = validated(seed, count(0, 2**53), "seed")
    model = model._replace(prior=model.posterior_parameters(), totals=no_totals(len(names)))
    first, second = model.prior
    columns = {"arm": np.array(names, object)}
    columns |= posterior_summary(model)
    columns |= request.indices(model.family.states(first, second, model.noise_sd))
    columns["p_best"], _ = p_best_and_expected_loss(model)

    tie_breaks = np.random.default_rng(seed).random(len(names))
    order = np.lexsort([tie_breaks, -columns["index"]])
    if batch is not None:
        columns["pulls_next"] = _split(model, request, batch, order[0], seed, progress)
    records = as_records(columns)
    return [records[arm] for arm in order]


def _split(
    model: ArmsModel,
    request: IndexRequest,
    batch: int,
    first_arm: int,
    seed: int,
    progress: Progress,
) -> Integers:
    batch = validated(batch, count(1, limits.NEXT_PULLS), option("next"))
    horizon = request.remaining or batch
    if batch > horizon:
        raise OgiError(
            f"{option('next')} ({batch:,}) is more than {option('remaining')} ({horizon:,}), "
            "which includes it"
        )
    problem = Problem(
        family=model.family,
        prior=model.prior,
        noise_sd=model.noise_sd,
        history=model.totals,
        horizon=horizon,
        batch=batch,
    )
    if request.schedule:
        policy = select(problem, discounted_index(problem, request.lookahead, request.schedule))
    else:
        policy = FiniteHorizon().build_for_one_batch(problem)
    # The first pull is the arm already named, so that no tie or rounding contradicts the ranking.
    given = np.bincount([first_arm], minlength=problem.arms)
    return allocate(problem, policy, given, seed, not request.schedule, progress)
