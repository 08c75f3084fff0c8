import numpy as np
import pytest
from scipy import stats

import ogi
from tests.plain.indices import ids_terms
from tests.support import spec


@pytest.mark.parametrize(
    ("family", "first", "second"),
    [
        ("bernoulli", [1, 2.5, 30, 4], [1, 3.5, 20, 9]),
        ("bernoulli", [0.3, 2, 0.8], [0.5, 2, 3]),
        ("bernoulli", [47, 8, 62], [12198, 3566, 15993]),
        ("gaussian", [0, 0.5, -1, 0.6], [1, 0.1, 0.5, 0.02]),
    ],
)
def test_each_arm_is_pulled_with_its_chance_of_being_best(family, first, second):
    names = ("alpha", "beta") if family == "bernoulli" else ("mean", "sd")
    prior = [dict(zip(names, pair, strict=True)) for pair in zip(first, second, strict=True)]
    one_batch = spec(
        family=family,
        arms=None,
        prior=prior,
        horizon=300_000,
        batch=300_000,
        runs=1,
        policies=["thompson"],
    )
    chances = ids_terms(family, np.array(first, float), np.array(second, float), 3000)[0]
    assert (
        stats.chisquare(
            ogi.simulate(one_batch).arms.pulls, 300_000 * chances / chances.sum()
        ).pvalue
        > 1e-3
    )
