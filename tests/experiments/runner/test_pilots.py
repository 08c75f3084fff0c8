"""Which series get weighted regret, and how it is stored and shown."""

import json
import shutil

import numpy as np
import pytest

import ogi
from tests.support import spec

FIXED = {"means": [0.9, 0.8], "arms": 2, "horizon": 3000, "runs": 100, "checkpoints": 4}


def fixed(**changes):
    return spec(**FIXED | {"policies": ["ogi", "uniform"]} | changes)


def greedy(arms, t, rng):
    return arms.mean


def test_twins_are_played_only_where_they_help_and_change_no_real_run(tmp_path):
    results = ogi.simulate(fixed(), tmp_path)
    summary = results.summary(baseline="Uniform")
    assert summary.estimate.tolist() == ["weighted", "sample"]
    assert summary["mean"][0] == pytest.approx(
        results.weighted_regret.query("t == 3000").weighted_regret.mean()
    )
    assert summary.difference[0] == pytest.approx(summary["mean"][0] - summary["mean"][1])
    assert "or of sample regret for Uniform" in " ".join(results.plot().get_title().split())
    manifest = json.loads((tmp_path / "small" / "manifest.json").read_bytes())
    assert [series["has_twins"] for series in manifest["series"]] == [True, False]

    plain = ogi.simulate(fixed(estimate="sample"))
    assert plain.regret.equals(results.regret)
    assert plain.summary()["mean"].equals(summary.sample_mean)
    assert plain.summary().q95.equals(summary.q95)


@pytest.mark.parametrize("changes", [{"runs": 99}, {"estimate": "sample"}, {"plays": 2}], ids=str)
def test_where_no_twin_is_played(changes):
    results = ogi.simulate(fixed(**changes))
    assert set(results.summary().estimate) == {"sample"}
    with pytest.raises(ogi.OgiError, match="has no weighted_regret"):
        _ = results.weighted_regret


def test_a_sample_estimate_turns_off_posterior_regret_too(tmp_path):
    assert set(ogi.simulate(spec(), tmp_path).summary().estimate) == {"posterior"}
    assert set(ogi.simulate(spec(estimate="sample"), tmp_path).summary().estimate) == {"sample"}
    ogi.simulate(spec(estimate="sample", name="new"), tmp_path)
    assert not (tmp_path / "new" / "posterior_regret").exists()


def test_earlier_runs_gain_the_table_that_one_job_would_give(tmp_path):
    ogi.simulate(fixed(runs=30), tmp_path)
    grown = ogi.simulate(fixed(runs=120), tmp_path)
    assert grown.weighted_regret.equals(ogi.simulate(fixed(runs=120)).weighted_regret)
    shutil.rmtree(tmp_path / "small" / "weighted_regret")
    with pytest.warns(ogi.OgiWarning, match="damaged or missing"):
        assert ogi.simulate(fixed(runs=120), tmp_path).summary().estimate[0] == "weighted"


def test_a_users_policy_hears_of_its_twins_and_its_own_object_plays_none():
    steps = []

    def watched(arms, t, rng):
        steps.append(t)
        return arms.mean

    with pytest.warns(ogi.OgiWarning, match="'watched' plays each run once more.*estimate: sample"):
        results = ogi.simulate(fixed(policies=[watched], horizon=500, means=[0.9, 0.3]), jobs=1)
    assert results.summary().estimate[0] == "weighted"
    assert len(steps) == 500


def test_a_fault_in_a_twin_says_so():
    def fussy(arms, t, rng):
        assert t < 20 or (arms.mean[:, 0] > 0.6).mean() > 0.5
        return np.tile([1, 0], (len(arms.mean), 1))

    with pytest.raises(ogi.OgiError, match=r"step 20 of the pilot runs; these were twins"):
        ogi.simulate(fixed(policies=[fussy], means=[0.95, 0.3], horizon=50))
