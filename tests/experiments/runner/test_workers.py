import itertools
import time
from concurrent.futures import Future
from pathlib import Path
from types import SimpleNamespace

import pytest

import ogi
from ogi.experiments.runner.execution import execute, open_workers, planned
from ogi.experiments.runner.pool import as_completed
from ogi.experiments.spec.study import read_study
from tests.support import same_tables, spec, write_spec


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


class SlowPool:
    """It finishes each task at once, as workers do when the disk is the slow part."""

    def __init__(self):
        self.room, self.submitted = 4, 0

    def poll(self):
        return self.room

    def submit(self, task, heartbeat):
        self.submitted, future = self.submitted + 1, Future()
        future.set_result(task)
        return future


def test_tasks_are_made_only_as_there_is_room_and_late_workers_get_theirs():
    pool = SlowPool()
    jobs = (SimpleNamespace(task=number, heartbeat=None) for number in itertools.count())
    finished = ((job.task, part) for job, part in as_completed(pool, jobs))
    assert (next(finished), next(finished), pool.submitted) == ((0, 0), (1, 1), 5)
    pool.room = 500
    assert (next(finished), pool.submitted) == ((2, 2), 502)


@pytest.mark.slow
def test_a_users_policy_on_processes_shows_progress_inside_a_task():
    def slow(arms, t, rng, width=1):
        time.sleep(0.015)
        return arms.mean

    shares = []
    with (
        open_workers(2, None, print) as workers,
        planned(
            [read_study(spec(runs=256, policies=[{"name": slow, "width": [1, 2]}]))],
            None,
            False,
            [],
        ) as (plan,),
    ):
        execute(plan, workers, shares.append)
    assert any(0 < share < 0.45 or 0.55 < share < 0.95 for share in shares)
    assert shares[-1] == pytest.approx(1)
