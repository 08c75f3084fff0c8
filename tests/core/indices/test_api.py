import math

import numpy as np
import pytest

import ogi


@pytest.mark.parametrize("lookahead", [1, 3, math.inf])
def test_discount_0_gives_the_mean(lookahead):
    assert ogi.bernoulli_index(3, 5, 0, lookahead) == 3 / 8
    assert ogi.gaussian_index(-2, 5, 0, lookahead) == -2


@pytest.mark.parametrize("lookahead", [1, 3, math.inf])
@pytest.mark.parametrize("index", [ogi.bernoulli_index, ogi.gaussian_index])
def test_arrays_broadcast_like_ufuncs(index, lookahead):
    grid = index([[1], [2]], [1, 2, 3], 0.8, lookahead)
    assert grid.shape == (2, 3)
    assert isinstance(index(2, 3, 0.8, lookahead), float)
    assert grid[1, 2] == index(2, 3, 0.8, lookahead)
    assert index(np.empty(0), np.empty(0), 0.8, lookahead).shape == (0,)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((0, 1, 0.9), "alpha must be from 0.001"),
        ((1, [1, math.nan], 0.9), "beta must be"),
        ((1, 1, 1), "discount must be at least 0 and below 1"),
        ((1, 1, 0.9, 0), "lookahead must be a whole number"),
        ((1, 1, 0.9, 2.5), "lookahead must be a whole number"),
        (("many", 1, 0.9), "alpha must be a number"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        ogi.bernoulli_index(*arguments)


@pytest.mark.parametrize("index", [ogi.bernoulli_index, ogi.gaussian_index])
def test_a_costly_request_is_refused_with_what_would_work(index):
    with pytest.raises(ogi.OgiError, match=r"What would work: lookahead \d+.*discount 0\.9"):
        index(500, 0.01, 1 - 1e-9, math.inf)


def test_a_looser_tolerance_still_brackets_the_index():
    _, lower, upper = ogi.bernoulli_bounds(1, 1, 0.999, tolerance=1e-2)
    assert lower < ogi.bernoulli_index(1, 1, 0.999, math.inf) < upper
