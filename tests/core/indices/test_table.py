"""The finite-horizon table is within its tolerance at every prior and horizon."""

import math

import numpy as np
import pytest

import ogi
from ogi.core.compiler.jit import call
from ogi.core.families.bernoulli.lookahead import BernoulliTree
from ogi.core.families.bernoulli.strided import StridedTree
from ogi.core.families.bernoulli.strided_search import rough_start, solve_strided
from ogi.core.families.distribution import for_each_arm
from ogi.core.families.registry import FAMILIES
from ogi.core.indices.interpolation import TOLERANCE, table_reader
from ogi.core.indices.lookahead import UNDISCOUNTED, Lookahead
from ogi.core.indices.schedule import Countdown, fixed
from ogi.core.indices.table import table_for
from ogi.core.posteriors import no_totals
from ogi.core.problem import Problem
from tests.support import indices_at


def table_z(name, first, second, remaining=None, discount=None):
    """(index - mean) / sd from the table, and a function that puts another index in the
    same terms.
    """
    family, nothing = FAMILIES[name], no_totals(1)
    prior = for_each_arm(family.distribution.parameters(first, second), 1)
    problem = Problem(family=family, prior=prior, noise_sd=np.ones(1), history=nothing, horizon=1)
    schedule, lookahead = (
        (Countdown(0, remaining), UNDISCOUNTED) if remaining else (fixed(discount), math.inf)
    )
    index = indices_at(
        problem,
        table_reader(table_for(family.table_spec, lookahead, schedule, range(1, 2)), schedule, 1),
        nothing,
        1,
    )[0]
    posteriors, (sd,) = problem.model.posteriors()
    mean = posteriors.beliefs["mean"][0]
    return (index - mean) / sd, lambda other: (other - mean) / sd


def random_states(name, most_remaining, count):
    first, second, remaining = (
        10
        ** np.random.default_rng(0)
        .uniform([-3, -3, 0], [4, 4, math.log10(most_remaining)], (count, 3))
        .T
    )
    # Higher means take long to solve in full.
    second = np.maximum(second, first / 30) if name == "poisson" else second
    return [(name, a, b, int(m) + 1) for a, b, m in zip(first, second, remaining, strict=True)]


KINKS = [
    ("bernoulli", 94.5, 107.5, 1057),
    ("bernoulli", 194, 211, 180),
    ("poisson", 58.6, 67.3, 1127),
    ("poisson", 12.1, 14.5, 35),
]
LONG = [
    ("bernoulli", *state)
    for state in [(0.001, 1000, 10**5), (3, 1000, 10**5), (1e4, 1e4, 30_000), (1, 1, 10**5)]
]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "first", "second", "remaining"),
    random_states("bernoulli", 20_000, 30)
    + random_states("gaussian", 3000, 15)
    + random_states("poisson", 300, 20)
    + KINKS
    + LONG
    + [("poisson", 1e6, 1, 4), ("poisson", 2, 5000, 20_000)],
)
def test_against_backward_induction(name, first, second, remaining):
    z, as_z = table_z(name, first, second, remaining)
    assert z == pytest.approx(
        as_z(FAMILIES[name].states(first, second, 1.0).index(None, 1, remaining)), abs=TOLERANCE
    )


@pytest.mark.slow
@pytest.mark.parametrize("ratio", [0.01, 1, 10])
def test_huge_weights_reach_the_normal_limit(ratio):
    """There z depends on the pulls left over the weight alone.

    Too few pulls at a weight w lose 0.58 / √w of it.
    """
    weight, small = 10**8, 2500
    limit = (
        ogi.gaussian_index(0, 1, noise_sd=small**0.5, remaining=int(ratio * small) + 1)
        + 0.5826 / small**0.5
    )
    for name, first, second in [
        ("bernoulli", weight / 2, weight / 2),
        ("gaussian", 0, weight**-0.5),
        ("poisson", weight, weight),
    ]:
        assert table_z(name, first, second, int(ratio * weight))[0] == pytest.approx(
            limit, abs=TOLERANCE
        )


@pytest.mark.slow
@pytest.mark.parametrize(("shape", "ratio"), [(0.001, 10), (0.1, 30), (1, 1), (3, 10), (40, 3)])
def test_rare_successes_reach_the_poisson_limit(shape, ratio):
    """Successes so rare that 10^9 pulls show as many as a few thousand pulls of a Poisson
    arm do.
    """
    rate = 1200 if shape < 1 else 400 * shape
    limit = (
        ogi.poisson_index(shape, rate, remaining=int(ratio * rate)) * rate - shape
    ) / shape**0.5
    for name in ("bernoulli", "poisson"):
        assert table_z(name, shape, 10**9 / ratio, 10**9)[0] == pytest.approx(limit, abs=TOLERANCE)


@pytest.mark.slow
@pytest.mark.parametrize(("alpha", "beta"), [(1, 300), (0.01, 50), (30, 70), (5, 5)])
def test_the_longest_horizon_against_far_shorter_strides(alpha, beta):
    z, as_z = table_z("bernoulli", alpha, beta, 10**9)
    tree = BernoulliTree(float(alpha), float(beta), Lookahead(1e9 - 1, 10**9, False, False), 16.0)
    closer = call(solve_strided, StridedTree(tree, 1.0, 1.5, 256, 1), rough_start(tree, 1.0), 1e-5)
    assert z == pytest.approx(as_z(closer), abs=TOLERANCE)


@pytest.mark.parametrize(("alpha", "beta"), [(1, 1), (3, 200), (400, 500)])
def test_gittins_indices_beyond_the_exact_nodes(alpha, beta):
    z, as_z = table_z("bernoulli", alpha, beta, discount=1 - 1 / 20_000)
    assert z == pytest.approx(
        as_z(ogi.bernoulli_bounds(alpha, beta, 1 - 1 / 20_000, 1e-4).estimate), abs=TOLERANCE
    )


@pytest.mark.parametrize(
    ("shape", "tolerance"), [(0.001, 0.05), (0.003, 0.05), (0.03, 0.05), (0.1, 0.005)]
)
@pytest.mark.parametrize("remaining", [57, 1000])
def test_the_stated_error_at_small_poisson_shapes(shape, tolerance, remaining):
    z, in_sds = table_z("poisson", shape, 1.5, remaining)
    assert z == pytest.approx(
        in_sds(ogi.poisson_index(shape, 1.5, remaining=remaining)), abs=tolerance
    )
