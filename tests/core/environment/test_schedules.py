"""Batches of several sizes, and random delays."""

import numpy as np
import pytest
from scipy import stats

import ogi
from ogi.core.policies.registry import POLICIES
from ogi.experiments.setting import batch_sizes
from tests.plain import thompson
from tests.support import agrees, experiment, played, spec

MEANS = [0.7, 0.5, 0.2]
SCHEDULES = [{"batch": [3, 1, 20, 7]}, {"batch": {"first": 2, "growth": 1.7}, "delay": 2}]


def sampler(arms, t, rng):
    return arms.sample(rng)


@pytest.mark.parametrize("policy", ["thompson", sampler])
@pytest.mark.parametrize(
    ("changes", "plain"),
    [
        ({"batch": [3, 1, 20, 7]}, {"sizes": [3, 1, 20, 7]}),
        ({"batch": {"first": 2, "growth": 3}}, {"sizes": [2, 6, 18, 54]}),
    ],
    ids=str,
)
@pytest.mark.filterwarnings("ignore::ogi.OgiWarning")
def test_thompson_sampling_agrees_with_a_plain_simulator(changes, plain, policy):
    given = spec(means=MEANS, horizon=60, runs=20_000, checkpoints=1, policies=[policy], **changes)
    wanted = thompson.regrets(MEANS, 60, 20_000, **plain)
    assert agrees(ogi.simulate(given).summary().iloc[0], wanted.mean(), stats.sem(wanted))


@pytest.mark.parametrize("batch", [[25], [25, 25], {"first": 25, "growth": 1}], ids=str)
def test_one_size_is_the_same_setting_however_it_is_typed(batch):
    assert experiment(batch=batch).setting == experiment(batch=25).setting


def test_growing_sizes_are_rounded_up_but_not_for_rounding():
    assert batch_sizes({"first": 10, "growth": 1.1}, 40) == [10, 11, 13, 14]


@pytest.mark.parametrize("changes", SCHEDULES, ids=str)
def test_posterior_regret_stays_unbiased(changes):
    outcome = played(experiment(checkpoints=2, **changes), 20_000)
    errors = outcome.posterior_regret - outcome.regret
    assert (abs(errors.mean(axis=0)) < 3.5 * stats.sem(errors)).all()


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(POLICIES))
@pytest.mark.parametrize("changes", SCHEDULES, ids=str)
def test_every_policy_plays_them_but_the_optimal_one(name, changes):
    given = spec(means=[0.9, 0.1], arms=2, horizon=200, policies=[name], **changes)
    if name == "optimal":
        with pytest.raises(ogi.OgiError, match="plans on seeing each reward at once"):
            ogi.simulate(given)
    else:
        assert ogi.simulate(given).summary()["mean"][0] < (
            90 if name in ("uniform", "top_two") else 50
        )


def test_a_users_policy_sees_each_batch_whole_when_it_ends():
    seen = {}

    def watcher(arms, t, rng):
        seen[t] = arms.batch, int((arms.new_arms[0] >= 0).sum()), arms.known_pulls[0].sum()
        return arms.mean

    ogi.simulate(spec(batch=[2, 5, 3], horizon=14, runs=1, policies=[watcher]), jobs=1)
    assert [seen[t] for t in (1, 3, 4, 8, 11, 14)] == [
        (2, 0, 0),
        (5, 2, 2),
        (5, 0, 2),
        (3, 5, 7),
        (3, 3, 10),
        (3, 3, 13),
    ]


def test_each_batch_gives_its_own_least_share():
    policy = {"name": "greedy", "min_share": 0.25}
    trace = ogi.trace(spec(means=[0, 1], arms=2, batch=[4, 16], horizon=28, policies=[policy]))
    assert np.flatnonzero(trace.arm[4:] == 0).tolist() == [0, 2, 4, 6, 16, 18]


def test_the_finite_horizon_policy_counts_the_steps_after_its_own_batch():
    def by_index(arms, t, rng):
        return arms.index(remaining=1 + 40 - next(end for end in (4, 14, 40) if end >= t))

    changes = {"means": MEANS, "batch": [4, 10, 26], "horizon": 40}
    fast, plain = (
        played(experiment(policies=[one], **changes), 50) for one in ("whittle", by_index)
    )
    assert (fast.regret == plain.regret).all()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"batch": []}, "batch"),
        ({"batch": [5, 0]}, "batch.1 must be at least 1"),
        ({"batch": [1, 2] * 6000}, "batch"),
        ({"batch": {"first": 5}}, "growth is missing"),
        ({"batch": {"first": 5, "growth": 0.5}}, "growth must be at least 1"),
        ({"batch": {"first": 1, "growth": 1.000001}, "horizon": 10**9}, "grows so slowly"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_schedule(changes, cause):
    with pytest.raises(ogi.OgiError, match=cause):
        experiment(**changes)
