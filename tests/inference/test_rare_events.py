import numpy as np
import pytest

import ogi
from tests.plain.totals import exact_summary

pytestmark = pytest.mark.filterwarnings("ignore::ogi.OgiWarning")
CASES = [
    ("bernoulli", [5000, 5000], [20, 0], True),
    ("bernoulli", [9000, 300], [0, 0], False),
    ("bernoulli", [100, 100, 20], [100, 97, 20], False),
    ("poisson", [1000, 50, 400], [3, 1, 0], True),
]


def random_case(seed):
    rng = np.random.default_rng(seed)
    arms = rng.integers(2, 6)
    pulls = np.exp(rng.uniform(3, 10, arms)).round()
    reward = rng.integers(0, 4, arms)
    reward[0] += rng.choice([0, 0, 8, 40]) * (pulls[0] > 100)
    return ["bernoulli", "poisson"][seed % 2], pulls.tolist(), reward.tolist(), seed % 4 < 2


@pytest.mark.parametrize(
    ("family", "pulls", "reward", "lower_is_better"),
    CASES + [pytest.param(*random_case(seed), marks=pytest.mark.slow) for seed in range(32)],
)
def test_totals_agree_with_exact_integration(family, pulls, reward, lower_is_better):
    table = {"arm": range(len(pulls)), "successes": reward, "trials": pulls}
    verdict = ogi.verdict(table, family=family, lower_is_better=lower_is_better)
    means, p_best, loss = exact_summary(family, pulls, reward, lower_is_better)
    assert verdict["mean"].tolist() == pytest.approx(means, rel=0.02)
    assert verdict.p_best.tolist() == pytest.approx(p_best, abs=0.005)
    assert verdict.expected_loss.min() == pytest.approx(loss, rel=0.1, abs=1e-6 * means.min())


@pytest.mark.parametrize("reward", [[20, 0], [9, 2, 0]])
def test_steady_periods_give_nearly_the_tails_of_their_totals(reward):
    by_day = np.outer([0.5, 0.5], reward)
    days, arms = np.indices(by_day.shape).reshape(2, -1)
    table = {"day": days, "arm": arms, "successes": by_day.ravel(), "trials": 2500}
    verdict = ogi.verdict(table, lower_is_better=True)
    pooled = ogi.verdict(table, lower_is_better=True, no_periods=True)
    assert verdict.p_best.tolist() == pytest.approx(pooled.p_best, abs=0.03)
    assert verdict.interval_high.tolist() == pytest.approx(pooled.interval_high, rel=0.2)


def test_a_mean_lies_within_its_interval_however_skewed():
    table = {"arm": ["A", "B"], "successes": [0, 0], "trials": [10, 0]}
    for prior in ({}, {"prior_alpha": 0.001}):
        verdict = ogi.verdict(table, **prior)
        assert verdict["mean"].between(verdict.interval_low, verdict.interval_high).all()
        assert verdict.lift.between(verdict.lift_low, verdict.lift_high).all()
