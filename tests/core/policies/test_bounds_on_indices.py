"""The floors and the ceilings, tested directly, and what may use them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ogi.core.compiler.jit import call
from ogi.core.indices.index import Index, Trend
from ogi.core.policies.gittins_approx import (
    BREZZI_LAI_SLACK,
    CHICK_GANS_SLACK,
    brezzi_lai,
    chick_gans,
)
from ogi.core.policies.greedy import PosteriorMean
from ogi.core.policies.selection import ceilings
from ogi.core.policies.selection.scoreboard import Scoreboard
from ogi.core.policies.selection.select import select
from tests.support import experiment, problem_of

CASES = [
    *[("bernoulli", {"name": name}) for name in ("ogi", "bayes_ucb", "kl_ucb", "finite_horizon")],
    ("gaussian", {"name": "gittins_approx"}),
    ("bernoulli", {"name": "ucb1"}),
    ("bernoulli", {"name": "ogi", "lookahead": 3}),
    *[(family, {"name": "ogi"}) for family in ("gaussian", "poisson")],
]


def walk_a_leader(formula, floor, posteriors, rewards, shares, out):
    """Rows of `out`: whether the floor says that the arm is above its rival, and whether it is."""
    pulls = reward = rival = 0.0
    for step in range(len(rewards)):
        pulls, reward = pulls + 1.0, reward + rewards[step]
        posteriors.set_totals(0, pulls, reward)
        index = formula.index_of(posteriors, 0, step + 2)
        if step % 25:
            out[0, step], out[1, step] = floor.stays_above(posteriors, 0, rival), index > rival
        else:
            rival = index - shares[step] * abs(index)
            floor.anchor(posteriors, 0, step + 2, index, rival)


@pytest.mark.parametrize(("family", "policy"), CASES, ids=str)
def test_a_floor_is_never_above_its_index(family, policy):
    one, rng = experiment(family=family, horizon=600, policies=[policy]), np.random.default_rng(0)
    problem, said, true = problem_of(one), 0, 0
    built = one.series[0].policy.build(problem)
    for rate in rng.uniform(0.05, 0.95, 30):
        rewards, out = 1.0 * (rng.random(500) < rate), np.zeros((2, 500), bool)
        call(
            walk_a_leader,
            built.formula,
            built.floor,
            problem.model.posteriors()[0],
            rewards,
            10 ** rng.uniform(-3, -0.3, 500),
            out,
        )
        assert out[1][out[0]].all()
        said, true = said + out[0].sum(), true + out[1].sum()
    assert said > 0.1 * true
    assert true < 30 * 480


@given(
    st.integers(1, 9),
    st.lists(st.tuples(st.integers(0, 8), st.floats(-9, 9), st.integers(0, 99)), max_size=12),
)
def test_the_tree_gives_the_highest_ceiling_and_the_first_expiry(arms, changes):
    tree, values, expiries = ceilings.empty_tree(arms), [-np.inf] * arms, [0] * arms
    ceilings.expire_all(tree)
    for arm, value, expiry in changes:
        values[arm % arms], expiries[arm % arms] = value, expiry
        ceilings.set_ceiling(tree, arm % arms, value, expiry)
        assert tree[1].ceiling == values[tree[1].highest] == max(values)
        assert tree[1].expiry == expiries[tree[1].earliest] == min(expiries)


@pytest.mark.parametrize(
    ("bonus", "slack"), [(brezzi_lai, BREZZI_LAI_SLACK), (chick_gans, CHICK_GANS_SLACK)]
)
def test_a_closed_form_falls_back_by_no_more_than_its_slack(bonus, slack):
    values = np.array([bonus(s) for s in np.geomspace(1e-3, 1e5, 20_000)])
    assert 0.8 * slack < (np.maximum.accumulate(values) - values).max() < slack


def test_an_index_with_no_trend_is_scored_in_full():
    assert isinstance(
        select(problem_of(experiment()), Index(PosteriorMean(), Trend.NONE)), Scoreboard
    )
