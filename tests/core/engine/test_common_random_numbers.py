"""What a run's random numbers depend on."""

import numpy as np
import pytest
from scipy import stats

import ogi
from tests.plain import loop
from tests.support import experiment, played, spec


@pytest.mark.parametrize("family", ["bernoulli", pytest.param("gaussian", marks=pytest.mark.slow)])
def test_all_policies_meet_the_same_arms_and_rewards(family):
    def mine(arms, t, rng):
        return rng.random(arms.mean.shape)

    policies = ["thompson", "ids", "uniform", mine]
    arms, setting = (
        ogi.simulate(spec(family=family, runs=4, policies=policies)).arms,
        experiment(family=family).setting,
    )
    assert (arms.groupby(["run", "arm"])["mean"].nunique() == 1).all()
    for row in arms.itertuples():
        assert row.reward == pytest.approx(
            loop.rewards_of(setting, row.run, row.arm, row.mean)[: row.pulls].sum()
        )


def test_seeds_share_no_run():
    first, second = (
        set(ogi.simulate(spec(seed=seed, runs=2000, policies=["uniform"])).arms["mean"])
        for seed in (0, 1)
    )
    assert len(first | second) == 12_000


def test_a_policy_does_not_depend_on_the_others_or_on_the_checkpoints():
    alone = ogi.simulate(spec(policies=["thompson"], checkpoints=1)).regret
    among = ogi.simulate(spec(policies=["uniform", "thompson"])).regret.query(
        "policy == 'Thompson' and t == 50"
    )
    assert alone.regret.tolist() == among.regret.tolist()


@pytest.mark.parametrize("name", ["ogi", "ids", "thompson"])
def test_a_run_does_not_depend_on_its_block(name):
    one = experiment(policies=[name], horizon=300)
    whole, end = played(one, 30), played(one, range(27, 30))
    assert (whole.regret[27:] == end.regret).all()


@pytest.mark.parametrize(
    ("changes", "distribution"),
    [
        ({"prior": {"alpha": 2, "beta": 0.6}}, stats.beta(2, 0.6)),
        ({"truth": {"alpha": 3, "beta": 40}}, stats.beta(3, 40)),
        ({"family": "gaussian", "prior": [{}, {}, {"mean": 5, "sd": 3}]}, stats.norm(5, 3)),
        ({"family": "gaussian", "truth": {"mean": -1, "sd": 2}}, stats.norm(-1, 2)),
        ({"truth": {"low": 0.25, "high": 0.75}}, stats.uniform(0.25, 0.5)),
        ({"family": "gaussian", "truth": {"alpha": 2, "beta": 5}}, stats.beta(2, 5)),
        ({"family": "poisson", "prior": {"shape": 0.5, "rate": 4}}, stats.gamma(0.5, scale=1 / 4)),
    ],
)
def test_true_means_follow_the_truth_or_else_the_prior(changes, distribution):
    means = ogi.simulate(spec(runs=5000, horizon=1, policies=["thompson"], **changes)).arms.query(
        "arm == 2"
    )["mean"]
    assert stats.kstest(means, distribution.cdf).pvalue > 1e-3


def test_fixed_means():
    assert np.array_equal(
        ogi.simulate(spec(means=[0.3, 0.2, 0.1])).arms["mean"], [0.3, 0.2, 0.1] * 80
    )
