"""The baselines and the models that ship as users' code, in configs/."""

import re
import runpy

import numpy as np
import pytest
from scipy import optimize

import ogi
from tests.plain.indices import kl_bound
from tests.support import ROOT, agrees, spec, write_spec


def baseline(name, file="baselines", **parameters):
    return {"name": f"{ROOT}/configs/{file}_policies.py:{name}", **parameters}


def shipped(name, file="baselines"):
    return runpy.run_path(ROOT / "configs" / f"{file}_policies.py")[name]


def pulls(policy, **changes):
    changes = {"means": [0.0, 1.0, 0.0], "horizon": 200, "runs": 256} | changes
    results = ogi.simulate(spec(policies=[policy], **changes), jobs=1)
    return results.arms.pulls.to_numpy().reshape(changes["runs"], -1)


def test_explore_then_commit_never_changes_its_mind():
    counts = pulls(baseline("ExploreThenCommit", m=2), means=[0.5, 0.5, 0.5])
    assert (np.sort(counts) == [2, 2, 196]).all()


def test_elimination_comes_once_the_radius_is_half_the_gap():
    n = np.arange(1, 100)
    enough = n[np.sqrt(np.log(4 * 3 * n**2 / 0.05) / (2 * n)) < 0.5][0]
    losers = pulls(baseline("SuccessiveElimination"))[:, [0, 2]]
    assert set(losers.ravel()) <= {enough - 1, enough}


