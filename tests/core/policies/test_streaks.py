"""Streaks change no pull, and their bounds hold."""

import numpy as np
import pytest

from ogi.core.engine.loop import Simulator, play_runs
from ogi.core.indices.floors import line_above
from ogi.core.policies.greedy import EqualScores
from ogi.core.policies.selection.scoreboard import EveryIndex, scoreboard
from tests.support import experiment, played, problem_of

LONG = {"arms": 3, "horizon": 5000, "checkpoints": 7, "metrics": ["reward"]}
CASES = [
    ("bernoulli", {"name": "ogi"}, {}),
    ("bernoulli", {"name": "ogi", "offset": 0}, {"means": [1, 1, 0.999]}),
    ("bernoulli", {"name": "ogi", "offset": 1e12}, {"means": [0, 0.001, 0.5]}),
    ("bernoulli", {"name": "ogi"}, {"arms": 6, "prior": {"alpha": 1.3, "beta": 77.7}}),
    ("bernoulli", {"name": "ogi"}, {"arms": 1}),
    ("bernoulli", {"name": "ogi"}, {"horizon": 20_000}),
    ("gaussian", {"name": "ogi"}, {}),
    (
        "gaussian",
        {"name": "bayes_ucb"},
        {"prior": {"mean": -1e9, "sd": 0.1}, "noise_sd": [1, 2, 9]},
    ),
    *[
        (family, {"name": "ogi_scaled"} | parameters, changes)
        for family in ("bernoulli", "gaussian")
        for parameters, changes in [
            ({}, {}),
            ({}, {"batch": 9}),
            ({"reach": 1, "offset": 0}, {"means": [0.02, 0.021, 0.03]}),
            ({"reach": 1e6, "offset": 1e12}, {}),
        ]
    ],
]
CASES += [
    (family, {"name": name}, changes)
    for family in ("bernoulli", "gaussian")
    for name in ("ogi", "ogi_scaled", "bayes_ucb")
    for changes in [
        {"delay": 7},
        {"delay": 40, "batch": 6, "means": [0.02, 0.021, 0.03]},
        {"arms": 20, "batch": 400, "horizon": 2000},
    ]
]
CASES += [
    ("bernoulli", {"name": name}, changes)
    for name in ("ogi", "bayes_ucb")
    for changes in [
        {"prior": {"alpha": 0.3, "beta": 0.2}},
        {"prior": {"alpha": 0.3, "beta": 0.2}, "arms": 8, "delay": 3, "horizon": 1000},
        {"prior": {"alpha": 3, "beta": 1e9}, "delay": 3},
        {"prior": {"alpha": 1e11, "beta": 1e11}, "horizon": 2000},
        {"means": [1, 0.999, 0]},
    ]
]
RARER = [
    *[
        (family, {"name": name}, {"delay": 9, "horizon": 2000})
        for family, name in [
            *[("bernoulli", name) for name in ("kl_ucb", "ucb1", "gittins_approx", "greedy")],
            *[("poisson", name) for name in ("ogi", "ogi_scaled", "gittins_approx")],
        ]
    ],
    ("bernoulli", {"name": "ogi", "prior": "fitted", "refit": 1.5}, {}),
    ("bernoulli", {"name": "bayes_ucb", "prior": "fitted"}, {"batch": 50}),
    ("gaussian", {"name": "ogi_scaled"}, {"prior": {"mean": 1e6, "sd": 0.01}, "noise_sd": 30}),
    ("gaussian", {"name": "ogi_scaled"}, {"arms": 20, "horizon": 10_000}),
    ("bernoulli", {"name": "ogi_scaled"}, {"arms": 9, "horizon": 10_000}),
    ("poisson", {"name": "ogi_scaled"}, {}),
    ("gaussian", {"name": "ogi"}, {"arms": 20}),
    ("bernoulli", {"name": "ogi", "lookahead": 3}, {"horizon": 1000}),
    *[("bernoulli", {"name": name}, {}) for name in ("bayes_ucb", "kl_ucb", "ucb1", "greedy")],
    ("poisson", {"name": "ogi"}, {}),
]


@pytest.mark.parametrize(
    ("family", "policy", "changes"),
    CASES + [pytest.param(*case, marks=pytest.mark.slow) for case in RARER],
    ids=str,
)
def test_streaks_give_the_outcome_of_solving_every_index_at_every_step(family, policy, changes):
    one = experiment(family=family, policies=[policy], **LONG | changes)
    simulation = one.simulation(one.series[0])
    quick = one.series[0].policy.build(simulation.problem)
    plain = scoreboard(simulation.problem, EveryIndex(quick.formula))
    found, wanted = (play_runs(simulation, each, range(30))[0] for each in (quick, plain))
    for field in ("regret", "pulls", "rewards", "reward_so_far"):
        assert np.array_equal(getattr(found, field), getattr(wanted, field))


def test_a_lone_arm_never_uses_up_its_slack():
    assert line_above(-np.inf, 0.5, 2.0, 0.0) == (np.inf, -np.inf)


def test_a_streak_stops_at_the_end_of_a_slice():
    """That is where Ctrl-C is heard."""
    one = experiment(means=[1, 0, 0], horizon=10**6, checkpoints=1, policies=["ogi"])
    simulation = one.simulation(one.series[0])
    simulator = Simulator(simulation, one.series[0].policy.build(simulation.problem), range(1))
    simulator.advance(1234)
    assert simulator.state.environment.tallies.pulls.sum() == 1234


@pytest.mark.parametrize("changes", [{}, {"arms": 1}, {"delay": 3, "batch": 4}], ids=str)
def test_uniform_draws_the_arm_that_a_tie_of_all_the_arms_would(changes):
    one = experiment(policies=["uniform"], **changes)
    by_tie = scoreboard(problem_of(one), EqualScores())
    assert np.array_equal(played(one, 20).regret, played(one, 20, by_tie).regret)
