import os
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import joblib
import numpy as np
import pytest

import ogi
from ogi.experiments.runner import helpers
from ogi.experiments.runner.local import LocalWorkers
from ogi.experiments.runner.tasks import Task
from ogi.experiments.spec.study import read_study
from tests.support import same_tables, spec, wait_until, write_spec


@pytest.mark.slow
def test_any_number_of_jobs_gives_identical_tables(cli):
    path = write_spec(runs=6000, horizon=100, policies=["ogi", "thompson", "ids"])
    for jobs in (1, 2, 3):
        assert cli("simulate", path, "--jobs", jobs, "--out", jobs, "--quiet") == (0, "", "")
    assert len(list(Path("1/small/regret").iterdir())) > 6
    assert same_tables("1/small", "2/small")
    assert same_tables("1/small", "3/small")
    assert Path("1/small/summary.csv").read_bytes() == Path("3/small/summary.csv").read_bytes()


def test_jobs_are_checked():
    with pytest.raises(ogi.OgiError, match="jobs must be from 1"):
        ogi.simulate(spec(), jobs=0)


def tagged(count):
    (one,) = read_study(spec(runs=1, policies=["greedy"])).experiments
    return ((Task.whole(one, one.series[0]), tag) for tag in range(count))


def test_tasks_wait_for_a_slow_disk(monkeypatch):
    played, stored, backlogs = [], [], []
    monkeypatch.setattr(Task, "run", lambda *_, **__: played.append(time.sleep(0.002)))

    def store(tag, part):
        time.sleep(0.005)
        backlogs.append(len(played) - len(stored))
        stored.append(tag)

    LocalWorkers(2, print).run(tagged(40), store)
    assert sorted(stored) == list(range(40))
    assert max(backlogs) <= 20


def test_a_fault_while_storing_stops_the_threads_quietly(recwarn):
    (endless,) = read_study(spec(runs=1, horizon=10**9, arms=50, policies=["thompson"])).experiments
    tasks = [(Task.whole(endless, endless.series[0]), None), *tagged(9)]
    threads = set(threading.enumerate())
    with pytest.raises(ZeroDivisionError), closing(LocalWorkers(2, print)) as workers:
        workers.run(tasks, lambda tag, part: 1 / 0)
    wait_until(lambda: set(threading.enumerate()) <= threads)
    assert not recwarn


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["threading", "loky", "multiprocessing", "sequential"])
def test_a_callers_backend_gives_the_same_tables(backend, tmp_path):
    def mine(arms, t, rng):
        (tmp_path / str(os.getpid())).touch()
        return arms.sample(rng)

    mixed = spec(policies=["ogi", mine])
    with joblib.parallel_config(backend=backend, n_jobs=2):
        regret = ogi.simulate(mixed).regret
    assert (len(list(tmp_path.iterdir())) > 1) == (backend == "multiprocessing")
    assert regret.equals(ogi.simulate(mixed, jobs=1).regret)


def test_a_short_job_starts_no_process(monkeypatch):
    def mine(arms, t, rng, width):
        return arms.mean + width * arms.sd

    short = spec(policies=[{"name": mine, "width": [1, 2]}])
    alone = ogi.simulate(short, jobs=1).regret
    monkeypatch.setattr(helpers, "fresh_processes", None)
    assert ogi.simulate(short, jobs=2).regret.equals(alone)


@pytest.mark.slow
def test_a_second_call_gets_fresh_workers(with_helpers, monkeypatch, tmp_path):
    def mine(arms, t, rng, width):
        (tmp_path / str(os.getpid())).touch()
        return arms.mean + width * float(os.environ["SIGN"]) * arms.sd

    grid = spec(policies=[{"name": mine, "width": [1, 2, 3]}])
    for processes, sign in [(2, "1"), (3, "-1")]:
        monkeypatch.setenv("SIGN", sign)
        assert ogi.simulate(grid, jobs=2).regret.equals(ogi.simulate(grid, jobs=1).regret)
        assert len(list(tmp_path.iterdir())) == processes


@pytest.mark.slow
def test_workers_that_lack_the_callers_changes_to_a_library_are_not_used(with_helpers, monkeypatch):
    def mine(arms, t, rng, width):
        return arms.mean + width * getattr(np, "sign_of_bonus", 1) * arms.sd

    monkeypatch.setattr(np, "sign_of_bonus", -1, raising=False)
    grid = spec(policies=[{"name": mine, "width": [1, 2, 3]}])
    with pytest.warns(ogi.OgiWarning, match="runs on one core"):
        assert ogi.simulate(grid, jobs=2).regret.equals(ogi.simulate(grid, jobs=1).regret)


@pytest.mark.slow
def test_a_worker_that_dies_is_reported(with_helpers):
    def fatal(arms, t, rng, status, caller):
        if t == 50 and os.getpid() != caller:
            os._exit(status)
        return arms.mean

    policy = {"name": fatal, "status": [1, 2], "caller": os.getpid()}
    with pytest.raises(ogi.OgiError, match="a worker died"):
        ogi.simulate(spec(policies=[policy]), jobs=2)


@pytest.mark.slow
def test_a_fault_in_one_threads_call_leaves_anothers_alone(with_helpers, tmp_path):
    def patient(arms, t, rng, width):
        while t == 50 and not (tmp_path / "failed").exists():
            (tmp_path / f"waiting-{os.getpid()}").touch()
            time.sleep(0.02)
        return arms.mean

    def faulty(arms, t, rng, width):
        return arms.mean if t < 50 else {}["gone"]

    def simulate(policy):
        return ogi.simulate(spec(policies=[{"name": policy, "width": [1, 2]}]), jobs=2)

    with ThreadPoolExecutor() as pool:
        sound = pool.submit(simulate, patient)
        try:
            wait_until(lambda: len(list(tmp_path.glob("waiting-*"))) == 2)
            with pytest.raises(ogi.OgiError, match="KeyError"):
                simulate(faulty)
        finally:
            (tmp_path / "failed").touch()
        assert len(sound.result().summary()) == 2


def test_a_log_gets_lines_of_progress(cli, monkeypatch):
    assert "%" not in cli("simulate", write_spec(), "--out", "quick").err
    monkeypatch.setattr("ogi.cli.output._SECONDS_BETWEEN_LINES", 0)
    first, last = cli("simulate", write_spec()).err.splitlines()
    assert re.fullmatch(r"small: \d\d% after 0:00:\d\d", first)
    assert last.startswith("small: 100% after")
