"""What every policy must do, on every family that it supports."""

import numpy as np
import pytest

import ogi
from ogi.core.policies.registry import POLICIES
from tests.support import spec

VARIANTS = [{"name": name} for name in POLICIES] + [
    {"name": "ogi", "lookahead": depth} for depth in (3, "inf")
]
QUICK = [{"name": "thompson"}, {"name": "optimal"}]  # The golden pulls reach every policy.
BERNOULLI_ONLY = ("optimal", "ucb_tuned")
EDGES = {
    "bernoulli": [
        {"arms": None, "means": [0, 1]},
        {"prior": {"alpha": 0.01, "beta": 0.01}},
        {"prior": {"alpha": 1e6, "beta": 1e9}},
        {"prior": {"alpha": 1, "beta": 500}, "truth": {"alpha": 500, "beta": 1}},
    ],
    "poisson": [
        {"arms": None, "means": [0, 1e6]},
        {"prior": {"shape": 0.01, "rate": 0.01}},
        {"prior": {"shape": 1, "rate": 1e6}},
        {"prior": {"shape": 1, "rate": 1e-6}},
        {"prior": {"shape": 1e9, "rate": 1e3}, "truth": {"shape": 1, "rate": 1e6}},
    ],
    "gaussian": [
        {"truth": {"mean": 1e4, "sd": 100}},
        {"truth": {"mean": -1e4, "sd": 100}},
        {"prior": {"sd": 1e3}, "noise_sd": 1e-3},
        {"prior": {"sd": 1e-3}, "noise_sd": 1e3},
    ],
}


@pytest.fixture(
    params=[
        pytest.param((family, policy), marks=() if policy in QUICK else pytest.mark.slow)
        for family in EDGES
        for policy in VARIANTS
        if family == "bernoulli" or policy["name"] not in BERNOULLI_ONLY
    ],
    ids=str,
)
def play(request):
    family, policy = request.param

    def run(**changes):
        return ogi.simulate(
            spec(**{"family": family, "arms": 2, "horizon": 30, "policies": [policy]} | changes),
            jobs=1,
        )

    run.family, run.name, run.policy = family, policy["name"], policy
    return run


def assert_sound(results, horizon=30):
    arms, regret = results.arms, results.regret
    assert np.isfinite(arms[["mean", "reward"]]).all(axis=None)
    assert (arms.groupby("run").pulls.sum() == horizon).all()
    gaps = arms.groupby("run")["mean"].transform("max") - arms["mean"]
    np.testing.assert_allclose(
        regret[regret.t == horizon].regret, (gaps * arms.pulls).groupby(arms.run).sum()
    )
    assert (regret.groupby("run").regret.diff().dropna() >= 0).all()


def test_it_repeats_and_learns(play):
    results = play(runs=300)
    assert_sound(results)
    assert results.regret.head(30 * 40).equals(play(runs=40).regret)
    share = results.summary().best_arm_share[0]
    assert abs(share - 0.5) < 0.03 if play.name in ("uniform", "top_two") else share > 0.62


def test_equal_arms_give_no_regret(play):
    assert (play(means=[0.4, 0.4]).regret.regret == 0).all()


def test_the_first_pull_favours_no_arm(play):
    for means in ([0.9, 0.1], [0.1, 0.9]):
        assert play(means=means, horizon=1, runs=4000).summary()["mean"][0] == pytest.approx(
            0.4, abs=3.5 * 0.4 / 4000**0.5
        )


@pytest.mark.slow
def test_edge_cases(play):
    shapes = [] if play.name == "optimal" else [{"arms": 1}, {"arms": 45}]
    for changes in EDGES[play.family] + shapes:
        assert_sound(play(runs=10, **changes))


def test_batches(play):
    if play.name == "optimal":
        with pytest.raises(ogi.OgiError, match="needs batch: 1"):
            play(batch=20)
        return
    assert_sound(play(horizon=105, batch=20, runs=5), 105)
    blind = [play(batch=30, means=means).arms.pulls for means in ([0.9, 0.1], [0.1, 0.9])]
    assert blind[0].equals(blind[1])


@pytest.mark.slow
@pytest.mark.parametrize(
    "policy", [policy for policy in VARIANTS if policy["name"] not in BERNOULLI_ONLY], ids=str
)
def test_scaling_gaussian_rewards_changes_no_pull(policy):
    def pulls(scale):
        return ogi.simulate(
            spec(family="gaussian", prior={"sd": scale}, noise_sd=scale, policies=[policy])
        ).arms.pulls

    assert pulls(1e-6).equals(pulls(1))
    assert pulls(1e6).equals(pulls(1))


def seasons(rng, arms, horizon):
    return np.linspace(rng.random(arms), rng.random(arms), horizon)


IGNORING = ["kl_ucb", "ucb1", "ucb_tuned", "moss", "epsilon_greedy", "uniform"]
FEATURES = {  # What each changes in the spec and in the policy, and the policies that refuse it.
    "delay": ({"delay": 4}, {}, ["optimal"]),
    "world": ({"world": seasons}, {}, []),
    "uniform truth": ({"truth": {"low": 0.2, "high": 0.6}}, {}, []),
    "forgetting": ({}, {"forgetting": 0.2}, ["optimal"]),
    "forgetting all": ({}, {"forgetting": 1}, ["optimal"]),
    "counts_pending": ({"batch": 5}, {"counts_pending": True}, ["optimal"]),
    "ignores pending": ({"batch": 5, "delay": 3}, {"counts_pending": False}, ["optimal"]),
    "min_share": ({"batch": 10}, {"min_share": 0.3}, ["optimal"]),
    "prior": ({}, {"prior": [{}, {}]}, [*IGNORING, "empirical_bayes"]),
    "fitted prior": ({"batch": 10}, {"prior": "fitted"}, [*IGNORING, "optimal"]),
}


@pytest.mark.parametrize("feature", FEATURES)
def test_every_feature_works_or_is_refused_by_name(play, feature):
    changes, options, refusers = FEATURES[feature]
    changes = changes | {"policies": [play.policy | options], "runs": 4}
    if play.name in refusers:
        with pytest.raises(ogi.OgiError, match=f"{play.name} cannot play this experiment"):
            play(**changes)
        return
    results = play(**changes)
    assert (results.arms.groupby("run").pulls.sum() == 30).all()
    assert (results.regret.groupby("run").regret.diff().dropna() >= 0).all()
    assert results.arms.pulls.min() >= 9 or feature != "min_share"


@pytest.mark.slow
@pytest.mark.parametrize("policy", VARIANTS, ids=str)
def test_several_plays_are_of_different_arms(policy):
    every_arm = spec(arms=2, plays=2, horizon=30, policies=[policy])
    if policy["name"] in ("ids", "optimal", "top_two"):
        with pytest.raises(ogi.OgiError, match=f"{policy['name']} cannot play .* plays: 1"):
            ogi.simulate(every_arm)
        return
    results = ogi.simulate(every_arm)
    assert (results.arms.pulls == 30).all()
    assert (results.regret.regret == 0).all()


@pytest.mark.parametrize("name", BERNOULLI_ONLY)
def test_a_family_that_a_policy_cannot_play_is_refused_by_name(name):
    with pytest.raises(ogi.OgiError, match=f"{name} cannot play this experiment"):
        ogi.simulate(spec(family="poisson", arms=2, policies=[name]))
