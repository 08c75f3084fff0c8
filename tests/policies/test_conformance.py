"""What every policy must do, on every family that it supports."""

import numpy as np
import pytest

import ogi
from ogi.policies.registry import POLICIES
from tests.support import spec

VARIANTS = [{"name": name} for name in POLICIES] + [{"name": "ogi", "lookahead": depth} for depth in (3, "inf")]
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
        (family, policy)
        for family in EDGES
        for policy in VARIANTS
        if family == "bernoulli" or policy["name"] != "optimal"
    ],
    ids=str,
)
def play(request):
    family, policy = request.param

    def run(**changes):
        return ogi.simulate(
            spec(**{"family": family, "arms": 2, "horizon": 30, "policies": [policy]} | changes), jobs=1
        )

    run.family, run.name = family, policy["name"]
    return run


def assert_sound(results, horizon=30):
    arms, regret = results.arms, results.regret
    assert np.isfinite(arms[["mean", "reward"]]).all(axis=None)
    assert (arms.groupby("run").pulls.sum() == horizon).all()
    gaps = arms.groupby("run")["mean"].transform("max") - arms["mean"]
    np.testing.assert_allclose(regret[regret.t == horizon].regret, (gaps * arms.pulls).groupby(arms.run).sum())
    assert (regret.groupby("run").regret.diff().dropna() >= 0).all()


def test_it_repeats_and_learns(play):
    results = play(runs=300)
    assert_sound(results)
    assert results.regret.head(30 * 40).equals(play(runs=40).regret)
    share = results.summary().best_arm_share[0]
    assert abs(share - 0.5) < 0.03 if play.name == "uniform" else share > 0.62


def test_equal_arms_give_no_regret(play):
    assert (play(means=[0.4, 0.4]).regret.regret == 0).all()


def test_the_first_pull_favours_no_arm(play):
    for means in ([0.9, 0.1], [0.1, 0.9]):
        assert play(means=means, horizon=1, runs=4000).summary()["mean"][0] == pytest.approx(
            0.4, abs=3.5 * 0.4 / 4000**0.5
        )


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


@pytest.mark.parametrize("policy", [policy for policy in VARIANTS if policy["name"] != "optimal"], ids=str)
def test_scaling_gaussian_rewards_changes_no_pull(policy):
    def pulls(scale):
        return ogi.simulate(spec(family="gaussian", prior={"sd": scale}, noise_sd=scale, policies=[policy])).arms.pulls

    assert pulls(1e-6).equals(pulls(1))
    assert pulls(1e6).equals(pulls(1))
