import json
import warnings
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ogi
from tests.support import play

BANDITS = [
    ("bernoulli", "ogi"),
    ("bernoulli", "finite_horizon"),
    ("bernoulli", "optimal"),
    ("gaussian", {"name": "empirical_bayes", "noise_sd": "fitted"}),
    ("bernoulli", "empirical_bayes"),
    ("bernoulli", "gittins_doubling"),
    ("bernoulli", {"name": "ogi", "lookahead": "inf"}),
    ("bernoulli", "bayes_ucb"),
    ("bernoulli", "ids"),
    ("poisson", "finite_horizon"),
    ("poisson", {"name": "thompson", "prior": "fitted"}),
]
NUMBERS = [0, 1, -1, 0.5, 7, 1e-300, 1e-20, 2**31, 2**32 + 1, 10**12, 10**13, 1e30, -1e30, 1e300]


@cache
def saved(family, policy):
    bandit = ogi.Bandit(2, json.loads(policy), family, horizon=20, seed=0)
    play(bandit, 12)
    return bandit.to_json()


def places_in(value):
    """Yield each container with each of its keys."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places_in(value[key])


@pytest.mark.slow
@pytest.mark.parametrize(("family", "policy"), BANDITS, ids=str)
@settings(max_examples=100)
@given(data=st.data())
def test_an_edited_state_is_refused_or_plays_on(family, policy, data):
    state = json.loads(saved(family, json.dumps(policy)))
    assert len(play(ogi.Bandit.from_json(json.dumps(state)), 3)) == 3
    for _ in range(data.draw(st.integers(1, 3))):
        places = list(places_in(state))
        container, key = places[data.draw(st.integers(0, len(places) - 1))]
        container[key] = data.draw(st.sampled_from([*NUMBERS, None, "ogi"]))
    try:
        bandit = ogi.Bandit.from_json(json.dumps(state))
    except ogi.OgiError:
        return
    refusal = None
    with warnings.catch_warnings(action="ignore"):
        try:
            assert set(play(bandit, 3)) <= set(bandit.arms)
            assert bandit.choose(among=bandit.arms[:1]) == bandit.arms[0]
        except ogi.OgiError as error:
            refusal = str(error)
    assert refusal is None or "beyond its policy" in refusal or "takes no `among`" in refusal


def restored(bandit, **changes):
    return ogi.Bandit.from_json(json.dumps(json.loads(bandit.to_json()) | changes))


def test_a_planner_without_its_horizon_is_refused():
    with pytest.raises(ogi.OgiError, match="needs `horizon`"):
        restored(ogi.Bandit(2, "finite_horizon", horizon=10), horizon=None)


def test_a_horizon_may_double_past_the_end_of_the_table():
    bandit = ogi.Bandit(2, "finite_horizon", horizon=10**9)
    bandit.update(0, 5 * 10**9, pulls=10**10)
    assert bandit.choose() == 1
    assert json.loads(bandit.to_json())["horizon"] == 16 * 10**9


@pytest.mark.parametrize(
    ("family", "reward"),
    [pytest.param("poisson", 400, marks=pytest.mark.slow), ("gaussian", -1e20)],
)
def test_counts_that_forgetting_has_worn_away(family, reward):
    bandit = ogi.Bandit(2, {"name": "ogi", "forgetting": 0.9}, family)
    bandit.update(0, reward)
    with warnings.catch_warnings(action="ignore"):
        for _ in range(350):
            bandit.update(1, 1)
            assert restored(bandit).arms == [0, 1]


def test_large_whole_names_survive_a_reader_that_has_only_floats():
    names = [2**53 + 1, -(2**70), "9007199254740993", 5]
    state = json.loads(ogi.Bandit(names).to_json(), parse_int=lambda text: int(float(text)))
    assert ogi.Bandit.from_json(json.dumps(state)).arms == names


def test_a_name_of_the_wrong_type():
    with pytest.raises(ogi.OgiError, match="is the whole number 1"):
        ogi.Bandit(2).update("1", 1)
    with pytest.raises(ogi.OgiError, match="is the text '1'"):
        ogi.Bandit(["1"]).update(1, 1)
