import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

import ogi
from ogi.core.families.registry import FAMILIES
from ogi.core.numerics import beta, normal

shapes = st.floats(-1, 6).map(lambda power: 10**power)


@given(shapes, shapes, st.floats(0.001, 0.999))
def test_beta_tail_and_density(alpha, beta_, chance):
    x = min(max(special.betaincinv(alpha, beta_, chance), 1e-9), 1 - 1e-9)
    tail, density = beta.tail_and_density(alpha, beta_, beta.peak(alpha, beta_), x)
    assert tail == pytest.approx(special.betaincc(alpha, beta_, x), rel=1e-9)
    assert density == pytest.approx(x * (1 - x) * stats.beta.pdf(x, alpha, beta_), rel=1e-8)


@given(shapes, shapes, st.integers(2, 10**9))
def test_beta_quantile(alpha, beta_, t):
    x, y = beta.logistic(beta.tail_logit(alpha, beta_, 1 / t))
    tail = special.betaincc(alpha, beta_, x) if x < y else special.betainc(beta_, alpha, y)
    assert tail == pytest.approx(1 / t, rel=1e-8)


@pytest.mark.parametrize("t", [2, 3, 1000, 10**9])
def test_normal_quantile(t):
    assert normal.tail_point(1 / t) == pytest.approx(-special.ndtri(1 / t), abs=1e-13)


def test_beta_quantiles_hold_when_a_shape_is_exactly_1000():
    others = np.geomspace(1, 1e7, 600)
    beliefs = {
        "alpha": np.r_[np.full(600, 1000.0), others],
        "beta": np.r_[others, np.full(600, 1000.0)],
    }
    for order in (0.025, 0.975):
        quantiles = FAMILIES["bernoulli"].quantile(beliefs, order)
        assert special.betainc(*beliefs.values(), quantiles) == pytest.approx(order, abs=1e-7)
    advice = ogi.next_batch(
        {"arm": ["A"], "successes": [999], "trials": [10_088]}, 1, prior_alpha=1
    )
    assert advice.interval_high[0] == pytest.approx(0.105, abs=5e-4)
