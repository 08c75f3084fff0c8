import numpy as np
import pytest

import ogi
from tests.support import spec

FITTED = {"name": "ogi", "noise_sd": "fitted"}


def paying(scale=1.0, shift=0.0):
    def world(rng, arms, horizon):
        means = rng.normal(size=arms)
        rewards = means + np.arange(1, arms + 1) * rng.normal(size=(horizon, arms))
        return shift + scale * means, shift + scale * rewards

    return world


def gaussian(policy, **changes):
    return spec(family="gaussian", policies=[policy], **{"horizon": 150, "runs": 20} | changes)


def pulls(policy, **changes):
    return ogi.simulate(gaussian(policy, **changes), jobs=1).arms.pulls.tolist()


@pytest.mark.parametrize(
    "changes",
    [
        {},
        pytest.param({"batch": 7, "delay": 3}, marks=pytest.mark.slow),
        pytest.param({"plays": 2}, marks=pytest.mark.slow),
    ],
)
@pytest.mark.parametrize(
    "name", ["ogi", "thompson", pytest.param("empirical_bayes", marks=pytest.mark.slow)]
)
def test_no_pull_depends_on_the_units_or_the_origin(name, changes):
    policy = FITTED | {"name": name}
    plain = pulls(policy, world=paying(), **changes)
    assert pulls(policy, world=paying(scale=1024), noise_sd=7, **changes) == plain
    assert pulls(policy, world=paying(shift=-4096), **changes) == plain
    assert max(plain) > 100


@pytest.mark.slow
def test_the_sds_follow_the_formula_even_far_from_zero():
    seen = []

    def checker(arms, t, rng):
        seen.append((arms.new_arms[0, 0], arms.new_rewards[0, 0] - 1e9))
        if t > 9:
            by_arm = [[reward for one, reward in seen if one == arm] for arm in range(3)]
            own = np.array([np.var(rewards, ddof=1) for rewards in by_arm])
            degrees = arms.known_pulls[0] - 1
            blend = (degrees * own + 1000 * np.average(own, weights=degrees)) / (degrees + 1000)
            np.testing.assert_allclose(arms.noise_sd[0], np.sqrt(np.maximum(own, blend)), 1e-12)
        return rng.random(arms.mean.shape)

    pulls({"name": checker, "noise_sd": "fitted", "refit": 1}, world=paying(shift=1e9))
    assert len(seen) == 150


@pytest.mark.parametrize("options", [{}, {"prior": {"sd": 3}}, {"forgetting": 0.05}])
def test_a_users_policy_is_refitted_as_a_built_in_one_is(options):
    def by_hand(arms, t, rng):
        return arms.index(1 - 1 / (t + 100))

    def sparse(rng, arms, horizon):
        """The runs of a block wait different times for their first estimate."""
        return np.zeros(arms), rng.exponential(size=(horizon, arms)) * (
            rng.random((horizon, arms)) < 0.1
        )

    of_user = pulls(FITTED | options | {"name": by_hand}, world=sparse)
    assert of_user == pulls(FITTED | options, world=sparse)


def test_arms_take_turns_until_the_rewards_have_varied():
    def late(rng, arms, horizon):
        rewards = np.full((horizon, arms), 0.1)
        rewards[3000:, 2] = 5
        return np.zeros(arms), rewards

    trace = ogi.trace(gaussian(FITTED, world=late, horizon=4000))
    assert trace.arm[:3003].tolist() == [0, 1, 2] * 1001
    assert trace.score.isna().tolist() == [True] * 3003 + [False] * 997
    assert trace[["mean", "sd"]].notna().all(axis=None)
    assert (trace.arm[3003:] == 2).mean() > 0.9


def test_arms_without_noise_are_told_apart():
    def steady(rng, arms, horizon):
        return np.arange(arms), np.tile(np.arange(arms), (horizon, 1))

    assert pulls(FITTED, world=steady, runs=1)[2] > 130


def test_a_number_changes_what_one_policy_assumes_and_not_the_rewards():
    assumed = ogi.trace(gaussian({"name": "ogi", "noise_sd": 3}, arms=1, noise_sd=0.5))
    assert assumed.reward.equals(ogi.trace(gaussian("ogi", arms=1, noise_sd=0.5)).reward)
    assert assumed.sd[9] == pytest.approx(np.sqrt(0.5))


@pytest.mark.slow
def test_runs_do_not_depend_on_those_before_them():
    whole = ogi.simulate(gaussian(FITTED, metrics=["p_best"]), jobs=1).regret
    last = ogi.trace(gaussian(FITTED), run=19).regret.iloc[-1]
    assert whole.regret.iloc[-1] == last


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"policies": [FITTED]}, "does not apply to Bernoulli arms"),
        (
            {"family": "gaussian", "policies": [FITTED | {"noise_sd": 0}]},
            "noise_sd must be at least",
        ),
        ({"family": "gaussian", "noise_sd": "fitted"}, "true sd"),
    ],
)
def test_bad_specs(changes, cause):
    with pytest.raises(ogi.OgiError, match=cause):
        ogi.simulate(spec(**changes))
