import json
import math
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest

import ogi
from ogi.core.policies.registry import POLICIES
from tests.plain.loop import rewards_of
from tests.support import DATA, experiment, play, played, problem_of

QUICK = ("ogi", "thompson")
EVERY_POLICY = [
    pytest.param("bernoulli", {"name": name}, marks=() if name in QUICK else pytest.mark.slow)
    for name in POLICIES
]
OTHERS = [
    ("gaussian", {"name": "ogi"}),
    ("gaussian", {"name": "empirical_bayes"}),
    ("gaussian", {"name": "ogi", "noise_sd": "fitted"}),
    ("gaussian", {"name": "ogi", "noise_sd": "fitted", "prior": {"sd": 3}, "forgetting": 0.01}),
    ("gaussian", {"name": "ogi", "noise_sd": 2}),
    pytest.param("poisson", {"name": "thompson", "forgetting": 0.05}, marks=pytest.mark.slow),
    ("bernoulli", {"name": "ogi", "prior": "fitted"}),
]


@pytest.mark.parametrize(("family", "policy"), EVERY_POLICY + OTHERS, ids=str)
def test_it_makes_a_runs_pulls_and_goes_on_alike_once_restored(family, policy):
    arms = 2 if policy["name"] == "optimal" else 4
    one = experiment(
        family=family, arms=arms, horizon=80, checkpoints=80, seed=5, policies=[policy]
    )
    outcome = played(one, range(3, 4))
    means = outcome.means[0]
    rewards = [iter(rewards_of(one.setting, 3, arm, mean)) for arm, mean in enumerate(means)]
    model = {"noise_sd": 1} if family == "gaussian" else {}
    if one.series[0].policy.uses_prior and not problem_of(one).fits_prior:
        model["prior"] = dict(one.setting.prior[0])
    bandit = ogi.Bandit(arms, policy, family, horizon=80, seed=5, run=3, **model)
    gaps = []
    for _ in range(80):
        arm = bandit.choose()
        bandit.update(arm, next(rewards[arm]))
        gaps.append(means.max() - means[arm])
    assert np.cumsum(gaps) == pytest.approx(outcome.regret[0])

    bandit.choose()  # This pull is past the horizon, and stays pending.
    assert play(pickle.loads(pickle.dumps(bandit)), 100) == play(bandit, 100)


def test_late_rewards_give_the_pulls_of_a_delayed_run():
    one = experiment(arms=4, horizon=200, delay=7, policies=["ogi"])
    outcome = played(one, 1)
    rewards = [
        iter(rewards_of(one.setting, 0, arm, mean)) for arm, mean in enumerate(outcome.means[0])
    ]
    bandit = ogi.Bandit(4, seed=0)
    pulled = []
    for t in range(200):
        pulled.append(bandit.choose())
        if t >= 7:
            bandit.update(pulled[t - 7], next(rewards[pulled[t - 7]]))
    assert np.bincount(pulled).tolist() == outcome.pulls[0].tolist()


@pytest.mark.slow
def test_the_json_of_version_1_goes_on_in_a_new_process():
    """Never regenerate this file."""
    stored = json.loads((DATA / "bandit_1.json").read_text())
    code = (
        "import sys, ogi; b = ogi.Bandit.from_json(sys.stdin.read()); "
        "print(*(b.choose() for _ in range(20)))"
    )
    done = subprocess.run(
        [sys.executable, "-c", code],
        input=json.dumps(stored["bandit"]),
        capture_output=True,
        text=True,
    )
    assert done.stdout.split() == stored["next"], done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("version", [2, 3])
def test_bandits_that_a_release_saved_go_on_as_they_did(version):
    """Never regenerate these files."""
    for case in json.loads((DATA / f"bandits_{version}.json").read_text()):
        assert case["bandit"]["version"] == version
        bandit = ogi.Bandit.from_json(json.dumps(case["bandit"]))
        for step, arm in enumerate(case["next"]):
            assert bandit.choose() == arm
            if step % 5:
                bandit.update(arm, int(step % 3 == 0))


@pytest.mark.slow
def test_bandits_that_0_5_0_pickled_keep_their_rule_for_a_new_arm():
    """Never regenerate this file."""
    for pickled, choices in pickle.loads((DATA / "bandits_3.pickle").read_bytes()):
        bandit = pickle.loads(pickled)
        bandit.add_arm("late")
        for step, arm in enumerate(choices):
            assert bandit.choose() == arm
            bandit.update(arm, int(step % 5 == 0))


def test_arms_come_and_go_and_pulls_are_cancelled():
    bandit = ogi.Bandit(["plain", "bold"], prior={"alpha": 1}, seed=1)
    assert {bandit.choose(), bandit.choose()} == {"plain", "bold"}
    bandit.cancel("plain")
    for _ in range(30):
        bandit.update("plain", 0)
    bandit.add_arm("new")
    bandit.remove_arm("bold")
    assert bandit.choose() == "new"
    summary = bandit.summary()
    assert summary[["arm", "pulls", "pending"]].to_numpy().tolist() == [
        ["plain", 30, 0],
        ["new", 0, 1],
    ]
    assert summary["mean"].tolist() == [1 / 32, 1 / 3]  # No failure has been reported for a pull.
    assert summary.p_best[0] == pytest.approx(2 / 33, abs=1e-4)


