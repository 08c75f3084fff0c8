import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ogi
from tests.support import reference

INDICES = [ogi.bernoulli_index, ogi.gaussian_index, ogi.poisson_index]
shapes = st.floats(-2, 3).map(lambda power: 10**power)


@pytest.mark.parametrize("row", reference("bernoulli_finite_horizon.csv"), ids=str)
def test_bernoulli(row):
    assert ogi.bernoulli_index(row.alpha, row.beta, remaining=row.remaining) == pytest.approx(
        row.index, abs=1e-7
    )


@pytest.mark.parametrize("row", reference("gaussian_finite_horizon.csv"), ids=str)
def test_gaussian(row):
    index = ogi.gaussian_index(row.mean, row.sd, noise_sd=row.noise_sd, remaining=row.remaining)
    assert index == pytest.approx(row.index, abs=1e-5 * row.sd)


@pytest.mark.parametrize(("index", "mean"), list(zip(INDICES, [0.4, 2, 2 / 3], strict=True)))
def test_it_starts_at_the_mean_and_rises_with_the_pulls_left(index, mean):
    indices = index(2, 3, remaining=[1, 2, 3, 10, 100])
    assert indices[0] == mean
    assert (np.diff(indices) > 0).all()


@given(shapes, shapes, st.integers(1, 300))
def test_it_rises_with_a_success(alpha, beta, remaining):
    failed, index, succeeded = ogi.bernoulli_index(
        [alpha, alpha, alpha + 1], [beta + 1, beta, beta], remaining=remaining
    )
    assert failed < index < succeeded


@given(st.floats(-1e3, 1e3), shapes, st.floats(-6, 6), st.integers(2, 50))
def test_it_shifts_and_scales_with_gaussian_rewards(shift, sd, power, remaining):
    scale = 10**power
    moved = ogi.gaussian_index(shift * scale, sd * scale, noise_sd=scale, remaining=remaining)
    assert moved / scale - shift == pytest.approx(
        ogi.gaussian_index(0, sd, remaining=remaining), abs=1e-6 * sd
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "either a discount or the pulls remaining"),
        ({"discount": 0.9, "remaining": 3}, "not both"),
        ({"remaining": 0}, "remaining must be a whole number from 1"),
        ({"remaining": 2.5}, "remaining must be a whole number"),
        ({"remaining": 9, "lookahead": 3}, "a lookahead goes with a discount"),
        ({"remaining": 10**9}, r"What would work: remaining \d"),
    ],
)
def test_bad_arguments(arguments, cause):
    with pytest.raises(ogi.OgiError, match=cause):
        ogi.bernoulli_index(1, 1, **arguments)


def test_equal_states_cost_as_much_as_one():
    assert (
        ogi.bernoulli_index(np.ones(20_000), 1, 0.999, math.inf)
        == ogi.bernoulli_index(1, 1, 0.999, math.inf)
    ).all()
