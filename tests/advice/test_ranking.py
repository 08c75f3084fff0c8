import json

import numpy as np
import pytest

from ogi.advice.ranking import split_by_index
from ogi.common.option_groups import IndexOptions
from ogi.core.families.bernoulli.family import BetaDistribution
from ogi.core.families.distribution import parameters_of
from ogi.core.families.family import ArmsModel
from ogi.core.families.gaussian.family import NormalDistribution
from ogi.core.families.quadrature import p_best_and_expected_loss
from ogi.core.families.registry import FAMILIES
from ogi.core.indices.request import index_request
from ogi.core.posteriors import no_totals
from tests.plain import indices as plain
from tests.support import DATA, experiment


def best_chances(setting):
    return p_best_and_expected_loss(setting.problem().model)[0]


def split(posteriors, asked, batch, noise_sd=1.0):
    family = next(one for one in FAMILIES.values() if isinstance(posteriors[0], one.distribution))
    arms = len(posteriors)
    model = ArmsModel(
        family, parameters_of(posteriors, arms), no_totals(arms), np.full(arms, noise_sd)
    )
    first = asked.indices(family.states(*model.prior, model.noise_sd))["index"].argmax()
    return split_by_index(model, asked, batch, first, 0).tolist()


@pytest.mark.slow
@pytest.mark.parametrize("lookahead", [1, 3, "inf"])
@pytest.mark.parametrize(
    "distribution",
    [BetaDistribution(), BetaDistribution(alpha=31, beta=971), NormalDistribution(mean=3, sd=0.1)],
    ids=str,
)
def test_three_equal_arms_get_33_or_34(distribution, lookahead):
    for asked in (
        index_request(IndexOptions(discount=0.9, lookahead=lookahead)),
        index_request(IndexOptions(step=300, lookahead=lookahead)),
    ):
        assert sorted(split([distribution] * 3, asked, 100)) == [33, 33, 34]


@pytest.mark.parametrize("batch", [1, 2, 150])
def test_the_split_follows_the_batch_rule(batch):
    alpha, beta = np.array([13.0, 4, 31, 2]), np.array([89.0, 30, 170, 60])
    pulls = np.zeros(4, int)
    for t in range(400, 400 + batch):
        growth = 1 + pulls / (alpha + beta)
        pulls[plain.bernoulli_index(alpha * growth, beta * growth, 1 - 1 / (t + 100)).argmax()] += 1
    posteriors = [BetaDistribution(alpha=a, beta=b) for a, b in zip(alpha, beta, strict=True)]
    assert (
        split(posteriors, index_request(IndexOptions(step=400, lookahead=1)), batch)
        == pulls.tolist()
    )


@pytest.mark.slow
def test_the_gaussian_split_follows_the_batch_rule():
    mean, sd, pulls = np.array([1.0, 0.8, 0.1]), np.array([0.3, 0.5, 0.9]), np.zeros(3, int)
    for _ in range(60):
        pulls[plain.gaussian_index(mean, (sd**-2 + pulls / 9) ** -0.5, 0.99).argmax()] += 1
    posteriors = [NormalDistribution(mean=m, sd=s) for m, s in zip(mean, sd, strict=True)]
    assert (
        split(posteriors, index_request(IndexOptions(discount=0.99, lookahead=1)), 60, 3.0)
        == pulls.tolist()
    )


def test_chances_of_being_best():
    for state in map(json.loads, (DATA / "ids_terms.jsonl").read_text().splitlines()):
        names = ("alpha", "beta") if state["family"] == "bernoulli" else ("mean", "sd")
        prior = [dict(zip(names, pair, strict=True)) for pair in state["posteriors"]]
        assert best_chances(
            experiment(family=state["family"], arms=None, prior=prior).setting
        ) == pytest.approx(state["p_best"], abs=1e-5)


@pytest.mark.parametrize(
    ("prior", "first"),
    [
        # The best of Beta(a_i, 1) draws is arm i with chance a_i / Σa.
        ([{"alpha": 500}] + [{}] * 2000, 500 / 2500),
        ([{"alpha": 0.01}, {"alpha": 0.03}], 0.25),
        ([{"alpha": 3e8, "beta": 7e8}, {}], 0.3),
    ],
    ids=["many", "vague", "sharp"],
)
def test_chances_of_being_best_in_hard_cases(prior, first):
    assert best_chances(experiment(arms=None, prior=prior).setting)[0] == pytest.approx(
        first, abs=1e-4
    )
