import tracemalloc

import numpy as np
import pytest

import ogi
from ogi.live import summary


@pytest.mark.slow
@pytest.mark.parametrize("prior", [None, "fitted"])
def test_a_summary_of_many_arms_takes_little_memory(prior):
    bandit = ogi.Bandit(20_000, prior=prior, seed=0)
    bandit.update(7, 900, pulls=1000)
    tracemalloc.start()
    table = bandit.summary()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 5000 * 20_000
    assert table.p_best.sum() == pytest.approx(1)


def test_on_many_arms_a_fitted_prior_is_as_good_as_known(monkeypatch):
    rng = np.random.default_rng(0)
    bandit = ogi.Bandit(1000, prior="fitted")
    for arm, rate in enumerate(rng.beta(20, 80, 1000)):
        bandit.update(arm, int(rng.binomial(200, rate)), pulls=200)
    drawn = bandit.summary()
    monkeypatch.setattr(summary, "_MOST_ARMS_TO_DRAW", 10)
    known = bandit.summary()
    assert not known.equals(drawn)
    for column in ("mean", "interval_low", "interval_high"):
        assert known[column].to_numpy() == pytest.approx(drawn[column].to_numpy(), abs=0.01)
