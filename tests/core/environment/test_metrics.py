from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import ogi
from tests.plain import loop
from tests.plain import policies as plain
from tests.support import experiment, same_tables, spec, write_spec

METRICS = ["best_arm", "pulls", "reward", "simple_regret"]


@pytest.mark.parametrize("plays", [1, 2])
def test_each_metric_is_what_the_plain_loop_gives(plays):
    changes = {
        "family": "gaussian",
        "runs": 6,
        "checkpoints": [10, 25],
        "plays": plays,
        "policies": ["ogi"],
        "metrics": METRICS,
    }
    results, setting = ogi.simulate(spec(**changes)), experiment(**changes).setting
    means = results.arms["mean"].to_numpy().reshape(6, 3)
    chosen = loop.play(setting, plain.ogi, means)
    on_best = (
        np.take_along_axis(means[:, None], chosen, axis=2) >= np.sort(means)[:, None, [-plays]]
    )
    assert results.curve("best_arm")["mean"].tolist() == pytest.approx(
        [part.mean() for part in np.split(on_best, [10, 25], 1)]
    )
    pulls = np.array(
        [[np.bincount(row[:t].ravel(), minlength=3) for row in chosen] for t in (10, 25, 50)]
    )
    curve = results.curve("pulls")
    assert list(curve.columns) == ["policy", "t", "arm", "mean", "se"]
    assert curve["mean"].tolist() == pytest.approx(pulls.mean(axis=1).ravel())
    assert curve.se.tolist() == pytest.approx(stats.sem(pulls, axis=1).ravel())
    sums = np.array(
        [
            [
                [
                    loop.rewards_of(setting, run, arm, means[run, arm])[:n].sum()
                    for arm, n in enumerate(row)
                ]
                for run, row in enumerate(at)
            ]
            for at in pulls
        ]
    )
    assert results.curve("reward")["mean"].tolist() == pytest.approx(
        np.diff(sums.sum(axis=2).mean(axis=1), prepend=0) / [10, 15, 25] / plays
    )
    picked = np.take_along_axis(
        means[None], (sums / (pulls + 1)).argmax(axis=2)[..., None], axis=2
    )[..., 0]
    assert results.curve("simple_regret")["mean"].tolist() == pytest.approx(
        (means.max(axis=1) - picked).mean(axis=1)
    )


def test_a_metric_added_later_refuses_nothing_and_damages_nothing(cli):
    cli("simulate", write_spec(runs=60))
    assert cli("plot", "results", "--metric", "reward").refused("add `metrics: [reward]`")
    outcome = cli("simulate", write_spec(metrics=["reward"]))
    assert (outcome.status, "damaged" in outcome.err) == (0, False)
    cli("simulate", write_spec(metrics=["reward"], runs=60), "--out", "fresh")
    assert same_tables("results/small", "fresh/small")
    with pytest.warns(ogi.OgiWarning, match="keeps more runs"):
        assert ogi.load("results").curve("reward").equals(ogi.load("fresh").curve("reward"))
    assert cli("simulate", write_spec(runs=70)).status == 0
    assert not ogi.load("results").notes


def test_equal_randomisation_has_the_published_error_and_power():
    """Villar, Bowden and Wason (2015) give 0.052 and 0.808."""
    trial = spec(
        arms=2,
        horizon=148,
        runs=20_000,
        checkpoints=1,
        policies=["uniform"],
        sweep={"means": [[0.3, 0.3], [0.3, 0.5]]},
    )
    summary = ogi.simulate(trial).summary(control=0)
    assert summary.rejects.tolist() == pytest.approx([0.052, 0.808], abs=0.012)
    assert summary.reward.tolist() == pytest.approx([148 * 0.3, 148 * 0.4], abs=0.2)


@pytest.mark.slow
def test_the_test_is_corrected_for_several_arms():
    summary = ogi.simulate(
        spec(family="gaussian", arms=5, means=[1] * 5, noise_sd=3, runs=8000, policies=["uniform"])
    ).summary(control=2, level=0.1)
    assert 0.06 < summary.rejects[0] < 0.1


def test_arms_from_a_file_keep_their_names(cli):
    Path("counts.csv").write_text("arm,wins,losses\nOld,3,7\nNew,5,5\n")
    cli("simulate", write_spec(arms=None, prior="counts.csv", metrics="pulls"))
    results = ogi.load("results")
    assert (
        results.arms.name[:2].tolist() == results.curve("pulls").name[:2].tolist() == ["Old", "New"]
    )
    assert results.summary(control="New").equals(results.summary(control=1))
    assert cli("summary", "results", "--control", "Nwe").refused("did you mean 'New'")


def test_regret_is_never_negative_by_rounding():
    results = ogi.simulate(
        spec(world=lambda rng, arms, horizon: np.tile(rng.random(arms), (horizon, 1)), plays=3)
    )
    assert results.regret.regret.between(0, 1e-12).all()
