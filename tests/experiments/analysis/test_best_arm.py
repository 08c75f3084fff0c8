import numpy as np
import pandas as pd
import pytest

import ogi
from tests.support import agrees, reference, spec, write_spec

METRICS_OF_CONFIDENCE = ["wrong", "p_best", "expected_loss", "simple_regret"]


def final(results, metric):
    return results.curve(metric).groupby("policy", sort=False).last()


@pytest.mark.slow
@pytest.mark.parametrize(
    "row", reference("best_arm.csv"), ids=lambda row: f"{row.family} {row.policy}"
)
def test_the_reference_values(row):
    setting = {"family": row.family, "arms": row.arms, "horizon": row.horizon, "checkpoints": 1}
    results = ogi.simulate(
        spec(policies=[row.policy], runs=10_000, metrics=["wrong", "simple_regret"], **setting)
    )
    assert agrees(final(results, "wrong").iloc[0], row.wrong, row.wrong_se)
    assert agrees(final(results, "simple_regret").iloc[0], row.simple_regret, row.simple_regret_se)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("family", "changes"), [("bernoulli", {}), ("gaussian", {"delay": 9}), ("poisson", {})]
)
def test_beliefs_are_calibrated_when_means_come_from_the_prior(family, changes):
    policies = ["ogi", "thompson"]
    results = ogi.simulate(
        spec(
            family=family,
            runs=4000,
            checkpoints=5,
            metrics=METRICS_OF_CONFIDENCE,
            policies=policies,
            **changes,
        )
    )
    for label in ("OGI(1)", "Thompson"):
        for curves in zip(
            *(
                results.curve(name).query(f"policy == {label!r}").to_dict("records")
                for name in METRICS_OF_CONFIDENCE
            ),
            strict=True,
        ):
            wrong, p_best, loss, simple_regret = curves
            assert agrees(wrong, 1 - p_best["mean"])
            assert agrees(simple_regret, loss["mean"])
    assert (results.summary(stop={"p_best": 0.95}).wrong < 0.05).all()


def test_a_stop_is_the_first_checkpoint_that_passes(cli):
    cli("simulate", write_spec(metrics=METRICS_OF_CONFIDENCE, policies=["top_two"], checkpoints=10))
    p_best, wrong = (
        pd.read_parquet(f"results/small/{name}").pivot(index="run", columns="t", values=name)
        for name in ("p_best", "wrong")
    )
    firsts = {
        run: next((t for t in row.index if row[t] >= 0.8), None) for run, row in p_best.iterrows()
    }
    (record,) = cli("summary", "results/small", "--stop", "p_best=0.8", "--format", "json").records
    assert record["stopped"] == np.mean([t is not None for t in firsts.values()]) < 1
    assert record["stop_step"] == np.mean([t or 50 for t in firsts.values()])
    assert record["wrong"] == pytest.approx(
        np.mean([wrong[t][run] for run, t in firsts.items() if t])
    )
    assert (
        cli("summary", "results", "--stop", "expected_loss=1", "--format", "json").records[0][
            "stop_step"
        ]
        == 5
    )
    assert cli("summary", "results", "--stop", "regret=1").refused("cannot stop on 'regret'")
    assert "stopping.png" in cli("plot", "results", "--stop", "expected_loss=0.01").out


def test_columns_take_any_stored_metric(cli):
    cli("simulate", write_spec(metrics=["simple_regret", "best_arm", "pulls"]))
    record = cli(
        "summary", "results/small", "--columns", "simple_regret,best_arm,pulls", "--format", "json"
    ).records[0]
    assert list(record) == ["policy", "simple_regret", "best_arm", "pulls.0", "pulls.1", "pulls.2"]
    assert record["best_arm"] == final(ogi.load("results"), "best_arm")["mean"].iloc[0]
    assert cli("summary", "results", "--columns", "reward").refused("metrics: [reward]")


def test_a_calibrated_test_keeps_its_level_on_its_own_runs_and_on_fresh_ones():
    # The third point differs from the null by nothing that matters, but has other luck.
    trial = spec(
        arms=None,
        means=[0.3, 0.3],
        horizon=148,
        runs=10_000,
        checkpoints=1,
        policies=["ogi", "thompson", "uniform"],
    )
    results = ogi.simulate(trial | {"sweep": {"seed": [0, 1], "means.1": [0.3, 0.5]}})
    summary = (
        results.summary(control=0, null={"means.1": 0.3, "seed": 0})
        .set_index(["seed", "means.1"])
        .sort_index()
    )
    assert summary.rejects[0, 0.3].between(0.045, 0.05).all()
    assert summary.rejects[1, 0.3].between(0.039, 0.061).all()
    assert summary.critical[0, 0.5].iloc[0] > 1.8  # The plain cut-off is 1.645.
    assert "Power" in results.plot(metric="rejects", control=0, null={"means.1": 0.3}).get_xlabel()
    with pytest.raises(ogi.OgiError, match=r"no finished point with .*arm 1's mean 0\.4"):
        results.summary(control=0, null={"means.1": 0.4})


def test_the_regret_at_each_runs_stop(tmp_path):
    given = spec(policies=["thompson"], metrics=["p_best", "wrong"], horizon=200)
    results = ogi.simulate(given, tmp_path)
    table = results.regret.assign(p_best=pd.read_parquet(tmp_path / "small" / "p_best").p_best)
    at_stop = table[(table.p_best >= 0.9) | (table.t == 200)].groupby("run").regret.first()
    row = results.summary(stop={"p_best": 0.9}).iloc[0]
    assert (row.stop_regret, row.stop_regret_se) == pytest.approx((at_stop.mean(), at_stop.sem()))
    assert row.stop_regret < row.sample_mean
