import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

import ogi
from tests.support import reference

DISCOUNTS = np.array([0, 1e-6, 0.5, 0.9, 0.999, 1 - 1e-6])[:, None]


@pytest.mark.parametrize("row", reference("other_posteriors.csv"), ids=str)
def test_the_reference_values(row):
    posterior = getattr(stats, row.distribution)(*map(float, row.arguments.split()))
    index = ogi.optimistic_index(posterior, row.discount)
    assert index == pytest.approx(row[3], abs=1e-5 * posterior.std(), rel=0)


def test_it_agrees_with_the_built_in_families():
    first, second = np.exp(np.random.default_rng(0).uniform(-5, 12, (2, 100)))
    for posterior, built_in in [
        (stats.beta(first, second), ogi.bernoulli_index),
        (stats.norm(first, second), ogi.gaussian_index),
        (stats.gamma(first, scale=1 / second), ogi.poisson_index),
    ]:
        errors = ogi.optimistic_index(posterior, DISCOUNTS) - built_in(first, second, DISCOUNTS)
        assert abs(errors / posterior.std()).max() < 1e-5


@pytest.mark.parametrize("power", [1.1, 1.5, 4])
def test_a_heavy_tail(power):
    """A Pareto distribution's excess has a closed form."""

    def surplus(index):
        return 99 * index ** (1 - power) / (power - 1) - (index - power / (power - 1))

    exact = optimize.brentq(surplus, 1, 1e9)
    assert ogi.optimistic_index(stats.pareto(power), 0.99) == pytest.approx(exact, rel=1e-6)


def test_the_index_moves_with_a_shift_or_a_change_of_units():
    standard = ogi.optimistic_index(stats.t(4), 0.99)
    moved = ogi.optimistic_index(stats.t(df=4, loc=1e6, scale=1e-3), 0.99)
    assert (moved - 1e6) / 1e-3 == pytest.approx(standard, abs=1e-6)
    draws = np.random.default_rng(0).normal(size=50)
    assert ogi.optimistic_index(7 + 3 * draws, 0.9) == pytest.approx(
        7 + 3 * ogi.optimistic_index(draws, 0.9)
    )


@given(
    st.lists(st.tuples(st.integers(-50, 50), st.integers(0, 3)), min_size=1, max_size=12),
    st.floats(0, 0.9999),
)
def test_weighted_points_solve_the_papers_equation_and_equal_repeated_draws(pairs, discount):
    points, weights = np.transpose([(0, 1), *pairs])
    index = ogi.optimistic_index(points, discount, weights)
    regret = np.average(np.maximum(index - points, 0), weights=weights)
    assert index == pytest.approx(np.average(points, weights=weights) + discount * regret)
    assert ogi.optimistic_index(points.repeat(weights), discount) == pytest.approx(index)


def test_shapes_broadcast():
    grid = np.linspace(0, 1, 2001)
    weights = stats.beta([[2], [3], [9]], 4).pdf(grid)
    on_grid = ogi.optimistic_index(grid, DISCOUNTS, weights)
    assert on_grid == pytest.approx(ogi.bernoulli_index([2, 3, 9], 4, DISCOUNTS), abs=1e-5)
    assert ogi.optimistic_index(stats.t(np.ones((0, 2)) + 2), 0.9).shape == (0, 2)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((stats.cauchy(), 0.9), "no finite mean"),
        ((stats.t([3, 1]), 0.9), "no finite mean"),
        ((stats.t(-1), 0.9), "not valid"),
        ((stats.t([3, np.nan]), 0.9), "df must be a number, not nan"),
        ((stats.norm(0, 0), 0.9), "scale must be"),
        ((stats.norm, 0.9), "frozen continuous"),
        ((stats.poisson(3), 0.9), "support points with weights"),
        ((stats.norm(), 1), "below 1"),
        ((stats.norm(), 0.9, [1]), "takes none"),
        ((stats.norm([0, 1]), [0.1, 0.2, 0.3]), "do not broadcast"),
        (([1, np.nan], 0.9), "finite, not nan"),
        (([], 0.9), "array of draws"),
        (([1, 2], 0.9, [1, -1]), "at least 0, not -1"),
        (([1, 2], 0.9, [0, 0]), "cannot all be 0"),
        (([1, 2], 0.9, [1]), "one for each point"),
    ],
)
def test_bad_input(arguments, cause):
    with pytest.raises(ogi.OgiError, match=cause):
        ogi.optimistic_index(*arguments)
