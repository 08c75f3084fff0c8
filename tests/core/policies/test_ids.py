import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ogi
from ogi.core.compiler.jit import allocating, call, records
from ogi.core.numerics.streams import STREAM, start_stream
from ogi.core.policies.ids.policy import information_ratio
from ogi.core.policies.ids.terms import best_mixture
from tests.plain import indices as plain
from tests.plain import loop
from tests.support import DATA, experiment, played, problem_of, spec

STATES = [json.loads(line) for line in (DATA / "ids_terms.jsonl").read_text().splitlines()]


def priors_of(state):
    names = ("alpha", "beta") if state["family"] == "bernoulli" else ("mean", "sd")
    return {
        "family": state["family"],
        "arms": None,
        "prior": [dict(zip(names, pair, strict=True)) for pair in state["posteriors"]],
    }


def after_playing(one, use_kl, run=0):
    """The policy, holding the terms from which it chose its last pull."""
    policy = information_ratio(one.setting.arms, use_kl, skips=False)
    return policy.terms, played(one, range(run, run + 1), policy)


@pytest.mark.parametrize(
    "state", STATES, ids=lambda state: f"{state['family']} ids {state['posteriors']}"
)
def test_terms_match_the_reference(state):
    setting = experiment(horizon=1, **priors_of(state))
    for key in {"variance_gain", "information_gain"} & {key for key in state if state[key]}:
        policy, _ = after_playing(setting, key == "information_gain")
        assert policy.chances == pytest.approx(state["p_best"], rel=1e-3)
        assert policy.shortfalls == pytest.approx(state["shortfall"], rel=1e-3)
        assert policy.gains == pytest.approx(state[key], rel=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("family", "arms", "horizon"),
    [(family, *size) for family in ("bernoulli", "gaussian") for size in ((3, 5000), (10, 1000))],
)
def test_terms_late_in_real_runs_match_a_much_finer_grid(family, arms, horizon):
    bernoulli, checked = family == "bernoulli", 0
    before, setting = (
        experiment(family=family, arms=arms, horizon=steps) for steps in (horizon - 1, horizon)
    )
    for run in range(8):
        _, state = after_playing(before, bernoulli, run)
        policy, _ = after_playing(setting, bernoulli, run)
        seen = loop.posteriors(setting.setting, state.pulls[0], state.rewards[0])
        chances, shortfalls, *gains = plain.ids_terms(
            family, *((seen.alpha, seen.beta) if bernoulli else (seen.mean, seen.sd)), 4000
        )
        # Below these chances the terms are too small to move the mixture, and the grid does not
        # follow them.
        live = (chances > 1e-7) & (chances.max() < 1 - 1e-7)
        assert policy.shortfalls[live] == pytest.approx(shortfalls[live], rel=0.01, abs=0)
        assert policy.gains[live] == pytest.approx(gains[bernoulli][live], rel=0.01, abs=0)
        checked += live.sum()
    assert checked >= 4 * arms


@given(st.lists(st.tuples(st.floats(0.01, 1), st.floats(0.001, 1)), min_size=1, max_size=6))
def test_no_mixture_beats_the_closed_form(points):
    shortfalls, gains = np.array(points).T
    safe, bold, chance = best_mixture(shortfalls, gains)
    weights = np.array([1 - chance, chance])
    assert 0 <= chance <= 1
    assert (weights @ shortfalls[[safe, bold]]) ** 2 / (
        weights @ gains[[safe, bold]]
    ) <= plain.least_ratio(shortfalls, gains)[0] * (1 + 1e-9)


@pytest.mark.slow
def test_it_plays_the_mixture():
    mean, sd = np.array([0.5, 0.0]), np.array([0.02, 0.3])
    _, shortfalls, gains, _ = plain.ids_terms("gaussian", mean, sd, 3000)
    _, _, other, chance = plain.least_ratio(shortfalls, gains, 2001)
    state = priors_of({"family": "gaussian", "posteriors": zip(mean, sd, strict=True)})
    pulls = ogi.simulate(
        spec(horizon=10**6, batch=10**6, runs=1, policies=["ids"], **state)
    ).arms.pulls
    assert 0.001 < chance < 0.999
    assert pulls[other] / 10**6 == pytest.approx(chance, abs=1e-3)


