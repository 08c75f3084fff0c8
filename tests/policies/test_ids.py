import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ogi
from ogi.policies.ids import best_mixture, information_ratio
from tests.plain import indices as plain
from tests.plain import loop
from tests.support import DATA, experiment, played, spec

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
    policy = information_ratio(one.setting.arms, use_kl)
    return policy, played(one, range(run, run + 1), policy)


@pytest.mark.parametrize("state", STATES, ids=lambda state: str(state["posteriors"]))
def test_terms_match_the_reference(state):
    setting = experiment(horizon=1, **priors_of(state))
    for key in {"variance_gain", "information_gain"} & {key for key in state if state[key]}:
        policy, _ = after_playing(setting, key == "information_gain")
        assert policy.chances == pytest.approx(state["p_best"], rel=1e-3)
        assert policy.shortfalls == pytest.approx(state["shortfall"], rel=1e-3)
        assert policy.gains == pytest.approx(state[key], rel=1e-3)


@pytest.mark.parametrize(
    ("family", "arms", "horizon"),
    [(family, *size) for family in ("bernoulli", "gaussian") for size in ((3, 5000), (10, 1000))],
)
def test_terms_late_in_real_runs_match_a_much_finer_grid(family, arms, horizon):
    bernoulli, checked = family == "bernoulli", 0
    before, setting = (experiment(family=family, arms=arms, horizon=steps) for steps in (horizon - 1, horizon))
    for run in range(8):
        _, state = after_playing(before, bernoulli, run)
        policy, _ = after_playing(setting, bernoulli, run)
        seen = loop.posteriors(setting.setting, state.pulls[0], state.rewards[0])
        chances, shortfalls, *gains = plain.ids_terms(
            family, *((seen.alpha, seen.beta) if bernoulli else (seen.mean, seen.sd)), 4000
        )
        # Below these chances the terms are too small to move the mixture, and the grid does not follow them.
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
    assert (weights @ shortfalls[[safe, bold]]) ** 2 / (weights @ gains[[safe, bold]]) <= plain.least_ratio(
        shortfalls, gains
    )[0] * (1 + 1e-9)


def test_it_plays_the_mixture():
    mean, sd = np.array([0.5, 0.0]), np.array([0.02, 0.3])
    _, shortfalls, gains, _ = plain.ids_terms("gaussian", mean, sd, 3000)
    _, _, other, chance = plain.least_ratio(shortfalls, gains, 2001)
    state = priors_of({"family": "gaussian", "posteriors": zip(mean, sd, strict=True)})
    pulls = ogi.simulate(spec(horizon=10**6, batch=10**6, runs=1, policies=["ids"], **state)).arms.pulls
    assert 0.001 < chance < 0.999
    assert pulls[other] / 10**6 == pytest.approx(chance, abs=1e-3)
