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
SCHEDULES = [
    {"batch": [3, 1, 20, 7]},
    {"batch": {"first": 2, "growth": 1.7}, "delay": 2},
    {"delay": {"mean": 4}},
    {"delay": {"mean": 2}, "batch": [2, 5]},
]


def sampler(arms, t, rng):
    return arms.sample(rng)


@pytest.mark.parametrize("policy", ["thompson", sampler])
@pytest.mark.parametrize(
    ("changes", "plain"),
    [
        ({"batch": [3, 1, 20, 7]}, {"sizes": [3, 1, 20, 7]}),
        ({"batch": {"first": 2, "growth": 3}}, {"sizes": [2, 6, 18, 54]}),
        ({"delay": {"mean": 0.4}}, {"mean_delays": 0.4}),
        ({"delay": {"mean": [30, 0, 5]}}, {"mean_delays": [30, 0, 5]}),
        ({"delay": {"mean": 6}, "batch": [2, 9]}, {"mean_delays": 6, "sizes": [2, 9]}),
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
        ({"delay": {"mean": -1}}, "delay.mean must be at least 0"),
        ({"delay": {"sd": 1}}, "mean"),
        ({"delay": [1, 2]}, "delay has 2 means, but there are 3 arms"),
        ({"delay": {"mean": 1e8}, "horizon": 10**9}, "the limit is 10,000,000"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_schedule(changes, cause):
    with pytest.raises(ogi.OgiError, match=cause):
        experiment(**changes)


def test_the_forms_of_a_random_delay():
    forms = [[1, 2, 3], {"mean": [1, 2, 3]}, [{"mean": 1}, {"mean": 2}, {"mean": 3}]]
    assert {str(experiment(delay=form).setting.delay) for form in forms} == {
        "{'mean': [1.0, 2.0, 3.0]}"
    }
    assert experiment(delay={"mean": 0}).setting == experiment().setting


def arrivals_of(order, **changes):
    """Return the steps at which run 0 learns each reward, from pulls of the arms in this order."""
    found = []

    def scripted(arms, t, rng):
        new = arms.new_arms[0]
        found.extend((t, *pull) for pull in zip(new[new >= 0], arms.new_rewards[0], strict=False))
        assert len(found) == arms.known_pulls[0].sum()
        assert arms.last_reward[0] in [reward for *_, reward in found] or not found
        return np.tile(np.arange(3) == order[min(t, len(order)) - 1], (len(arms.mean), 1))

    given = spec(family="gaussian", horizon=400, runs=1, policies=[scripted], **changes)
    ogi.simulate(given, jobs=1)
    return found


def test_every_policy_meets_the_same_delays_and_rewards():
    early = arrivals_of([0] * 30 + [2], delay={"mean": 10})
    late = arrivals_of([1] * 5 + [0] * 30 + [2], delay={"mean": 10})
    of_early = [(t + 5, reward) for t, arm, reward in early if arm == 0]
    assert of_early == [(t, reward) for t, arm, reward in late if arm == 0]
    prompt = [reward for _, arm, reward in arrivals_of([0] * 30 + [2]) if arm == 0]
    assert [reward for _, reward in of_early] != prompt
    assert sorted(reward for _, reward in of_early) == sorted(prompt)


@pytest.mark.parametrize("changes", [{}, {"plays": 2}, {"batch": [3, 8]}], ids=str)
def test_a_built_in_policy_and_a_users_copy_of_it_pull_alike(changes):
    # Under Beta(1, 1), unlike counts can give one belief, and then the discount's last bit decides.
    prior = {"alpha": 1.03, "beta": 0.91}
    given = {"delay": {"mean": [0, 3, 20]}, "horizon": 200, "prior": prior} | changes
    fast, own = (
        played(experiment(policies=[one], **given), 30)
        for one in ("ogi", lambda arms, t, rng: arms.index(1 - 1 / (t + 100)))
    )
    assert (fast.regret == own.regret).all()


def test_a_trace_is_the_stored_run_and_a_sweep_can_vary_both(tmp_path):
    given = spec(policies=["ogi"], delay={"mean": 5}, batch={"first": 2, "growth": 2})
    regret = ogi.simulate(given).regret.query("run == 3").regret
    assert ogi.trace(given, run=3).regret.tolist() == pytest.approx(regret.tolist())
    ogi.simulate(given | {"sweep": {"delay.mean": [1, 9], "batch": [[2, 8], 5]}}, tmp_path)
    assert len(ogi.load(tmp_path / "small").summary()) == 4


@pytest.mark.parametrize("changes", [{}, {"delay": 3, "batch": 4}, *SCHEDULES], ids=str)
def test_a_new_reward_names_the_step_of_its_pull(changes):
    seen = []

    def in_turn(arms, t, rng):
        is_used = arms.new_arms >= 0
        assert (arms.new_steps[~is_used] == -1).all()
        assert (arms.new_steps[is_used] % 2 == arms.new_arms[is_used]).all()
        seen.extend(arms.new_steps[0][is_used[0]])
        assert len(set(seen)) == arms.known_pulls[0].sum()
        return np.tile(np.arange(2) == t % 2, (len(arms.mean), 1))

    ogi.simulate(spec(arms=2, horizon=200, runs=3, policies=[in_turn], **changes), jobs=1)
    assert len(seen) > 50
