import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import ogi
from ogi.core.compiler.jit import call, records
from ogi.core.families.quadrature import p_best_and_expected_loss
from ogi.core.families.registry import FAMILIES
from ogi.core.numerics.streams import STREAM, start_stream
from ogi.experiments.analysis.bounds import lower_bound
from tests.plain import indices as plain
from tests.support import experiment, reference


@pytest.mark.parametrize("row", reference("poisson_index.csv"), ids=str)
def test_reference_indices(row):
    shape, rate, discount, lookahead, index = row
    sd = math.sqrt(shape) / rate
    assert ogi.poisson_index(shape, rate, discount, lookahead) == pytest.approx(
        index, abs=sd * (1e-8 if lookahead == 1 else 1e-6)
    )
    if lookahead == math.inf:
        _, lower, upper = ogi.poisson_bounds(shape, rate, discount)
        assert lower - 1e-8 * sd <= index <= upper + 1e-8 * sd
        assert upper - lower < 2.1e-7 * sd


@pytest.mark.slow
@pytest.mark.parametrize(
    ("shape", "rate"), [(1, 1), (0.05, 3), (6, 0.5), (2, 300), (90, 4), (0.7, 0.05)]
)
def test_finite_horizon_indices_equal_the_plain_recursion(shape, rate):
    for remaining in (1, 2, 5):
        expected = plain.poisson_finite_horizon(shape, rate, remaining)
        assert ogi.poisson_index(shape, rate, remaining=remaining) == pytest.approx(
            expected, abs=1e-6 * shape**0.5 / rate
        )


@pytest.mark.parametrize(
    "asked", [{"remaining": 3000}, {"discount": 0.999, "lookahead": 200}], ids=str
)
def test_rare_successes_are_poisson_events(asked):
    bonuses = (
        ogi.bernoulli_index(2, 2000, **asked) - 2 / 2002,
        ogi.poisson_index(2, 2002, **asked) - 2 / 2002,
    )
    assert bonuses[0] == pytest.approx(bonuses[1], rel=5e-3)


@pytest.mark.slow
def test_large_means_are_nearly_normal():
    """Here counts are skipped."""
    normal = ogi.gaussian_index(0, 1, remaining=4)
    assert (ogi.poisson_index(1e6, 1, remaining=4) - 1e6) / 1e3 == pytest.approx(normal, abs=1e-3)


@given(st.floats(-3, 9), st.floats(-6, 6), st.floats(-9, -0.1))
def test_extreme_states_fall_with_the_lookahead_towards_the_mean(log_shape, log_mean, log_rest):
    shape, discount = 10**log_shape, 1 - 10**log_rest
    rate = min(shape / 10**log_mean, 1e12)
    one, two = (ogi.poisson_index(shape, rate, discount, depth) for depth in (1, 2))
    assert shape / rate <= two <= one + 1e-6 * shape**0.5 / rate


def fill_rewards(draws, stream, mean, out):
    start_stream(stream, 0, 0, 0, 0)
    for k in range(len(out)):
        out[k] = draws.draw_reward(stream, 0, mean)


@pytest.mark.parametrize("mean", [1e-3, 0.7, 9.9, 10.0, 300.0, 1e9])
def test_rewards_are_poisson(mean):
    rewards = np.empty(400_000)
    call(
        fill_rewards, FAMILIES["poisson"].rewards(np.ones(1)), records(1, STREAM)[0], mean, rewards
    )
    edges = np.unique(
        stats.poisson.ppf([1e-4, 1e-3, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99, 0.999, 0.9999], mean)
    )
    edges = edges[stats.poisson.sf(edges, mean) > 2e-5]
    expected = np.diff([0, *stats.poisson.cdf(edges, mean), 1]) * len(rewards)
    assert (
        stats.chisquare(
            np.bincount(np.searchsorted(edges, rewards), minlength=len(expected)), expected
        ).pvalue
        > 1e-3
    )


@pytest.mark.slow
@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_chances_of_being_best(scale):
    """The lower of two exponential variables is each one in proportion to its rate."""
    setting = experiment(
        family="poisson", arms=None, prior=[{"rate": scale}, {"rate": 3 * scale}]
    ).setting
    chances, losses = p_best_and_expected_loss(setting.problem().model)
    assert chances == pytest.approx([0.75, 0.25], abs=1e-5)
    assert losses * scale == pytest.approx([1 / 12, 3 / 4], rel=1e-4)


def test_the_lai_robbins_bound():
    bound = lower_bound(experiment(family="poisson", arms=2, means=[2, 1]).setting)
    assert bound.constant == pytest.approx(1 / (1 - math.log(2)))


@pytest.mark.slow
def test_the_commands(cli):
    def records_of(line):
        return cli("index", *line.split(), "--format", "json").records

    assert records_of("poisson --shape 1 --rate 1 --discount 0.9")[0]["index"] == pytest.approx(
        2.101002997277
    )
    last = records_of("table poisson --pulls 3 --discount 0.9 --prior-rate 2 --plot table.png")[-1]
    assert last == {
        "events": 3,
        "pulls": 3,
        "shape": 4,
        "rate": 5,
        "index": ogi.poisson_index(4, 5, 0.9),
    }
    Path("a.csv").write_text("arm,events,exposure\nA,29,3\nB,1,0.5\n")
    assert records_of("arms a.csv --discount 0.9 --prior-shape 1")[0]["index"] == pytest.approx(
        8.799411477827
    )
