"""The compiled index policies pull exactly the arms that their definitions pull."""

import math
from functools import partial

import numpy as np
import pytest

from tests.plain import loop
from tests.plain import policies as plain
from tests.support import experiment, played


def beta_priors(*pairs):
    return {"arms": None, "prior": [{"alpha": alpha, "beta": beta} for alpha, beta in pairs]}


SETTINGS = {
    "bernoulli": {
        "uniform": {"arms": 6},
        "fractional": beta_priors((0.5, 0.5), (2.3, 1.1), (0.2, 0.7), (7.5, 9.25), (0.5, 0.5)),
        "rare": beta_priors((1.5, 300), (3, 1000), (0.7, 150), (47, 12198)),
        "batches": {"arms": 4, "batch": 7, "prior": {"alpha": 1.37, "beta": 2.11}},
    },
    "poisson": {
        "unequal": {
            "prior": [
                {"shape": 0.5, "rate": 0.9},
                {"shape": 2.3, "rate": 1.7},
                {"shape": 40, "rate": 31},
            ]
        },
        "batches": {"arms": 4, "batch": 7, "prior": {"shape": 1.37, "rate": 1.13}},
    },
    "gaussian": {
        "standard": {"arms": 6},
        "many arms": {"arms": 21},
        "unequal": {
            "prior": [{"mean": 1, "sd": 0.3}, {"mean": -1, "sd": 4}, {"sd": 1}],
            "noise_sd": [0.5, 3, 1],
        },
        "batches": {"arms": 4, "batch": 7},
        "batches on many arms": {"arms": 18, "batch": 7},
    },
}
POLICIES = [
    ("ogi", {}),
    ("ogi", {"offset": 0}),
    ("ogi", {"lookahead": 3}),
    ("ogi_scaled", {}),
    ("ogi_scaled", {"reach": 2, "offset": 0}),
    ("bayes_ucb", {}),
    ("greedy", {}),
    ("ucb1", {}),
    ("kl_ucb", {}),
    ("knowledge_gradient", {}),
    ("gittins_approx", {}),
    ("moss", {}),
    ("ucb_tuned", {}),
    ("gp_ucb", {}),
    ("epsilon_greedy", {"epsilon": 0.3}),
    ("ucb1", {"scale": 0.5}),
    ("kl_ucb", {"c": 3}),
    ("bayes_ucb", {"c": 2}),
]


def marks_of(case, parameters):
    is_costly = "many arms" in case or ("lookahead" in parameters and case != "uniform")
    return pytest.mark.slow if is_costly else ()


CASES = [
    pytest.param(
        family,
        changes,
        name,
        parameters,
        id=f"{family} {case} {name} {parameters}",
        marks=marks_of(case, parameters),
    )
    for family, settings in SETTINGS.items()
    for case, changes in settings.items()
    for name, parameters in POLICIES
    if family == "bernoulli" or not ("lookahead" in parameters or name == "ucb_tuned")
]


def assert_same_pulls(name, parameters, runs, horizon, **changes):
    one = experiment(
        horizon=horizon,
        checkpoints=horizon,
        seed=5,
        policies=[{"name": name, **parameters}],
        **changes,
    )
    definition = one.series[0].policy
    outcome = played(one, runs)
    chosen = loop.play(
        one.setting,
        partial(getattr(plain, name), **parameters),
        outcome.means,
        definition.counts_pending,
    )
    # The arms' means differ, so the same regret at every step means the same pull at every step.
    np.testing.assert_allclose(
        outcome.regret, loop.regret_of(chosen, outcome.means[:, None]), rtol=1e-10
    )
    assert (
        outcome.pulls == [np.bincount(row.ravel(), minlength=one.setting.arms) for row in chosen]
    ).all()


@pytest.mark.parametrize(("family", "changes", "name", "parameters"), CASES)
def test_short_runs(family, changes, name, parameters):
    assert_same_pulls(name, parameters, 6, 150, family=family, **changes)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["ogi", "ogi_scaled", "bayes_ucb"])
@pytest.mark.parametrize("family", SETTINGS)
def test_long_runs_where_most_steps_compute_no_index(family, name):
    assert_same_pulls(name, {}, 3, 2500, family=family, arms=4)


BY_INDEX = {
    "finite_horizon": lambda arms, t, rng: arms.index(
        remaining=max(1, 1 + arms.horizon + -t // arms.batch * arms.batch)
    ),
    "gittins": lambda arms, t, rng: arms.index(1 - 1 / arms.horizon, math.inf),
    "ogi(inf)": lambda arms, t, rng: arms.index(1 - 1 / (t + 100), math.inf),
}


@pytest.mark.slow
@pytest.mark.parametrize("batch", [1, 30])
@pytest.mark.parametrize("name", BY_INDEX)
@pytest.mark.parametrize("family", SETTINGS)
def test_tabled_policies_pull_what_scoring_every_arm_from_the_same_tables_pulls(
    family, name, batch
):
    built_in = {"name": "ogi", "lookahead": "inf"} if name == "ogi(inf)" else name
    changes = {
        "family": family,
        "arms": 5,
        "horizon": 100,
        "batch": batch,
        "means": [0.3, 0.4, 0.45, 0.5, 0.55],
    }
    fast, scored = (
        played(experiment(policies=[policy], **changes), 256)
        for policy in (built_in, BY_INDEX[name])
    )
    assert (fast.regret == scored.regret).all()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["ogi", "bayes_ucb"])
def test_large_batches_where_many_arms_stay_nearly_tied(name):
    assert_same_pulls(
        name, {}, 2, 1800, batch=300, **beta_priors((47, 12198), (8, 3566), (2.5, 400), (8, 3566))
    )
