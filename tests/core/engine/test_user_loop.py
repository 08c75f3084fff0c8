import numpy as np
import pytest
from scipy import stats

import ogi
from tests.plain import policies as plain
from tests.support import spec

FAMILIES = ["bernoulli", "gaussian"]


def paired(builtin, rewrite, **changes):
    policies = [{"name": builtin, "label": "built-in"}, rewrite]
    return ogi.simulate(spec(policies=policies, **changes), jobs=1).summary("built-in").iloc[1]


@pytest.mark.parametrize("batch", [1, 8])
@pytest.mark.parametrize("family", FAMILIES)
def test_a_rewrite_of_an_index_policy_pulls_the_same_arms(family, batch):
    prior = {"alpha": 1.37, "beta": 2.11} if family == "bernoulli" else None
    row = paired(
        "bayes_ucb",
        lambda arms, t, rng: arms.quantile(1 - 1 / max(t, 2)),
        family=family,
        batch=batch,
        prior=prior,
    )
    assert (row.difference, row.difference_se) == (0, 0)


def thompson_by_hand(arms, t, rng):
    return plain.thompson(arms, t, rng)


thompson_by_hand.counts_pending = False


@pytest.mark.slow
@pytest.mark.parametrize("rewrite", [lambda arms, t, rng: arms.sample(rng), thompson_by_hand])
@pytest.mark.parametrize("batch", [1, 25])
@pytest.mark.parametrize("family", FAMILIES)
def test_a_rewrite_of_thompson_agrees_within_the_paired_error(family, batch, rewrite):
    row = paired("thompson", rewrite, family=family, batch=batch, runs=4000)
    assert 0 < abs(row.difference) < 3.5 * row.difference_se


def test_what_a_policy_sees():
    def checker(arms, t, rng):
        assert arms.horizon == 50
        assert (arms.pulls.sum(axis=1) == t - 1).all()
        assert np.array_equal(arms.alpha, 2 + arms.reward)
        assert np.array_equal(arms.beta, 3 + arms.pulls - arms.reward)
        distribution = stats.beta(arms.alpha, arms.beta)
        np.testing.assert_allclose(
            [arms.mean, arms.sd, arms.quantile(0.3)],
            [distribution.mean(), distribution.std(), distribution.ppf(0.3)],
        )
        assert not any(
            getattr(arms, name).flags.writeable
            for name in ("mean", "sd", "pulls", "reward", "alpha", "beta")
        )
        return arms.mean

    assert len(ogi.simulate(spec(prior={"alpha": 2, "beta": 3}, policies=[checker])).arms) == 120


def test_the_gaussian_posterior():
    def checker(arms, t, rng):
        if t == 5:
            np.testing.assert_allclose(arms.sd, 1.2)
            np.testing.assert_allclose(arms.mean, 0.64 * arms.reward / 4)
        return arms.mean

    assert (
        len(
            ogi.simulate(
                spec(family="gaussian", arms=1, prior={"sd": 2}, noise_sd=3, policies=[checker])
            ).arms
        )
        == 40
    )


class RoundRobin:
    def __init__(self, stay=1):
        self.stay, self.calls, self.last_pulls = stay, 0, None

    def __call__(self, arms, t, rng):
        assert self.calls == t - 1
        assert self.last_pulls is None or ((arms.pulls - self.last_pulls).sum(axis=1) == 1).all()
        self.calls, self.last_pulls = t, arms.pulls
        return np.broadcast_to(np.arange(3) == (t - 1) // self.stay % 3, arms.mean.shape)


@pytest.mark.parametrize("entry", [{"name": RoundRobin, "stay": 20}, RoundRobin(20)])
def test_state_starts_afresh_in_each_block(entry):
    assert (
        ogi.simulate(spec(runs=600, policies=[entry]), jobs=1).arms.pulls.tolist()
        == [20, 20, 10] * 600
    )


def test_a_random_policy_does_not_depend_on_the_number_of_runs():
    few, many = (
        ogi.simulate(spec(runs=runs, policies=[thompson_by_hand]), jobs=1).regret
        for runs in (300, 700)
    )
    assert few.equals(many.head(len(few)))


@pytest.mark.parametrize(
    ("policy", "cause"),
    [
        (lambda arms, t, rng: arms.mean[0], r"returned shape \(3,\).*at step 1 "),
        (lambda arms, t, rng: arms.mean.argmax(axis=1), r"returned shape \(256,\)"),
        (
            lambda arms, t, rng: np.where(t == 7, np.nan, arms.mean),
            r"returned a NaN score for arm 0 \(at step 7 ",
        ),
        (lambda arms, t, rng: None, "returned None"),
        (lambda arms, t, rng: arms.mean.fill(0), "raised ValueError: .*read-only"),
        (
            lambda arms, t, rng: arms.noise_sd,
            "raised AttributeError: Bernoulli arms have no noise_sd",
        ),
        (lambda arms, t: arms.mean, r"must be callable as \(arms, t, rng"),
    ],
)
def test_faults_are_reported_at_the_users_line(policy, cause):
    with pytest.raises(
        ogi.OgiError, match=f"test_user_loop.py:{policy.__code__.co_firstlineno}: <lambda> {cause}"
    ):
        ogi.simulate(spec(policies=[policy]))


@pytest.mark.parametrize(("batch", "delay"), [(1, 0), (1, 3), (4, 0), (4, 2)])
def test_the_latest_known_pull(batch, delay):
    def in_turn(arms, t, rng):
        known = (t - 1) // batch * batch - delay
        assert arms.batch == batch
        assert (arms.last_arm == (known % 3 if known > 0 else -1)).all()
        np.testing.assert_array_equal(
            arms.last_reward, float(known % 3 == 1) if known > 0 else np.nan
        )
        return np.broadcast_to(np.arange(3) == t % 3, arms.mean.shape)

    assert (
        len(
            ogi.simulate(
                spec(means=[0, 1, 0], batch=batch, delay=delay, policies=[in_turn]), jobs=1
            ).arms
        )
        == 120
    )


@pytest.mark.slow
def test_an_index_that_is_solved_in_full():
    row = paired("ogi", lambda arms, t, rng: arms.index(1 - 1 / (t + 100)), family="poisson")
    assert (row.difference, row.difference_se) == (0, 0)


def test_a_fault_names_its_step_its_runs_and_its_point_of_the_sweep():
    def fragile(arms, t, rng):
        return arms.mean * (1 // (t != 60))

    with pytest.raises(ogi.OgiError, match=r"zero \(at step 60 of runs 0 to 39, with horizon 70\)"):
        ogi.simulate(spec(policies=[fragile], sweep={"horizon": [50, 70]}), jobs=1)


def test_a_trace_says_whose_beliefs_it_shows():
    (note,) = ogi.trace(spec(policies=[thompson_by_hand])).attrs["notes"]
    assert "spec's Bernoulli model" in note
    assert ogi.trace(spec(policies=["ogi"])).attrs["notes"] == []
