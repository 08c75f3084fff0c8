from pathlib import Path

import numpy as np
import pytest

import ogi
from tests.support import same_tables, spec, write_spec

WORLDS = """import numpy as np
def seasons(rng, arms, horizon, period=10):
    return np.where(np.arange(horizon)[:, None] // period % 2, *rng.random((2, arms)))
def faulty(rng, arms, horizon):
    return {}["gone"]
def mine(arms, t, rng):
    return arms.sample(rng)
"""


@pytest.fixture
def write(cli):
    Path("worlds.py").write_text(WORLDS)
    return lambda **changes: write_spec(
        **{"world": {"name": "worlds.py:seasons", "period": 20}} | changes
    )


@pytest.mark.slow
def test_all_policies_meet_one_world_whatever_the_workers_and_the_resuming(
    cli, write, with_helpers
):
    path = write(
        policies=["thompson", "worlds.py:mine", {"name": "worlds.py:mine", "forgetting": 0.1}]
    )
    cli("simulate", path, "--runs", 300, "--jobs", 2, "--out", "whole")
    for runs in (7, 300):
        assert cli("simulate", path, "--runs", runs, "--jobs", 1).status == 0
    assert same_tables("results/small", "whole/small")
    assert (ogi.load("results").arms.groupby(["run", "arm"])["mean"].nunique() == 1).all()


def test_an_edited_world_never_reuses_old_results(cli, write):
    cli("simulate", write())
    assert cli("simulate", write(), "--set", "world.period=5").refused("world was")
    Path("worlds.py").write_text(WORLDS + "def unrelated(): pass\n")
    assert cli("simulate", write()).status == 0
    Path("worlds.py").write_text(WORLDS.replace("% 2", "% 3"))
    assert cli("simulate", write()).refused("the world's code has changed")


def test_a_fault_names_the_users_line_before_any_work(cli, write):
    assert cli("simulate", write(world="worlds.py:faulty")).refused(
        "worlds.py:5: faulty raised KeyError"
    )
    assert cli("simulate", write(world={"name": "worlds.py:seasons", "peroid": 1})).refused(
        "did you mean 'period'"
    )
    assert cli("simulate", write(means=[0.1] * 3)).refused("either means or world")
    assert cli("simulate", write(horizon=10**9, runs=1)).refused("the limit is 20,000,000")
    assert not Path("results").exists()


@pytest.mark.parametrize(
    ("family", "world", "cause"),
    [
        ("bernoulli", lambda rng, arms, horizon: np.ones(4), r"means of shape \(4,\)"),
        ("bernoulli", lambda rng, arms, horizon: None, "returned None"),
        ("bernoulli", lambda rng, arms, horizon: [0, 1, 1.5], "the mean 1.5"),
        (
            "poisson",
            lambda rng, arms, horizon: (np.ones(3), np.full((50, 3), 0.5)),
            "the reward 0.5 .* whole numbers",
        ),
        ("poisson", lambda rng, arms, horizon: (np.ones(3), -np.ones((50, 3))), "the reward -1"),
        (
            "gaussian",
            lambda rng, arms, horizon: (np.ones(3), np.full((50, 3), np.nan)),
            "the reward nan",
        ),
        (
            "gaussian",
            lambda rng, arms, horizon: np.ones((50, 3) if rng.random() < 0.5 else 3),
            "the same shapes",
        ),
    ],
)
def test_what_the_family_cannot_take_is_refused(family, world, cause):
    with pytest.raises(
        ogi.OgiError, match=f"test_world.py:{world.__code__.co_firstlineno}: <lambda> .*{cause}"
    ):
        ogi.simulate(spec(family=family, world=world))


def test_a_steady_world_may_have_any_horizon():
    results = ogi.simulate(
        spec(world=lambda rng, arms, horizon: [0, 0, 1], horizon=10**7, runs=1, policies=["greedy"])
    )
    assert results.summary()["mean"][0] < 3


def test_a_policy_that_left_the_spec_still_pins_the_world(cli):
    def simulate(world, policy, *flags):
        Path("w.py").write_text(f"def w(rng, arms, horizon):\n    return {world}\n")
        return cli("simulate", write_spec(world="w.py:w", policies=[policy]), *flags)

    simulate("rng.random(arms)", {"name": "thompson", "prior": {"alpha": 2}})
    assert simulate("rng.random(arms) / 2", "greedy").refused("world's code has changed", "--redo")
    assert simulate("rng.random(arms)  # The same.", "greedy").status == 0


def test_a_world_steps_through_a_log_by_the_runs_number_and_not_by_its_own_state():
    log = np.random.default_rng(0).random((40, 3))

    class Stepping:
        row = -1

        def __call__(self, rng, arms, horizon):
            self.row += 1
            return log[self.row]

    with pytest.raises(ogi.OgiError, match=r"keeps state between calls.*`run`"):
        ogi.simulate(spec(world=Stepping))
    results = ogi.simulate(spec(world=lambda rng, arms, horizon, run: log[run], policies=["ogi"]))
    assert results.arms["mean"].tolist() == log.ravel().tolist()
