"""Brackets hold their index, and floors stay below it, however a belief changes."""

import numpy as np
import pytest

from ogi.core.compiler.jit import call
from ogi.core.families.gaussian import brackets as chords
from ogi.core.families.gaussian.one_step import gaussian_one_step
from tests.support import experiment, problem_of

STEPS = 3000


def beliefs_of(rng, pending):
    """Return an arm's pulls and reward at each step, with this many pulls counted as its mean."""
    known = np.cumsum(rng.choice([0, 1, 1, 1, 5, 70], STEPS, p=[0.3, 0.2, 0.2, 0.2, 0.09, 0.01]))
    rate = rng.choice([0.003, 0.05, 0.5, 0.97])
    reward = np.cumsum(rng.binomial(np.diff(known, prepend=0), rate))
    return 1.0 * known + pending, reward + pending * (reward + 1) / (known + 2)


def built(family, name, prior):
    one = experiment(family=family, prior=prior, horizon=5000, policies=[name])
    problem = problem_of(one)
    return one.series[0].policy.build(problem), problem.model.posteriors()[0]


def walk_brackets(policy, posteriors, pulls, reward, out):
    for step in range(len(pulls)):
        t = 3 + 2 * step
        posteriors.set_totals(0, pulls[step], reward[step])
        policy.brackets.follow(posteriors, 0)
        level = policy.brackets.level_at(t)
        if step % 7 == 0:
            policy.brackets.tighten(0, level)
        out[0, step], out[2, step] = policy.brackets.bounds(0, level)
        out[1, step] = policy.formula.index_of(posteriors, 0, t)


def walk_floor(policy, posteriors, pulls, reward, shares, out):
    rival = 0.0
    for step in range(len(pulls)):
        posteriors.set_totals(0, pulls[step], reward[step])
        index = policy.formula.index_of(posteriors, 0, step + 2)
        if step % 10:
            out[0, step] = policy.floor.stays_above(posteriors, 0, rival)
            out[1, step] = index > rival
        else:
            rival = index - shares[step] * abs(index)
            policy.floor.anchor(posteriors, 0, step + 2, index, rival)


PRIORS = [None, {"alpha": 2.5, "beta": 300.1}, {"alpha": 0.2, "beta": 0.4}]
CASES = [
    *[
        ("bernoulli", name, prior)
        for name in ("ogi", "ogi_scaled", "bayes_ucb")
        for prior in PRIORS
    ],
    ("gaussian", "ogi_scaled", None),
]


@pytest.mark.parametrize("pending", [0, 9])
@pytest.mark.parametrize(("family", "name", "prior"), CASES, ids=str)
def test_brackets_hold_the_index_and_are_mostly_narrow(family, name, prior, pending):
    rng = np.random.default_rng(0)
    widths = []
    for _ in range(20):
        out = np.zeros((3, STEPS))
        call(walk_brackets, *built(family, name, prior), *beliefs_of(rng, pending), out)
        assert (np.diff(out, axis=0) >= 0).all()
        widths.append(out[2] - out[0])
    assert np.median(widths) < 1e-3


@pytest.mark.parametrize(
    ("family", "name", "prior"), [*CASES, ("bernoulli", "kl_ucb", None), ("poisson", "ogi", None)]
)
def test_a_floor_holds_while_late_rewards_replace_pending_ones(family, name, prior):
    rng = np.random.default_rng(0)
    said = true = 0
    for _ in range(20):
        out = np.zeros((2, STEPS), bool)
        shares = 10 ** rng.uniform(-5, -0.3, STEPS)
        call(walk_floor, *built(family, name, prior), *beliefs_of(rng, 200), shares, out)
        assert out[1][out[0]].all()
        said, true = said + out[0].sum(), true + out[1].sum()
    assert 0.1 * true < said <= true < 20 * 0.9 * STEPS


def test_z_is_never_further_above_its_chord_than_is_allowed_for():
    odds = np.geomspace(1e-9, 1e19, 20_000)
    intercepts, slopes = chords._chords()[[chords._node_below(one) for one in odds]].T
    errors = [gaussian_one_step(one) for one in odds] - (intercepts + slopes * odds)
    assert -chords._ROUNDING < errors.min() < errors.max() < chords._CHORD_ERROR
