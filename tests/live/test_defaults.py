"""`ogi.Bandit` is right with no recipe."""

import ctypes
import json
import os
import signal
import threading
import time

import numpy as np
import pandas as pd
import pytest

import ogi
from tests.benchmarks import service


@pytest.mark.parametrize(
    "reports", ["prompt", "only successes", "failures 2,000 late", "all 50 late"]
)
def test_it_learns_however_conversions_are_reported(reports):
    even_split = 3000 * 0.2
    regrets = [
        service.regret_of_reports(run, [0.3, 0.4, 0.65], service.DELAYS[reports], 3000)
        for run in range(5)
    ]
    assert np.mean(regrets) < even_split / 15


@pytest.mark.parametrize(
    "options", [{}, {"name": "thompson"}, {"forgetting": 1e-3}, {"prior": "fitted"}], ids=str
)
def test_a_summary_of_successes_alone_shows_the_true_rates(options):
    bandit = ogi.Bandit(2, {"name": "ogi_scaled"} | options, seed=0)
    for step in range(2000):
        arm = bandit.choose()
        if step % 10 == 0:
            bandit.update(arm, 1)
        if step == 1000:
            bandit = ogi.Bandit.from_json(bandit.to_json())
    summary = bandit.summary()
    assert summary["mean"][summary.pending.idxmax()] == pytest.approx(0.1, abs=0.03)
    assert summary.pending.sum() == 1800


def test_pending_pulls_stop_counting_as_failures_once_failures_keep_up():
    bandit = ogi.Bandit(["a"])
    for _ in range(10):
        bandit.choose()
    bandit.cancel("a")
    bandit.update("a", 1)
    assert bandit.summary().iloc[0, 1:4].tolist() == pytest.approx([1, 8, 2 / 11])
    bandit.update("a", 0)
    assert bandit.summary().iloc[0, 1:4].tolist() == pytest.approx([2, 7, 2 / 4])


def test_the_option_counts_pending_turns_the_rule_off():
    bandit = ogi.Bandit(["a"], {"name": "ogi", "counts_pending": True})
    bandit.choose()
    assert bandit.summary()["mean"][0] == pytest.approx(0.5)


@pytest.mark.parametrize("noise_sd", [None, 1])
def test_amounts_need_no_scale(noise_sd):
    def pulls(unit, shift):
        bandit = ogi.Bandit(3, family="gaussian", noise_sd=noise_sd and unit, seed=1)
        arms = []
        for noise in np.random.default_rng(0).normal(size=600):
            arms.append(bandit.choose())
            bandit.update(arms[-1], shift + unit * (noise + arms[-1] / 2))
        return arms

    assert pulls(1, 0) == pulls(1e-6, -0.01) == pulls(300, 1e5)
    assert pulls(1, 0).count(2) > 450


def test_counts_need_no_scale():
    regrets = [
        service.regret_of_amounts(run, service.counts, "poisson", 1000, 0) for run in range(8)
    ]
    assert np.mean(regrets) < 500  # An even split loses 2,250.


def test_a_prior_or_an_sd_that_is_given_is_used():
    bandit = ogi.Bandit(1, family="gaussian", prior={"mean": 10, "sd": 2}, noise_sd=2)
    bandit.update(0, 20)
    assert bandit.summary()["mean"][0] == pytest.approx(15)
    state = json.loads(ogi.Bandit(1, family="gaussian", prior={"mean": 10}).to_json())
    assert (state["policy"]["noise_sd"], "prior" in state["policy"]) == ("fitted", False)


def test_totals_leave_no_stale_sd_and_a_summary_changes_nothing():
    bandit = ogi.Bandit(2, family="gaussian", seed=0)
    for total in [1.0, 1.1, 0.9, 1.0, 1.2, 0.8]:
        bandit.update(bandit.choose(), total)
    bandit.choose()
    for arm, average in enumerate([50, -40, -30, 60, 10, 0]):
        bandit.update(arm % 2, 100 * average, pulls=100)
    before = bandit.to_json()
    assert bandit.summary().p_best.max() < 0.7
    assert bandit.to_json() == before


def test_a_fraction_needs_its_family():
    for bandit in (ogi.Bandit(2), ogi.Bandit.from_json(ogi.Bandit(2).to_json())):
        for pulls in (None, 5):
            with pytest.raises(ogi.OgiError, match='family="gaussian" for amounts'):
                bandit.update(0, 0.002, pulls)
    named = ogi.Bandit(2, family="bernoulli")
    named.update(0, 0.002)
    assert named.summary()["mean"][0] == pytest.approx(1.002 / 3)


def test_a_priors_file_is_matched_by_name_or_refused():
    earlier = pd.DataFrame({"arm": ["MUG", "cap"], "clicks": [8, 0], "views": [8, 8]})
    assert ogi.Bandit(["Cap ", "mug"], prior=earlier).summary()["mean"].tolist() == pytest.approx(
        [0.1, 0.9]
    )
    assert ogi.Bandit(2, prior=earlier).summary()["mean"].tolist() == pytest.approx([0.9, 0.1])
    for arms in (["a", "b"], [0, 1]):
        with pytest.raises(ogi.OgiError, match="names none of the bandit's arms"):
            ogi.Bandit(arms, prior=earlier)


def test_what_json_cannot_hold_is_refused():
    with pytest.raises(ogi.OgiError, match="not a bandit's JSON"):
        ogi.Bandit.from_json("[" * 10**6)
    with pytest.raises(ogi.OgiError, match="cannot be saved"):
        ogi.Bandit(["a", "\ud800"])
    with pytest.raises(ogi.OgiError, match="damaged"):
        ogi.Bandit.from_json(ogi.Bandit(["zz"]).to_json().replace("zz", "\\ud800"))


def choices_in_a_child(bandit, fork=None):
    reading, writing = os.pipe()
    child = (fork or os.fork)()
    if not child:
        signal.alarm(20)
        os.write(writing, bytes(bandit.choose() for _ in range(20)))
        os._exit(0)
    os.close(writing)
    os.waitpid(child, 0)
    with open(reading, "rb") as pipe:
        return pipe.read()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="Windows cannot fork")
@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("seed", [None, 1])
def test_children_differ_unless_seeded_and_a_held_lock_hangs_none(seed):
    bandit = ogi.Bandit(100, "thompson", seed=seed)

    def busy():
        with bandit._lock:
            is_held.set()
            time.sleep(0.1)

    is_held = threading.Event()
    threading.Thread(target=busy).start()
    is_held.wait()
    first, second = choices_in_a_child(bandit), choices_in_a_child(bandit)
    assert len(first) == 20
    assert (first == second) == (seed is not None)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="Windows cannot fork")
def test_children_that_are_forked_from_c_differ_too():
    bandit = ogi.Bandit(100, "thompson")
    fork = ctypes.PyDLL(None).fork
    assert choices_in_a_child(bandit, fork) != choices_in_a_child(bandit, fork)
