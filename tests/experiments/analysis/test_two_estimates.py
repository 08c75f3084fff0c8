"""Which of the two estimates of regret is shown, and how it is named."""

import shutil

import numpy as np
import pytest
from scipy import stats

import ogi
from ogi.common.estimates import estimate
from tests.support import DATA, spec, write_spec


def test_means_are_of_posterior_regret_and_percentiles_of_real_regret():
    results = ogi.simulate(spec())
    real, posterior = (
        table.query("t == 50").iloc[:, 3].to_numpy().reshape(2, -1)
        for table in (results.regret, results.posterior_regret)
    )
    summary = results.summary(baseline="Thompson")
    assert summary["mean"].tolist() == pytest.approx(posterior.mean(axis=1))
    assert summary["sample_se"].tolist() == pytest.approx(stats.sem(real, axis=1))
    assert summary["q50"].tolist() == pytest.approx(np.median(real, axis=1))
    paired = estimate([posterior[0] - posterior[1]], is_skewed=True).interval
    assert (summary.difference_low[0], summary.difference_high[0]) == pytest.approx(paired)
    assert results.curve().query("t == 50")["mean"].tolist() == pytest.approx(summary["mean"])
    assert "posterior regret" in repr(results)
    assert "Means are of posterior regret" in " ".join(results.plot().get_title().split())


def test_a_sweep_or_a_compact_table_says_which_each_row_has(cli):
    results = ogi.simulate(spec(sweep={"plays": [1, 2]}))
    assert results.summary().estimate.tolist() == ["posterior"] * 2 + ["sample"] * 2
    assert "estimate" in repr(results)
    assert "or of sample regret at some points" in " ".join(results.plot().get_title().split())
    cli("simulate", write_spec())
    assert cli("summary", "results", "--compact").out.startswith("posterior regret ± 1 se")
    cli("simulate", write_spec(name="then_fixed", means=[0.1, 0.2, 0.3]))
    heading, _, first, _ = cli("summary", "results", "--compact").out.splitlines()
    assert heading.startswith("posterior regret († sample)")
    assert first.count("†") == 1


@pytest.mark.filterwarnings("ignore::ogi.OgiWarning")
def test_older_results_gain_it_but_not_beside_a_policy_that_lacks_it(tmp_path):
    shutil.copytree(DATA / "format_3" / "tiny", tmp_path / "tiny")
    old = {"name": "tiny", "family": "gaussian", "arms": 3, "horizon": 12, "checkpoints": 3}
    before = ogi.load(tmp_path / "tiny").regret.query("policy == 'Top-two'")
    results = ogi.simulate(old | {"policies": ["top_two"]}, tmp_path, runs=4)
    assert "posterior regret" in repr(results)
    assert results.regret.equals(before.reset_index(drop=True))
    both = results.plot(policies=["Top-two", "Empirical Bayes"])
    assert "Means are of sample regret" in " ".join(both.get_title().split())


@pytest.mark.parametrize("sign", [1, -1])
def test_the_interval_is_halls_on_the_side_of_the_tail_and_students_on_the_other(sign):
    values = sign * np.random.default_rng(0).lognormal(size=60)
    found = estimate(np.split(values, 3), is_skewed=True)
    other, t = ((values.mean() - np.array(found.interval)) / stats.sem(values))[::sign]
    g = stats.skew(values) / np.sqrt(60)
    quantile = sign * stats.t(59).isf(0.025)
    assert t + g * t**2 / 3 + g**2 * t**3 / 27 + g / 6 == pytest.approx(-quantile)
    assert other == pytest.approx(quantile)


def test_with_fixed_means_the_interval_leans_towards_the_tail():
    row = ogi.simulate(spec(means=[0.5, 0.6], arms=2, runs=200)).curve().iloc[49]
    band = ogi.simulate(spec(means=[0.5, 0.6], arms=2, runs=200, policies=["ogi"])).plot()
    heights = band.collections[0].get_paths()[0].vertices
    low, high = np.unique(heights[heights[:, 0] == 50, 1])
    assert high - row["mean"] != pytest.approx(row["mean"] - low)
