import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special

import ogi
from tests.plain.indices import beta_excess


def powers(low, high):
    return st.floats(low, high).map(lambda power: 10**power)


shapes, discounts = powers(-2, 6), powers(-2.3, -0.01).map(lambda rest: 1 - rest)
lookaheads = st.sampled_from([1, 2, 5, 40, math.inf])


def beta_sd(alpha, beta):
    return math.sqrt(alpha * beta / (alpha + beta + 1)) / (alpha + beta)


@given(shapes, shapes, discounts, st.integers(1, 60))
def test_lemma_3_2_bernoulli(alpha, beta, discount, depth):
    chain = [
        alpha / (alpha + beta),
        *(ogi.bernoulli_index(alpha, beta, discount, k) for k in (math.inf, depth + 1, depth)),
        1,
    ]
    assert np.diff(chain).min() >= -1e-9 * beta_sd(alpha, beta)


@given(powers(-3, 3), discounts, st.integers(1, 60))
@pytest.mark.slow
def test_lemma_3_2_gaussian(sd, discount, depth):
    chain = [0, *(ogi.gaussian_index(0, sd, discount, k) for k in (math.inf, depth + 1, depth))]
    assert np.diff(chain).min() >= -1e-6 * sd


@given(shapes, shapes, discounts, lookaheads)
def test_bernoulli_rises_with_the_discount_and_with_a_success(alpha, beta, discount, lookahead):
    states = (
        [alpha, alpha, alpha + 1, alpha],
        [beta, beta, beta, beta + 1],
        [discount, discount**0.9, discount, discount],
    )
    index, patient, after_success, after_failure = ogi.bernoulli_index(*states, lookahead)
    slack = 1e-7 * beta_sd(alpha, beta)
    assert after_failure - slack <= index <= min(patient, after_success) + slack


@given(st.floats(-1e3, 1e3), powers(-6, 6), powers(-1, 1), discounts, lookaheads)
def test_gaussian_rises_with_the_discount_and_shifts_and_scales(
    shift, scale, sd, discount, lookahead
):
    index, patient = ogi.gaussian_index(0, sd, [discount, discount**0.9], lookahead)
    assert 0 < index < patient
    moved = ogi.gaussian_index(shift * scale, sd * scale, discount, lookahead, noise_sd=scale)
    assert moved / scale - shift == pytest.approx(index, abs=1e-6 * sd)


@given(powers(-1, 3), powers(-1, 3), discounts, st.floats(0.001, 0.999))
def test_lemma_a_2(alpha, beta, discount, level):
    mean, index = alpha / (alpha + beta), ogi.bernoulli_index(alpha, beta, discount)
    for y in (level, index - 1e-7, index + 1e-7):
        if 0 < y < 1 and abs(y - index) > 1e-8:
            shortfall = beta_excess(beta, alpha, 1 - y)  # E[(y - V)+]
            assert (index < y) == (mean + discount * shortfall < y)


@given(st.integers(12, 150), st.floats(0.1, 0.8), st.floats(0.01, 0.15), st.floats(0, 0.999))
def test_lemma_a_3(pulls, x, gap, share):
    y, successes = x + gap, int(share * math.floor(pulls * x))
    alpha, beta = successes + 1, pulls - successes + 1
    bound = gap * math.exp(pulls * (special.rel_entr(x, y) + special.rel_entr(1 - x, 1 - y))) / 2
    assert beta_excess(beta, alpha, 1 - y) >= bound * beta_excess(alpha, beta, y)
    # By Lemma A.2, the index is then below y for as long as 1 / (1 - γ) is below that ratio.
    if 1 < bound < 1e12:
        assert ogi.bernoulli_index(alpha, beta, 1 - 1 / bound) <= y


@settings(max_examples=300)
@given(powers(-3, 12), powers(-3, 12), powers(-13, 0), st.sampled_from([1, 2, 3, 30]))
def test_extreme_bernoulli_states_give_an_index_in_range(alpha, beta, rest, lookahead):
    assert alpha / (alpha + beta) <= ogi.bernoulli_index(alpha, beta, 1 - rest, lookahead) <= 1


@given(powers(-12, 12), powers(-13, 0), st.sampled_from([2, 3, 30]))
def test_extreme_gaussian_states_give_an_index_in_range(sd, rest, lookahead):
    assert (
        0
        <= ogi.gaussian_index(0, sd, 1 - rest, lookahead)
        <= ogi.gaussian_index(0, sd, 1 - rest) * (1 + 1e-6)
    )
