import tracemalloc

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import ogi
from tests.support import spec


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """It is grown in steps, so that the policies' parts do not line up."""
    out = tmp_path_factory.mktemp("own")
    one = spec(metrics=["pulls"], estimate="sample", checkpoints=10)
    ogi.simulate(one | {"policies": ["ogi"]}, out, runs=13)
    return ogi.simulate(one, out)


def same_regret(runs):
    return runs.regret


def regret_from_pulls(runs):
    gaps = runs.means.max(axis=1, keepdims=True) - runs.means
    return (runs.pulls * gaps[:, None, :]).sum(axis=2)


@pytest.mark.parametrize("metric", [same_regret, regret_from_pulls])
def test_regret_as_an_own_metric_has_regrets_tables_and_bands(results, metric):
    pd.testing.assert_frame_equal(results.summary("ogi", metric=metric), results.summary("ogi"))
    pd.testing.assert_frame_equal(results.curve(metric), results.curve())
    axes = results.plot(
        Figure().subplots(), metric, baseline="OGI(1)", policies=["Thompson", "ogi"]
    )
    row = results.summary("ogi").set_index("policy").loc["Thompson"]
    corners = np.concatenate([band.get_paths()[0].vertices for band in axes.collections])
    ends = np.unique(corners[corners[:, 0] == 50, 1])
    assert ends == pytest.approx(sorted([0, row.difference_low, row.difference_high]))
    assert axes.get_ylabel().lower().startswith(metric.__name__.replace("_", " "))


def test_it_may_be_true_or_false_and_be_drawn_over_a_sweep():
    def is_costly(runs):
        return runs.regret > 0.05 * runs.t

    sweep = ogi.simulate(spec(sweep={"arms": [2, 5]}, policies=["thompson"]))
    final = sweep.regret.query("t == 50")
    shares = (final.regret > 2.5).groupby(final.arms).mean().tolist()
    assert sweep.summary(metric=is_costly)["mean"].tolist() == pytest.approx(shares)
    (line,) = sweep.plot(Figure().subplots(), is_costly).get_lines()
    assert line.get_ydata() == pytest.approx(shares)


def test_a_summary_takes_a_stored_metric_too():
    results = ogi.simulate(spec(metrics=["best_arm"]))
    final = results.curve("best_arm").query("t == 50")
    assert results.summary(metric="best_arm").se.tolist() == pytest.approx(final.se.tolist())


@pytest.mark.parametrize(
    ("metric", "words"),
    [
        (lambda runs: runs.regret[:, -1], r"\(runs, checkpoints\), here \(13, 10\), not \(13,\)"),
        (lambda runs: None, "not None"),
        (lambda runs: [[1], [1, 2]], "differ in length"),
        (lambda runs: np.where(runs.t == 20, np.nan, runs.regret), "nan for run 0 .* step 20"),
        (lambda runs: np.ma.masked_greater(runs.regret, -1), "nan for run 0"),
    ],
)
def test_a_bad_return_is_named(results, metric, words):
    with pytest.raises(ogi.OgiError, match=words):
        results.curve(metric)


def test_a_table_that_was_not_stored_is_named():
    with pytest.raises(ogi.OgiError, match=r"add `metrics: \[pulls\]`"):
        ogi.simulate(spec()).summary(metric=regret_from_pulls)


@pytest.mark.slow
def test_memory_stays_level_at_ten_times_the_runs(tmp_path):
    def peak(runs):
        one = spec(metrics=["pulls"], horizon=100, checkpoints=100, policies=["uniform"])
        stored = ogi.simulate(one, tmp_path / str(runs), runs=runs)
        tracemalloc.start()
        try:
            stored.curve(regret_from_pulls)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(100_000) < 1.5 * peak(10_000)
