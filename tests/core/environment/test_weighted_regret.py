"""Weighted regret is unbiased, and has less variance where bad runs are rare."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import ogi
from ogi.core.engine.loop import Simulator
from ogi.core.environment.twins import TWINS, chosen_twins, twins_of
from ogi.core.families.registry import FAMILIES
from ogi.experiments.runner.tasks import Task
from tests.plain.exact_regret import exact_regret
from tests.support import experiment


def outcome_of(runs, policy="ogi", **changes):
    one = experiment(**{"arms": None, "checkpoints": 3, "policies": [policy]} | changes)
    runs = runs if isinstance(runs, range) else range(runs)
    return Task(one, one.series[0], runs, has_twins=True).play()[0]


def greedy(arms, t, rng):
    return arms.mean


CASES = {
    "two rates": {"means": [0.9, 0.6]},
    "sure rewards": {"means": [1, 0.9, 0]},
    "tied best arms": {"means": [0.7, 0.7, 0.3]},
    "a delay": {"means": [0.9, 0.6], "delay": 3},
    "a batch": {"means": [0.9, 0.6], "batch": 4},
    "schedules": {"means": [0.9, 0.6], "batch": [1, 2, 5], "delay": {"mean": [4, 1]}},
    "forgetting": {"means": [0.9, 0.6], "policy": {"name": "ogi", "forgetting": 0.05}},
    "a random policy": {"means": [0.9, 0.6, 0.1], "policy": "thompson"},
    "a user's policy": {"means": [0.9, 0.6], "policy": greedy},
    "drawn means": {"arms": 3, "truth": {"low": 0, "high": 1}},
    "unequal noise": {"family": "gaussian", "means": [1, 0, -2], "noise_sd": [2, 0.5, 1]},
    "large amounts": {"family": "gaussian", "means": [1e9 + 1, 1e9], "prior": {"mean": 1e9}},
    "counts": {"family": "poisson", "means": [3, 1.5, 0]},
}


@pytest.mark.parametrize("case", CASES)
def test_it_has_the_mean_of_plain_regret_at_every_checkpoint(case):
    outcome = outcome_of(20_000, horizon=60, **CASES[case])
    errors = outcome.weighted_regret - outcome.regret
    assert errors.any()
    assert (abs(errors.mean(axis=0)) < 3.5 * stats.sem(errors)).all()
    assert stats.sem(errors)[-1] < 0.03 * outcome.regret[:, -1].mean()


def ogi_indices(alpha, beta, t):
    return ogi.bernoulli_index(alpha, beta, 1 - 1 / (t + 100))


@pytest.mark.parametrize("means", [[0.9, 0.8], [0.3, 0.7]], ids=str)
@pytest.mark.parametrize(
    ("policy", "indices"),
    [("ogi", ogi_indices), ("greedy", lambda alpha, beta, t: alpha / (alpha + beta))],
    ids=["ogi", "greedy"],
)
def test_it_agrees_with_the_exact_regret(policy, indices, means):
    def chance_of_first(states, t):
        first, second = indices(1 + states[..., 0], 1 + states[..., 1], t).T
        return (1 + np.sign(first - second)) / 2

    found = outcome_of(100_000, policy, means=means, horizon=50).weighted_regret[:, -1]
    assert abs(found.mean() - exact_regret(chance_of_first, means, 50)) < 3.5 * stats.sem(found)


def test_it_cuts_the_variance_of_an_index_policy():
    outcome = outcome_of(3000, means=[0.5, 0, -0.5], family="gaussian", horizon=5000)
    assert outcome.weighted_regret[:, -1].var() < outcome.regret[:, -1].var() / 4


@pytest.mark.parametrize("policy", ["thompson", greedy])
def test_it_does_not_depend_on_the_cuts_between_runs(policy):
    changes = {"arms": 3, "truth": {"low": 0, "high": 1}, "horizon": 300}
    whole = outcome_of(40, policy, **changes).weighted_regret
    assert (outcome_of(range(7, 40), policy, **changes).weighted_regret == whole[7:]).all()


def test_it_does_not_depend_on_the_slices_of_a_run():
    one = experiment(means=[0.6, 0.5, 0.4], horizon=400, checkpoints=2, policies=["ogi"])
    simulation = replace(one.simulation(one.series[0]), is_weighted=True).twin
    found = []
    for steps in (1, 8000):
        simulator = Simulator(simulation, one.series[0].policy.build(simulation.problem), range(20))
        for _ in range(8000 // steps):
            simulator.advance(steps)
        found.append(simulator.state.outcome.weighted_regret)
    assert found[0].any()
    assert (found[0] == found[1]).all()


def test_a_twin_lowers_every_arm_that_is_nearly_best():
    means = np.array([[1.0, 1.0, 0.99, 0.5, -1.0]])
    (twins,) = twins_of(FAMILIES["gaussian"], means, np.ones(5), horizon=1000)
    assert (twins[:3] <= 0.5).all()
    assert (twins[4] == -1).all()
    assert (twins[:4, -1] < -1).all()


def test_every_twin_is_as_likely():
    counts = np.bincount(chosen_twins(2**63 - 1, range(8000)), minlength=TWINS)
    assert stats.chisquare(counts).pvalue > 0.001
