"""Each feature of the environment, pull for pull against the plain loop, in the compiled loop and
in the users' one.
"""

import gc
import weakref
from functools import partial

import numpy as np
import pytest

import ogi
from ogi.core.families.registry import FAMILIES
from ogi.core.posteriors import Totals
from ogi.experiments.user_code.world import World
from tests.plain import loop
from tests.plain import policies as plain
from tests.support import experiment, played, spec

PRIORS = {
    "bernoulli": {"alpha": 1.37, "beta": 2.11},
    "gaussian": {},
    "poisson": {"shape": 1.37, "rate": 1.13},
}
FEATURES = {
    "delay": ({"delay": 6}, {}),
    "delay beyond the horizon": ({"delay": 500}, {}),
    "delay and batches": ({"delay": 4, "batch": 7}, {}),
    "delay unheeded": ({"delay": 6}, {"counts_pending": False}),
    "batches unheeded": ({"batch": 6}, {"counts_pending": False}),
    "forgetting": ({}, {"forgetting": 0.03}),
    "forgetting, late": ({"delay": 3, "batch": 4}, {"forgetting": 0.03}),
    "min_share": ({"batch": 23}, {"min_share": 0.11}),
    "plays": ({"plays": 2}, {}),
    "plays, late": ({"plays": 3, "delay": 2, "batch": 3}, {}),
}
POLICIES = [
    ("bernoulli", "ogi"),
    pytest.param("gaussian", "ogi", marks=pytest.mark.slow),
    pytest.param("bernoulli", "bayes_ucb", marks=pytest.mark.slow),
    pytest.param("bernoulli", "moss", marks=pytest.mark.slow),
    ("poisson", "knowledge_gradient"),
]


