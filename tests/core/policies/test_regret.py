"""Mean regret against exact, separately simulated and published values.

`make reproduce` has the same at full size.
"""

import math

import pytest

import ogi
from ogi.core.policies.optimal import optimal_table
from tests.support import agrees, reference, spec

ALIASES = {
    "ogi3": {"name": "ogi", "lookahead": 3},
    "ids_variance": {"name": "ids", "information": "variance"},
}


def final(policy, parameters=None, **changes):
    entry = ALIASES.get(policy, {"name": policy}) | (parameters or {})
    return ogi.simulate(spec(policies=[entry], checkpoints=1, **changes)).summary().iloc[0]


@pytest.mark.slow
@pytest.mark.parametrize("row", reference("exact_regret.csv"), ids=str)
def test_exact(row):
    assert agrees(final(row.policy, arms=2, horizon=row.horizon, runs=100_000), row.regret)


@pytest.mark.slow
@pytest.mark.parametrize(
    "row", reference("simulated_regret.csv") + reference("published_regret.csv"), ids=str
)
def test_simulated_and_published(row):
    offset = {} if math.isnan(getattr(row, "offset", math.nan)) else {"offset": row.offset}
    runs = 1000 if row.policy.startswith("ids") else 2000
    assert agrees(
        final(row.policy, offset, family=row.family, arms=row.arms, horizon=row.horizon, runs=runs),
        row.regret,
        row.se,
    )


def test_the_optimal_plan_earns_the_published_reward():
    assert optimal_table((1.0, 1.0), (1.0, 1.0), 60).expected_reward == pytest.approx(
        38.562343246635564, abs=1e-11
    )


def test_optimal_earns_its_plan_under_unequal_priors():
    priors = [{"alpha": 0.5, "beta": 2}, {"alpha": 6, "beta": 9}]
    rewards = (
        ogi.simulate(spec(arms=2, prior=priors, horizon=25, runs=50_000, policies=["optimal"]))
        .arms.groupby("run")
        .reward.sum()
    )
    assert agrees(
        {"mean": rewards.mean(), "se": rewards.sem()},
        optimal_table((0.5, 6.0), (2.0, 9.0), 25).expected_reward,
    )


@pytest.mark.slow
def test_a_fixed_discount_turns_linear_and_doubling_does_not():
    policies = [
        {"name": "gittins", "discount": 0.8, "label": "fixed"},
        {"name": "gittins_doubling", "label": "doubling"},
    ]
    regret = ogi.simulate(
        spec(arms=2, horizon=1000, checkpoints=[500], runs=3000, policies=policies)
    ).regret
    means = regret.groupby(["policy", "t"]).regret.mean()
    assert means["fixed", 1000] / means["fixed", 500] > 1.8
    assert means["doubling", 1000] / means["doubling", 500] < 1.5


@pytest.mark.slow
@pytest.mark.parametrize("row", reference("wider_regret.csv"), ids=str)
def test_wider_settings(row):
    found = final(
        row.policy,
        family=row.family,
        arms=row.arms,
        horizon=row.horizon,
        plays=row.plays,
        delay=row.delay,
        runs=10_000,
    )
    assert agrees(found, row.regret, row.se)


@pytest.mark.slow
@pytest.mark.parametrize("row", reference("finite_horizon_regret.csv"), ids=str)
def test_the_finite_horizon_policy_on_two_arms(row):
    assert agrees(final("whittle", arms=2, horizon=row.horizon, runs=200_000), row.regret)


@pytest.mark.slow
@pytest.mark.parametrize("row", reference("published_wider_regret.csv"), ids=str)
def test_published_wider(row):
    assert agrees(
        final(row.policy, family=row.family, arms=row.arms, horizon=row.horizon, runs=10_000),
        row.regret,
        row.se,
    )


@pytest.mark.slow
@pytest.mark.parametrize("row", reference("published_optimal_regret.csv"), ids=str)
def test_the_finite_horizon_policy_is_within_3_percent_of_the_published_optimum(row):
    found = final("finite_horizon", arms=row.arms, horizon=row.horizon, runs=100_000)
    assert row.regret - 3.5 * found["se"] < found["mean"] < 1.03 * row.regret


def test_the_last_batch_of_the_finite_horizon_policy_is_greedy():
    prior = [{"alpha": 1, "beta": 1}, {"alpha": 51, "beta": 49}]
    pulls = [
        ogi.simulate(
            spec(
                arms=2,
                prior=prior,
                horizon=horizon,
                batch=20,
                runs=1,
                checkpoints=[20],
                means=[0, 1],
                policies=["whittle"],
            )
        ).regret.regret[0]
        for horizon in (20, 400)
    ]
    assert pulls[0] == 0 < pulls[1]
