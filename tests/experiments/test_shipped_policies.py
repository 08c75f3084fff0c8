"""The baselines and the models that ship as users' code, in configs/."""

import numpy as np
import pytest

import ogi
from tests.support import ROOT, agrees, spec


def baseline(name, **parameters):
    return {"name": f"{ROOT}/configs/baselines_policies.py:{name}", **parameters}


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
