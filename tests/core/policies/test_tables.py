"""Policies that interpolate stay within their stated error of the exact index."""

import math
from dataclasses import replace

import numpy as np
import pytest

import ogi
from ogi.core.indices.interpolation import TOLERANCE
from ogi.core.policies.gittins_approx import brezzi_lai, chick_gans
from tests.plain import loop
from tests.support import experiment, indices_at, played, problem_of

CASES = [  # A policy, its lookahead, and its discount at step t.
    ({"name": "ogi", "lookahead": "inf"}, math.inf, lambda t: 1 - 1 / (t + 100)),
    ({"name": "ogi", "lookahead": "inf", "offset": 0}, math.inf, lambda t: 1 - 1 / t),
    ({"name": "ogi", "lookahead": 40}, 40, lambda t: 1 - 1 / (t + 100)),
    ({"name": "ogi", "lookahead": 33, "offset": 0.5}, 33, lambda t: 1 - 1 / (t + 0.5)),
    ({"name": "gittins", "discount": 0.9}, math.inf, lambda t: 0.9),
    ({"name": "gittins"}, math.inf, lambda t: 1 - 1 / t),
    ({"name": "gittins_doubling"}, math.inf, lambda t: 1 - 1 / 2 ** (t.bit_length() - 1)),
]
PRIORS = {
    "bernoulli": [
        {"alpha": alpha, "beta": beta}
        for alpha, beta in [(1, 1), (0.5, 0.5), (2.3, 1.1), (1, 6), (3, 1000), (70, 40)]
    ],
    "gaussian": [{"sd": sd} for sd in (1, 0.03, 0.37, 25)],
}


def last_scores(family, policy, t, prior=None):
    """The posteriors before step t of one run, and the scores that the policy gave them."""
    one = experiment(
        family=family, arms=None, prior=prior or PRIORS[family], horizon=t, policies=[policy]
    )
    arms, problem = one.setting.arms, problem_of(one)
    totals = np.zeros((2, arms))
    if t > 1:
        state = played(
            replace(
                one,
                setting=one.setting.model_copy(update={"checkpoints": [t - 1], "horizon": t - 1}),
            ),
            1,
        )
        totals = np.array([state.pulls[0], state.rewards[0]])
    return loop.posteriors(one.setting, *totals), indices_at(
        problem, one.series[0].policy.build(problem).formula, totals, t
    )


def sd_of(arms):
    return (
        arms.sd
        if hasattr(arms, "sd")
        else np.sqrt(arms.mean * (1 - arms.mean) / (arms.alpha + arms.beta + 1))
    )


def exact(arms, discount, lookahead):
    if hasattr(arms, "alpha"):
        return ogi.bernoulli_index(arms.alpha, arms.beta, discount, lookahead)
    return ogi.gaussian_index(arms.mean, arms.sd, discount, lookahead)


@pytest.mark.parametrize("family", PRIORS)
@pytest.mark.parametrize(
    ("policy", "lookahead", "discount"), CASES, ids=[str(case[0]) for case in CASES]
)
def test_interpolation_error(family, policy, lookahead, discount):
    for t in (1, 2, 3, 16, 31, 150):
        arms, scores = last_scores(family, policy, t)
        assert (abs(scores - exact(arms, discount(t), lookahead)) / sd_of(arms)).max() <= TOLERANCE


@pytest.mark.parametrize("discount", [0.97, 0.99, 0.9957])
def test_the_hardest_states(discount):
    """Near a mean of 1/2, with 10 to 200 pulls, a Bernoulli index has its sharpest kinks."""
    pairs = [
        (alpha, weight - alpha)
        for weight in (10, 50, 70, 200)
        for alpha in range(weight // 2 - 4, weight // 2 + 5)
    ]
    prior = [{"alpha": alpha, "beta": beta} for alpha, beta in pairs]
    arms, scores = last_scores("bernoulli", {"name": "gittins", "discount": discount}, 1, prior)
    assert (abs(scores - exact(arms, discount, math.inf)) / sd_of(arms)).max() <= TOLERANCE


@pytest.mark.slow
def test_gaussian_lookahead_3():
    arms, scores = last_scores("gaussian", {"name": "ogi", "lookahead": 3}, 900)
    assert (abs(scores - exact(arms, 0.999, 3)) / arms.sd).max() <= TOLERANCE


@pytest.mark.slow
@pytest.mark.parametrize("family", PRIORS)
def test_the_closed_forms_are_near_the_gittins_index(family):
    arms, scores = last_scores(family, {"name": "gittins_approx"}, 60)
    errors = abs(scores - exact(arms, 1 - 1 / 160, math.inf)) / sd_of(arms)
    nearly_normal = arms.alpha + arms.beta > 100 if family == "bernoulli" else slice(None)
    # The formulas are the diffusion limit's, roughly fitted.
    assert errors[nearly_normal].max() < 0.5


def test_the_closed_forms_by_hand():
    assert [brezzi_lai(s) for s in (0.08, 1, 4, 9)] == pytest.approx(
        [0.2, 0.38, 0.5, 0.77 - 0.58 / 3]
    )
    assert [chick_gans(s) for s in (0.08, 1)] == pytest.approx([0.2, math.exp(-0.4873)])
