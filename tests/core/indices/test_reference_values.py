import math

import numpy as np
import pytest

import ogi
from tests.plain import indices as plain
from tests.support import reference


@pytest.mark.parametrize("row", reference("bernoulli_index.csv"), ids=str)
def test_bernoulli(row):
    index = ogi.bernoulli_index(row.alpha, row.beta, row.discount, row.lookahead)
    assert index == pytest.approx(row.index, abs=1e-9 if row.lookahead == 1 else 1e-7)
    if row.lookahead == math.inf:
        _, lower, upper = ogi.bernoulli_bounds(row.alpha, row.beta, row.discount)
        assert lower - 1e-9 <= row.index <= upper + 1e-9
        assert lower <= index <= upper <= lower + 1e-7


@pytest.mark.parametrize("row", reference("gaussian_index.csv"), ids=str)
def test_gaussian(row):
    index = ogi.gaussian_index(row.mean, row.sd, row.discount, row.lookahead, row.noise_sd)
    assert index == pytest.approx(row.index, abs=row.sd * (1e-9 if row.lookahead == 1 else 1e-5))
    if row.lookahead == math.inf:
        _, lower, upper = ogi.gaussian_bounds(row.mean, row.sd, row.discount, row.noise_sd)
        assert lower - 2e-6 * row.sd <= row.index <= upper + 2e-6 * row.sd
        assert lower <= index <= upper <= lower + 5e-6 * row.sd


@pytest.mark.parametrize("row", reference("published_gaussian_gittins.csv"), ids=str)
def test_published_gaussian_gittins(row):
    index = ogi.gaussian_index(0, row.n**-0.5, row.discount, math.inf)
    assert row.n * math.sqrt(1 - row.discount) * index == pytest.approx(row.scaled_index, abs=1e-4)


def test_published_bernoulli_gittins():
    indices = ogi.bernoulli_index([1, 2, 3, 10, 1], [1, 2, 3, 2, 1], [0.9] * 4 + [0.99], math.inf)
    assert indices == pytest.approx([0.7029, 0.6346, 0.6010, 0.8695, 0.8699], abs=5e-5)


@pytest.mark.parametrize("lookahead", [1, 2, 7, 120])
def test_bernoulli_equals_the_plain_recursion(lookahead):
    alpha, beta = np.array([[0.3, 0.4], [2.5, 1], [40, 3], [3, 1000], [300, 1e6]]).T
    expected = plain.bernoulli_index(alpha, beta, 0.995, lookahead)
    assert ogi.bernoulli_index(alpha, beta, 0.995, lookahead) == pytest.approx(expected, rel=1e-9)


def test_the_tolerance_scales_with_the_sd():
    _, lower, upper = ogi.bernoulli_bounds(300, 1e6, 0.99)
    assert 300 / 1_000_300 < lower < upper < lower + 2.1e-7 * math.sqrt(300) / 1e6