@pytest.mark.parametrize(("batch", "delay"), [(1, 0), (10, 3)])
def test_exp3_weights_each_reward_by_the_chance_of_its_own_step(batch, delay):
    """Unbiased gains grow by 1 a step for the arm that always pays."""
    known = np.maximum(np.arange(200) // batch * batch - delay, 0)
    chances = 0.97 / (1 + 2 * np.exp(-0.01 * known)) + 0.01
    counts = pulls(baseline("Exp3", gamma=0.03), batch=batch, delay=delay)
    assert counts[:, 1].mean() == pytest.approx(chances.sum(), rel=0.025)


def test_irs_fh_is_greedy_at_the_last_step():
    prior = [{"alpha": 1, "beta": 1}, {"alpha": 51, "beta": 49}]
    changes = {"arms": 2, "means": [0.5, 0.5], "prior": prior}
    assert (pulls(baseline("irs_fh"), horizon=1, **changes) == [0, 1]).all()
    assert pulls(baseline("irs_fh"), horizon=50, **changes)[:, 0].mean() > 10


@pytest.mark.slow
@pytest.mark.parametrize(
    ("policy", "published"),
    [("thompson", 27.8), (baseline("imed"), 31.9), (baseline("perturbed_history"), 39.5)],
)
def test_regrets_of_baudry_kaufmann_and_maillard(policy, published):
    setting = spec(arms=10, horizon=1000, runs=1024, checkpoints=1, policies=[policy])
    assert agrees(ogi.simulate(setting, jobs=1).summary().iloc[0], published)


@pytest.mark.slow
def test_regrets_under_unknown_variance():
    """The references come from 30,000 runs of a separate simulator."""
    summary = ogi.simulate("unknown_variance").summary().set_index("policy")
    assert agrees(summary.loc["OGI(1)"], 11.04, 0.12)
    assert agrees(summary.loc["Thompson"], 14.28, 0.08)


def test_a_decaying_epsilon_explores_as_its_formula_says():
    epsilons = np.minimum(1, 0.2 * 3 / (0.1**2 * np.arange(1, 201)))
    losers = pulls(baseline("decaying_epsilon_greedy", c=0.2))[:, [0, 2]]
    assert losers.mean() == pytest.approx(epsilons.sum() / 3, rel=0.02)


def test_a_window_longer_than_the_run_is_plain_ucb():
    changes = {"means": [0.0, 1.0, 0.0], "runs": 1}
    windowed = pulls(baseline("SlidingWindowUcb", "piecewise", window=999), **changes)
    assert (windowed == pulls({"name": "ucb1", "scale": 0.6}, **changes)).all()
    bounds = shipped("SlidingWindowKlUcb", "piecewise")().bounds
    averages, budgets = np.meshgrid(np.linspace(0, 1, 21), np.geomspace(0.02, 6, 21))
    assert bounds(averages, budgets) == pytest.approx(kl_bound(averages, budgets), abs=1e-5)


def test_monitored_ucb_restarts_soon_after_a_change():
    def swap(rng, arms, horizon):
        return np.repeat([[1, 0], [0, 1]], 200, axis=0)

    policy = baseline("MonitoredUcb", "piecewise", w=20, b=4, gamma=0.01)
    arms = ogi.trace(spec(world=swap, arms=2, horizon=400, policies=[policy])).arm.tolist()
    # The window of arm 1 is full at its 20th pull, and its halves then differ.
    restart = np.flatnonzero(arms)[19] + 1
    assert 200 < restart < 220
    assert arms[restart : restart + 100] == [0, 1, *np.subtract(1, arms[2:100])]


def test_the_trials_table_is_the_gittins_index():
    table_of = shipped("gittins_table", "trial")
    successes, failures = np.array([[0, 1, 5, 40, 20], [0, 3, 5, 20, 70]])
    exact = ogi.bernoulli_index(1 + successes, 1 + failures, 0.99, np.inf)
    assert table_of(1, 1, 100, 0.99)[successes, failures] == pytest.approx(exact, abs=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize(("protected", "published"), [(False, 179.6), (True, 166.4)])
def test_successes_of_villar_wason_and_bowden(protected, published):
    policy = baseline("ForwardLookingGittins", "trial", protected=protected)
    results = ogi.simulate("trial_in_blocks", runs=512, jobs=1, set={"policies": [policy]})
    row = results.summary(control=0).iloc[0]
    assert abs(row.reward - published) < 3.5 * row.reward_se


@pytest.mark.slow
def test_sliding_window_regrets_of_besson():
    policy = baseline("SlidingWindowKlUcb", "piecewise", changes=4)
    results = ogi.simulate("piecewise", runs=256, jobs=1, set={"policies": [policy]})
    assert results.summary()["mean"].tolist() == pytest.approx([177, 182], rel=0.05)


def test_exp3s_gains_stay_unbiased_when_rewards_come_out_of_order():
    exp3 = shipped("Exp3")(gamma=0.5)
    gains = {}

    def watched(arms, t, rng):
        scores = exp3(arms, t, rng)
        gains[t] = exp3.gains.mean(axis=0)
        return scores

    pulls(watched, means=[1.0, 0.5], arms=2, delay={"mean": 20}, runs=99)
    known_steps = (1 - (20 / 21) ** np.arange(1, 200)).sum()
    assert gains[200] == pytest.approx([known_steps, known_steps / 2], rel=0.03)


def test_each_run_has_a_full_window_when_rewards_come_out_of_order():
    class Watched(shipped("SlidingWindowUcb", "piecewise")):
        def __call__(self, arms, t, rng):
            scores = super().__call__(arms, t, rng)
            assert (self.pulls.sum(axis=1) == np.minimum(arms.known_pulls.sum(axis=1), 30)).all()
            return scores

    assert pulls({"name": Watched, "window": 30}, delay={"mean": 9}, runs=9)[:, 1].min() > 100


def test_softmax_draws_in_proportion_to_the_exponentials():
    counts = pulls(baseline("softmax", temperature=0.5))
    chance = np.exp(2) / (np.exp(2) + 2)
    assert counts[:, 1].mean() == pytest.approx(1 + 197 * chance, rel=0.01)


def test_ucb_v_pulls_the_highest_bernstein_bound():
    trace = ogi.trace(spec(means=[0.6, 0.5, 0.2], horizon=300, policies=[baseline("ucb_v")]))
    for t in range(4, 301):
        rewards = trace[: t - 1].groupby("arm").reward
        n, budget = rewards.count(), 1.2 * np.log(t)
        bounds = rewards.mean() + np.sqrt(2 * rewards.var(ddof=0) * budget / n) + 3 * budget / n
        assert bounds[trace.arm[t - 1]] == pytest.approx(bounds.max())


def test_tsallis_inf_minimises_the_regularised_loss():
    losses, rate = np.array([3.0, 40.0, 7.5, 3.0]), 0.2
    best = optimize.minimize(
        lambda p: p @ losses - 4 * np.sqrt(p).sum() / rate,
        np.full(4, 0.25),
        bounds=[(1e-9, 1)] * 4,
        constraints={"type": "eq", "fun": lambda p: p.sum() - 1},
        tol=1e-12,
    )
    assert shipped("TsallisInf").chances(losses[None], rate)[0] == pytest.approx(best.x, abs=1e-5)


def test_tsallis_inf_agrees_with_a_plain_loop():
    rng = np.random.default_rng(0)
    chances_of = shipped("TsallisInf").chances
    losses, worse_pulls = np.zeros((4000, 2)), np.zeros(4000)
    for t in range(1, 201):
        chances = chances_of(losses, 2 / np.sqrt(t))
        arm = (rng.random(4000) < chances[:, 1]).astype(int)
        cells = np.arange(4000), arm
        losses[cells] += (rng.random(4000) > np.array([0.7, 0.4])[arm]) / chances[cells]
        worse_pulls += arm
    ours = pulls(baseline("TsallisInf"), means=[0.7, 0.4], arms=2, runs=1024, estimate="sample")
    error = np.hypot(ours[:, 1].std() / 32, worse_pulls.std() / 4000**0.5)
    assert abs(ours[:, 1].mean() - worse_pulls.mean()) < 3.5 * error


@pytest.mark.parametrize(
    "name", ["EXP3", "UCB-V", "boltzmann", "tsallis_inf", "sliding window ucb"]
)
def test_an_unknown_policy_is_told_how_to_get_the_shipped_baseline(cli, name):
    error = cli("simulate", write_spec(policies=[name])).err
    config, source = re.search(r"`ogi copy (\w+)`.* name it (\S+)", error).groups()
    assert cli("copy", config).status == 0
    assert cli("simulate", write_spec(policies=[source]), "--jobs", 1).status == 0