@pytest.mark.parametrize(
    "call",
    [
        ("update", "C", 1),
        ("update", ["A"], 1),
        ("update", "A", 2),
        ("update", "A", math.nan),
        ("update", "A", "1"),
        ("update", "A", None),
        ("cancel", "A"),
        ("add_arm", "A"),
        ("add_arm", 1.5),
        ("add_arm", "B", {"alpha": -1}),
        ("remove_arm", "A"),
        ("remove_arm", "B"),
    ],
    ids=str,
)
def test_a_bad_call_changes_nothing(call):
    bandit = ogi.Bandit(["A"], seed=0)
    before = bandit.to_json()
    with pytest.raises(ogi.OgiError):
        getattr(bandit, call[0])(*call[1:])
    assert bandit.to_json() == before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"arms": 0}, "arms must be at least 1"),
        ({"arms": "AB"}, "a count or a list"),
        ({"arms": ["A", "A"]}, "two arms have the name"),
        ({"policy": "finite_horizon"}, "needs `horizon`"),
        ({"policy": "gittins"}, "needs `horizon`"),
        ({"policy": "mine.py:f"}, "there is no policy"),
        ({"policy": {"name": "ogi", "offset": [1, 2]}}, "one policy"),
        ({"forgetting": 2}, "forgetting must be at most 1"),
        ({"forgetting": 0.1, "policy": {"name": "ogi", "forgetting": 0.2}}, "give one"),
        ({"prior": {"sd": 2}}, "take alpha and beta"),
    ],
)
def test_bad_arguments(arguments, cause):
    with pytest.raises(ogi.OgiError, match=cause):
        ogi.Bandit(**{"arms": 2} | arguments)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 5}, "upgrade ogi"),
        ({"arms": []}, "damaged at arms"),
        ({"policy": {"name": "mine.py:f"}}, "there is no policy"),
        ({"policy": {"name": "ogi", "prior": "counts.csv"}}, "belong to its arms"),
    ],
)
def test_json_holds_only_data(change, cause):
    with pytest.raises(ogi.OgiError, match=cause):
        ogi.Bandit.from_json(json.dumps(json.loads(ogi.Bandit(2).to_json()) | change))


@pytest.mark.slow
def test_it_still_explores_past_its_horizon():
    bandit = ogi.Bandit(["A"], "finite_horizon", horizon=10, seed=0)
    for step in range(300):
        bandit.update(bandit.choose(), step % 5 < 3)
    bandit.add_arm("B")
    assert bandit.choose() == "B"


def test_threads_lose_no_update():
    bandit = ogi.Bandit(3, "thompson")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(partial(play, bandit), [2000] * 4))
    assert bandit.summary()[["pulls", "pending"]].sum().tolist() == [8000, 0]


def test_a_new_arm_has_the_prior_and_the_noise_sd_that_it_is_given():
    bandit = ogi.Bandit(["A"], family="gaussian", prior={"mean": 0}, noise_sd=1)
    bandit.add_arm("B", {"mean": 10, "sd": 2}, noise_sd=2)
    bandit.update("B", 20)
    assert bandit.summary()["mean"].tolist() == [0, 15]


@pytest.mark.slow
def test_bandits_pickled_by_0_3_0_go_on_as_they_did():
    for bandit, choices in pickle.loads((DATA / "bandits_1.pickle").read_bytes()):
        assert play(bandit, 60, seed=1) == choices


@pytest.mark.slow
def test_the_optimal_policy_doubles_its_horizon_and_then_plans_by_index():
    bandit = ogi.Bandit(2, "optimal", horizon=10, seed=0)
    bandit.update(0, 6, pulls=10)
    assert bandit.choose() == 1  # Greedy would keep to the mean of 7/12.
    assert json.loads(bandit.to_json())["horizon"] == 20
    bandit.cancel(1)
    bandit.update(0, 240, pulls=400)
    assert bandit.choose() == 1
    assert "finite_horizon" in repr(bandit)


@pytest.mark.parametrize("pulls", [None, 3])
@pytest.mark.parametrize("kind", [np.float16, np.float32])
def test_an_infinity_of_a_narrow_type_is_refused(kind, pulls):
    bandit = ogi.Bandit(2, family="gaussian", prior={"sd": 1}, noise_sd=1)
    with pytest.raises(ogi.OgiError, match="a reward must be a number"):
        bandit.update(0, kind("inf"), pulls=pulls)
    bandit.update(0, kind(2), pulls=pulls)
    assert bandit.summary()["mean"][0] == 2 / (1 + (pulls or 1))


def test_forgetting_is_the_policys_option():
    by_keyword = ogi.Bandit(3, seed=0, forgetting=0.01)
    by_option = ogi.Bandit(3, {"name": "ogi_scaled", "forgetting": 0.01}, seed=0)
    assert play(by_keyword, 500) == play(by_option, 500)
    assert by_keyword.summary().pulls.sum() == pytest.approx(100, abs=1)
