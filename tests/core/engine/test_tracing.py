from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import ogi
from tests.support import spec, write_spec


def optimist(arms, t, rng):
    return arms.mean + arms.sd * rng.random(arms.mean.shape)


def drifting(rng, arms, horizon):
    return np.linspace(rng.random(arms), rng.random(arms), horizon)


@pytest.mark.parametrize(
    "policy",
    ["ogi", "thompson", "ids", pytest.param("empirical_bayes", marks=pytest.mark.slow), optimist],
)
@pytest.mark.parametrize(
    "changes",
    [{}, {"delay": 2, "batch": 3}, {"world": drifting, "plays": 2}],
    ids=["plain", "late", "world"],
)
def test_a_trace_is_its_stored_run(policy, changes):
    if policy == "ids":
        changes = changes | {"plays": 1}
    small = spec(policies=[policy], runs=300, **changes)
    results = ogi.simulate(small, jobs=1)
    trace = ogi.trace(small, run=290)
    stored = results.regret.query("run == 290").regret.tolist()
    assert trace.groupby("t").regret.last().tolist() == pytest.approx(stored)
    assert trace.regret.iloc[-1] == stored[-1]
    assert (
        np.bincount(trace.arm, trace.reward, 3).tolist()
        == results.arms.query("run == 290").reward.tolist()
    )
    assert trace.score.isna().all() if policy == "ids" else trace.score.between(0, 1.5).all()


def test_beliefs_and_scores_are_those_at_the_choice():
    trace = ogi.trace(spec(policies=["ogi", "bayes_ucb"]), "ogi", run=10**6)
    alpha = 1 + trace.groupby("arm").reward.cumsum() - trace.reward
    beta = 2 + trace.groupby("arm").cumcount() - alpha
    assert trace["mean"].tolist() == pytest.approx(stats.beta.mean(alpha, beta))
    assert trace.sd.tolist() == pytest.approx(stats.beta.std(alpha, beta))
    assert trace.score.tolist() == pytest.approx(
        ogi.bernoulli_index(alpha, beta, 1 - 1 / (trace.t + 100))
    )
    assert ogi.trace(spec(policies=["bayes_ucb"])).score[0] == 0.5


def test_the_worst_stored_run_of_a_point_of_a_sweep(cli):
    path = write_spec(sweep={"arms": [2, 9]})
    command = ["trace", path, "--policy", "thompson", "--run", "worst"]
    assert cli(*command).refused("pick a point", "--set arms=2")
    assert cli(*command, "--set", "arms=9").refused("simulate first")
    cli("simulate", path)
    last = cli(*command, "--set", "arms=9", "--plot", "run.png", "--format", "json").records[-1]
    stored = ogi.load("results").regret.query("arms == 9 and policy == 'Thompson'")
    assert last["regret"] == stored.regret.max()
    assert Path("run.png").exists()


def test_the_worst_run_in_a_sweep_over_a_parameter(cli):
    path = write_spec(sweep={"policies.ogi.offset": [0, 500]})
    cli("simulate", path)
    stored = ogi.load("results").experiments[1].regret.query("policy == 'OGI(1)'")
    command = ["trace", path, "--run", "worst", "--set", "policies.ogi.offset=500"]
    for label in ("ogi", "OGI(1)"):
        last = cli(*command, "--policy", label, "--format", "json").records[-1]
        assert last["regret"] == stored.regret.max()


@pytest.mark.parametrize(
    ("old", "new"), [("arms.mean", "-arms.mean"), ("rng.random(arms)", "rng.random(arms) ** 2")]
)
def test_the_worst_run_is_refused_after_an_edit_that_matters(cli, old, new):
    code = (
        "def f(arms, t, rng): return arms.mean\ndef w(rng, arms, horizon): return rng.random(arms)"
    )
    Path("own.py").write_text(code)
    path = write_spec(policies=["own.py:f"], world="own.py:w")
    cli("simulate", path, "--jobs", 1)
    Path("own.py").write_text(f"{code}  # A remark.")
    assert cli("trace", path, "--run", "worst").status == 0
    Path("own.py").write_text(code.replace(old, new))
    assert cli("trace", path, "--run", "worst").refused("no longer replay")
