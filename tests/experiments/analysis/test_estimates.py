import numpy as np
import pytest
from scipy import stats

import ogi
from ogi.common.estimates import estimate
from ogi.experiments.analysis.estimates import summary_table
from tests.support import spec


def test_merging_blocks_loses_no_digits():
    values = 1e9 + np.random.default_rng(0).standard_normal((100, 3))
    found = estimate(np.split(values, [1, 40]))
    assert found.mean == pytest.approx(values.mean(axis=0), abs=1e-6)
    assert found.se == pytest.approx(stats.sem(values), rel=1e-6)


@pytest.mark.parametrize("sides", [1, 2])
def test_intervals_hold_with_a_heavy_tail_on_one_side_or_on_both(sides):
    draws = np.random.default_rng(0).lognormal(0, 1.2, (2, 250, 4000))
    values = draws[0] - (np.exp(1.2**2 / 2) if sides == 1 else draws[1])
    low, high = estimate([values], is_skewed=True).interval
    assert 0.93 <= np.mean((low <= 0) & (high >= 0)) <= 0.96


def test_the_summary_is_what_pandas_finds_in_the_tables():
    results = ogi.simulate(spec(runs=6000, truth={"low": 0, "high": 1}, estimate="sample"))
    final = results.regret.query("t == 50").pivot(index="run", columns="policy", values="regret")
    own, row = final["OGI(1)"], results.summary("Thompson").set_index("policy").loc["OGI(1)"]
    assert row[["mean", "se", "q25", "q50", "q75", "q95"]].tolist() == pytest.approx(
        [own.mean(), own.sem(), *own.quantile([0.25, 0.5, 0.75, 0.95])]
    )
    interval = stats.ttest_rel(own, final["Thompson"]).confidence_interval()
    assert (row.difference_low, row.difference_high) == pytest.approx(tuple(interval), abs=0.002)
    arms = results.arms.query("policy == 'OGI(1)'")
    assert row.best_arm_share == pytest.approx(
        arms.loc[arms.groupby("run")["mean"].idxmax()].pulls.mean() / 50
    )
    assert row.cpu_seconds > 0


def test_a_policy_paired_with_itself_differs_by_exactly_0():
    summary = ogi.simulate(
        spec(policies=["thompson", {"name": "thompson", "label": "again"}])
    ).summary("again")
    assert (summary.filter(like="difference") == 0).all(axis=None)


def test_a_small_error_beside_large_ones_keeps_a_digit():
    records = [
        {"policy": name, "mean": 10 * se, "se": se, "estimate": "sample"}
        for name, se in zip("ABCD", [567.0, 600.0, 0.48, 1e-15], strict=True)
    ]
    assert [row[2] for row in summary_table(records).cells()[1:]] == [
        "567.0",
        "600.0",
        "0.5",
        "0.0",
    ]
