import numpy as np
import pytest
from scipy import stats

import ogi
from ogi.core.environment import posterior_regret
from ogi.core.environment.posterior_regret import block_ends, draws_per_block
from tests.support import experiment, played, spec


def sampler(arms, t, rng):
    return arms.sample(rng)


def outcome_of(runs, **changes):
    return played(experiment(**changes), runs)


def test_it_is_the_formula(monkeypatch):
    """On two normal arms E[max θ - θ_L] has a closed form, which many draws approach."""
    monkeypatch.setattr(posterior_regret, "draws_per_block", lambda arms, horizon: 200_000)
    setting = {"family": "gaussian", "arms": 2, "horizon": 40, "noise_sd": 2, "policies": ["ogi"]}
    trace = ogi.trace(spec(**setting))
    checkpoints = [3, 25, 40]
    expected = np.zeros(3)
    ends = block_ends(40)
    for start, end in zip([0, *ends], ends, strict=False):
        by_arm = trace[:end].groupby("arm").reward.agg(["size", "sum"]).reindex([0, 1]).fillna(0)
        means = (by_arm["sum"] / (4 + by_arm["size"])).to_numpy()
        sd = np.sqrt((4 / (4 + by_arm["size"])).sum())
        z = np.ptp(means) / sd
        gaps = means.max() - means + sd * (stats.norm.pdf(z) - z * stats.norm.sf(z))
        expected += [gaps[trace.arm[start : min(end, t)]].sum() for t in checkpoints]
    found = outcome_of(1, checkpoints=checkpoints, **setting).posterior_regret[0]
    assert found == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize(
    "changes",
    [
        {"delay": 7, "batch": 3},
        {"policies": [{"name": "thompson", "forgetting": 0.1}]},
        {"policies": [{"name": "ogi", "prior": {"alpha": 9, "beta": 1}}]},
        {"truth": {"alpha": 0.5, "beta": 4}},
        {"arms": 60},
        {"policies": [sampler]},
        {"family": "poisson", "truth": {"shape": 3, "rate": 0.5}},
        {"family": "gaussian", "noise_sd": 3, "policies": [{"name": "ogi", "noise_sd": "fitted"}]},
    ],
    ids=["late", "forgetting", "own prior", "truth", "no draws", "user's", "counts", "own noise"],
)
def test_it_has_no_bias_at_any_checkpoint(changes):
    outcome = outcome_of(4000, checkpoints=[2, 17, 50], **changes)
    errors = outcome.posterior_regret - outcome.regret
    assert (abs(errors.mean(axis=0)) < 3.5 * stats.sem(errors)).all()
    assert stats.sem(errors)[-1] < 0.03 * outcome.regret[:, -1].mean()


def test_draws_are_fewer_where_they_would_cost_much():
    assert draws_per_block(3, 10**6) > draws_per_block(10, 1000) > draws_per_block(60, 50) == 0


def test_it_depends_on_neither_the_checkpoints_nor_the_cuts_between_runs():
    whole = outcome_of(30, checkpoints=1).posterior_regret
    assert (outcome_of(range(7, 30)).posterior_regret[:, -1:] == whole[7:]).all()


@pytest.mark.parametrize(
    "changes",
    [
        {"means": [0.1, 0.2, 0.3]},
        {"plays": 2},
        {"truth": {"low": 0.2, "high": 0.4}},
        {"world": lambda rng, arms, horizon: rng.random(arms)},
    ],
    ids=lambda changes: next(iter(changes)),
)
def test_where_it_does_not_apply_the_sample_mean_is_shown(changes):
    results = ogi.simulate(spec(**changes), jobs=1)
    assert results.summary()["mean"].equals(results.summary()["sample_mean"])
    assert "sample regret" in repr(results)
    with pytest.raises(ogi.OgiError, match="has no posterior_regret"):
        _ = results.posterior_regret