@pytest.mark.parametrize(
    "changes",
    [
        {"arms": 3, "horizon": 1500},
        {"arms": 10, "horizon": 400},
        {"arms": 3, "horizon": 400, "batch": 20},
        {
            "arms": 3,
            "horizon": 400,
            "delay": 5,
            "policies": [{"name": "ids", "counts_pending": True}],
        },
    ],
    ids=str,
)
@pytest.mark.slow
@pytest.mark.parametrize("family", ["bernoulli", "gaussian", "poisson"])
def test_skipping_the_quadrature_changes_no_pull_beyond_its_tolerance(family, changes):
    """The two lay their grids at different steps.

    A draw between their two chances then parts a run for good.
    """
    one = experiment(family=family, **changes)
    fast, full = (
        played(one, 40, information_ratio(one.setting.arms, family == "bernoulli", skips))
        for skips in (True, False)
    )
    assert (fast.pulls == full.pulls).all(axis=1).sum() >= 37


@allocating
def chances_of_leaving_the_leader(policy, full, posteriors, stream, rewards, out):
    """Rows of `out`: the bound where one is in force, and the chance that the full mixture pulls
    another arm.
    """
    start_stream(stream, 0, 0, 0, 0)
    pulls, earned = np.zeros(rewards.shape[1]), np.zeros(rewards.shape[1])
    policy.reset(posteriors)
    for t in range(len(rewards)):
        full.reset(posteriors)
        full.choose(posteriors, t, stream)
        state, mixture = policy.state, full.state
        if posteriors.beliefs[state.leader].mean >= state.least_mean and state.bound < 1.0:
            out[0, t] = state.bound
            out[1, t] = mixture.high_gain_chance * (mixture.high_gain != state.leader) + (
                1.0 - mixture.high_gain_chance
            ) * (mixture.low_shortfall != state.leader)
        arm = policy.choose(posteriors, t, stream)
        pulls[arm], earned[arm] = pulls[arm] + 1.0, earned[arm] + rewards[t, arm]
        posteriors.set_totals(arm, pulls[arm], earned[arm])
        policy.update(posteriors, arm)


@pytest.mark.parametrize(
    "prior",
    [
        [{}] * 4,
        [{"alpha": 0.01, "beta": 0.01}] * 3,
        [{"alpha": 1e6, "beta": 1e6}, {}, {}],
        [{"alpha": 1, "beta": 500}] * 2,
        [{"alpha": 9}, {"alpha": 9}, {"beta": 9}],
    ],
    ids=["uniform", "vague", "sharp", "rare", "tied"],
)
def test_the_bound_holds_at_every_step_of_real_runs(prior):
    problem, rng, bounded = (
        problem_of(experiment(arms=None, prior=prior)),
        np.random.default_rng(0),
        0,
    )
    for _ in range(10):
        rewards, out = (
            1.0 * (rng.random((800, len(prior))) < rng.random(len(prior))),
            np.zeros((2, 800)),
        )
        policies = [information_ratio(len(prior), True, skips) for skips in (True, False)]
        call(
            chances_of_leaving_the_leader,
            *policies,
            problem.model.posteriors()[0],
            records(1, STREAM)[0],
            rewards,
            out,
        )
        assert (out[1] <= out[0]).all()
        bounded += np.count_nonzero(out[0])
    assert bounded > 3000


def test_posteriors_that_no_grid_can_hold_are_refused_by_the_name_of_the_series():
    prior = [{"mean": 1, "sd": 1}, {"mean": 1, "sd": 1e-25}]
    spec = {"family": "gaussian", "prior": prior, "horizon": 3, "runs": 1}
    with pytest.raises(ogi.OgiError, match=r"Mine cannot play.*too far apart"):
        ogi.simulate(spec | {"policies": [{"name": "ids", "label": "Mine"}]})
