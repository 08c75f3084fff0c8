"""What a user's policy is told of its rewards, against a ledger of the pulls that it made."""

import numpy as np
import pytest

import ogi
from tests.support import spec

ARMS, HORIZON = 4, 40
REWARDS = np.random.default_rng(0).normal(5, 2, (HORIZON, ARMS))
RENEWED = np.random.default_rng(1).random((HORIZON, ARMS)) < 0.08


@pytest.mark.parametrize("renews", [False, True])
@pytest.mark.parametrize("forgetting", [0, 0.1])
@pytest.mark.parametrize(
    ("batch", "delay", "plays"), [(1, 0, 1), (1, 3, 1), (10, 0, 1), (1, 0, 2), (4, 6, 2), (5, 2, 3)]
)
def test_every_reward_is_shown_once_and_summed(batch, delay, plays, forgetting, renews):
    def world(rng, arms, horizon):
        return {"means": np.zeros(arms), "rewards": REWARDS, "renewed": RENEWED & renews}

    ledger = []  # The step, and the arms of each run.

    def checker(arms, t, rng):
        sums = np.zeros((3, 3, ARMS))
        new = [[], [], []]
        for step, pulled in ledger:
            known_after = -(-(step + delay) // batch) * batch
            for run, arm in zip(np.arange(3).repeat(plays), pulled.ravel(), strict=True):
                if known_after < t and not (renews and RENEWED[step:t, arm].any()):
                    reward = REWARDS[step - 1, arm]
                    kept = (1 - forgetting) ** (t - step - delay)
                    sums[:, run, arm] += kept * reward ** np.arange(3)
                    new[run] += [(arm, reward)] * (known_after == t - 1)
        shown = [arms.known_pulls[:3], arms.known_reward[:3], arms.known_squares[:3]]
        np.testing.assert_allclose(shown, sums, atol=1e-9)
        for run, wanted in enumerate(new):
            assert (
                list(zip(arms.new_arms[run], arms.new_rewards[run], strict=True))[: len(wanted)]
                == wanted
            )
            assert (arms.new_arms[run, len(wanted) :] == -1).all()
            assert np.isnan(arms.new_rewards[run, len(wanted) :]).all()
        scores = rng.random(arms.mean.shape)
        ledger.append((t, np.argsort(-scores[:3])[:, :plays]))
        return scores

    changes = {"batch": batch, "delay": delay, "plays": plays, "world": world}
    policy = {"name": checker, "forgetting": forgetting}
    ogi.simulate(
        spec(family="gaussian", arms=ARMS, horizon=HORIZON, runs=3, policies=[policy], **changes),
        jobs=1,
    )
    assert len(ledger) == HORIZON


def test_a_batch_too_large_to_keep_is_refused_only_when_it_is_read(monkeypatch):
    monkeypatch.setattr("ogi.common.limits.PENDING_PULLS", 1000)
    ogi.simulate(spec(batch=10, policies=[lambda arms, t, rng: arms.known_reward]), jobs=1)
    with pytest.raises(ogi.OgiError, match="known_pulls"):
        ogi.simulate(
            spec(batch=10, policies=[lambda arms, t, rng: arms.mean + arms.new_arms[:, :1]]), jobs=1
        )