def assert_as_plain(family, name, changes, options, as_users=False, **for_plain):
    policy = {"name": getattr(plain, name) if as_users else name} | options
    one = experiment(
        family=family,
        arms=5,
        horizon=100,
        checkpoints=100,
        prior=PRIORS[family],
        policies=[policy],
        **changes,
    )
    outcome = played(one, 5)
    own = {key: value for key, value in options.items() if key not in ("prior", "refit")}
    chosen = loop.play(one.setting, getattr(plain, name), outcome.means, **own, **for_plain)
    means = (
        one.world.instances(one.setting, range(5)).means if one.world else outcome.means[:, None]
    )
    np.testing.assert_allclose(outcome.regret, loop.regret_of(chosen, means), rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("feature", FEATURES)
@pytest.mark.parametrize(("family", "name"), POLICIES)
def test_built_in_policies(family, name, feature):
    assert_as_plain(family, name, *FEATURES[feature])


@pytest.mark.parametrize("feature", FEATURES)
def test_users_policies(feature):
    assert_as_plain("gaussian", "gp_ucb", *FEATURES[feature], as_users=True)


@pytest.mark.parametrize("as_users", [False, True])
@pytest.mark.slow
def test_a_policys_own_prior(as_users):
    options = {"prior": {"mean": 0.5, "sd": 0.2}}
    assert_as_plain(
        "gaussian", "gp_ucb", {}, options, as_users, prior=lambda pulls, reward: (0.5, 0.2)
    )


@pytest.mark.slow
@pytest.mark.parametrize("as_users", [False, True])
@pytest.mark.parametrize("family", PRIORS)
def test_a_prior_fitted_after_each_batch(family, as_users):
    fit = partial(experiment(family=family).setting.family.fitted_prior, noise_sd=np.ones(5))

    def prior(pulls, reward):
        return np.array(
            [np.array(fit(Totals(*totals)))[:, 0] for totals in zip(pulls, reward, strict=True)]
        ).T[..., None]

    assert_as_plain(family, "gp_ucb", {"batch": 25}, {"prior": "fitted"}, as_users, prior=prior)


def heavy_tails(rng, arms, horizon):
    means = rng.normal(size=(horizon, arms)).cumsum(axis=0) / 5
    return means, means + rng.standard_t(2, (horizon, arms))


@pytest.mark.parametrize("plays", [1, 2])
@pytest.mark.parametrize("as_users", [False, True])
def test_a_world_with_its_own_rewards(as_users, plays):
    rewards = np.array(
        [
            heavy_tails(
                np.random.default_rng(np.random.SeedSequence(0, spawn_key=(run, 3))), 5, 100
            )[1]
            for run in range(5)
        ]
    )
    assert_as_plain(
        "gaussian",
        "ogi",
        {"world": heavy_tails, "plays": plays},
        {},
        as_users and plays == 1,
        rewards=rewards,
    )


def test_features_at_their_defaults_change_nothing():
    before = ogi.simulate(spec(means=[0.3, 0.5, 0.4]))
    policies = [
        {"name": name, "label": label, "forgetting": 0, "min_share": 0}
        for name, label in [("ogi", "OGI(1)"), ("thompson", "Thompson")]
    ]
    assert ogi.simulate(
        spec(means=[0.3, 0.5, 0.4], plays=1, delay=0, policies=policies)
    ).regret.equals(before.regret)
    assert ogi.simulate(spec(world=lambda rng, arms, horizon: [0.3, 0.5, 0.4])).regret.equals(
        before.regret
    )
    constant = ogi.simulate(
        spec(world=lambda rng, arms, horizon: np.tile([0.3, 0.5, 0.4], (horizon, 1)))
    )
    np.testing.assert_allclose(constant.regret.regret, before.regret.regret)
    assert constant.summary().best_arm_share.equals(before.summary().best_arm_share)


@pytest.mark.slow
@pytest.mark.parametrize("as_users", [False, True])
@pytest.mark.parametrize("changes", [{}, {"batch": 3, "delay": 4}], ids=str)
def test_a_prior_is_fitted_again_only_when_the_known_pulls_have_grown(changes, as_users):
    last = {"pulls": 0.0}

    def prior(pulls, reward):
        if pulls[0].sum() >= 1.5 * last["pulls"]:
            fits = [
                FAMILIES["gaussian"].fitted_prior(Totals(*run), np.ones(5))
                for run in zip(pulls, reward, strict=True)
            ]
            last.update(pulls=pulls[0].sum(), prior=np.array(fits).transpose(1, 0, 2))
        return last["prior"]

    assert_as_plain(
        "gaussian", "gp_ucb", changes, {"prior": "fitted", "refit": 1.5}, as_users, prior=prior
    )


def test_empirical_bayes_is_the_finite_horizon_index_under_a_fitted_prior():
    spelt_out = {"name": "finite_horizon", "prior": "fitted", "refit": 1.3}
    pulls = ogi.simulate(spec(policies=["empirical_bayes", spelt_out])).arms.pulls
    assert pulls[:120].tolist() == pulls[120:].tolist()
    with pytest.raises(ogi.OgiError, match="needs prior: fitted"):
        ogi.simulate(spec(policies=[{"name": "ogi", "refit": 2}]))


def renewing_fractions(rng, arms, horizon):
    means = rng.random(arms)
    # After a reward very near 1, KL bounds round to 1, and rounding decides which of them tie.
    rewards = 0.7 * rng.beta(2 * means, 2 - 2 * means, (horizon, arms))
    return {"means": means, "rewards": rewards, "renewed": rng.random((horizon, arms)) < 0.02}


@pytest.mark.parametrize("changes", [{}, {"delay": 4}, {"delay": 2, "batch": 5}], ids=str)
@pytest.mark.parametrize(
    ("name", "as_users"),
    [
        ("ogi", False),
        ("gp_ucb", True),
        *[
            pytest.param(name, False, marks=pytest.mark.slow)
            for name in ("bayes_ucb", "kl_ucb", "ucb1")
        ],
    ],
)
def test_renewed_arms_and_fractional_rewards(name, as_users, changes):
    one = experiment(arms=5, horizon=100, world=renewing_fractions)
    instances = one.world.instances(one.setting, range(5))
    changes = changes | {"world": renewing_fractions}
    assert_as_plain(
        "bernoulli",
        name,
        changes,
        {},
        as_users,
        rewards=instances.rewards,
        renewed=instances.renewed,
    )


@pytest.mark.parametrize("policy", ["thompson", "empirical_bayes"])
def test_a_runs_instance_is_freed_without_the_garbage_collector(policy, monkeypatch):
    instances = []
    original = World.instances

    def remembered(world, setting, runs):
        made = original(world, setting, runs)
        instances.append(weakref.ref(made.renewed))
        return made

    monkeypatch.setattr(World, "instances", remembered)
    renewing = spec(arms=5, horizon=100, world=renewing_fractions, policies=[policy])
    ogi.simulate(renewing, jobs=1)  # The compiler holds on to its examples for a while.
    instances.clear()
    gc.disable()
    try:
        ogi.simulate(renewing, jobs=1)
        assert {reference() is None for reference in instances} == {True}
    finally:
        gc.enable()


def test_the_optimal_policy_refuses_renewed_arms():
    with pytest.raises(ogi.OgiError, match="never renewed"):
        ogi.simulate(spec(arms=2, world=renewing_fractions, policies=["optimal"]))
