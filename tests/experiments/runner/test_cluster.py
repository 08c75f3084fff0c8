"""A real Dask scheduler and workers, which listen on loopback only."""

import os
import shutil
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import joblib
import numpy as np
import pytest

import ogi
from ogi.experiments.runner.cluster import ClusterWorkers
from tests.support import IS_WINE, ROOT, same_tables, spec, wait_until, write_spec

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.skipif(
    IS_WINE, reason="Dask waits for ever for Wine's clock to tick as slowly as Windows's does"
)


def free_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{probe.getsockname()[1]}"


@pytest.fixture
def cluster(tmp_path_factory):
    address = f"tcp://{free_address()}"
    with ExitStack() as stack:

        def start(*arguments, **environment):
            """Each in a folder of its own, so that nothing is shared by a relative path."""
            quiet = ["--no-dashboard", "--dashboard-address", free_address()]
            options = {
                "cwd": tmp_path_factory.mktemp("dask"),
                "env": os.environ | environment,
                "stderr": subprocess.DEVNULL,
            }
            process = stack.enter_context(
                subprocess.Popen([sys.executable, "-m", "dask", *arguments, *quiet], **options)
            )
            stack.callback(process.kill)
            return process

        def worker(**environment):
            return start(
                "worker",
                address,
                "--host",
                "127.0.0.1",
                "--nthreads",
                "1",
                "--no-nanny",
                **environment,
            )

        def await_workers(count):
            with distributed.Client(address, timeout=60) as client:
                client.wait_for_workers(count, timeout=60)

        scheduler = start("scheduler", "--host", address)
        yield SimpleNamespace(
            address=address, scheduler=scheduler, worker=worker, await_workers=await_workers
        )


@pytest.mark.slow
def test_tables_equal_a_local_runs_though_a_worker_is_killed(cli, cluster):
    open_workers = [cluster.worker(), cluster.worker()]
    Path("mine.py").write_text("def mine(arms, t, rng):\n    return arms.sample(rng)")
    path = write_spec(runs=8000, horizon=300, policies=["ogi", "ids", "mine.py:mine"])
    cluster.await_workers(2)

    def kill_midway():
        wait_until(lambda: len(list(Path("results/small/regret").glob("*"))) >= 3)
        open_workers[0].kill()
        return Path("results/small/summary.csv").exists()

    with ThreadPoolExecutor() as pool:
        finished_first = pool.submit(kill_midway)
        outcome = cli("simulate", path, "--scheduler", cluster.address)
    assert outcome.status == 0, outcome.err
    assert not finished_first.result()
    cli("simulate", path, "--out", "local", "--jobs", 1)
    assert same_tables("results/small", "local/small")

    # One worker of one thread is left, and the work must still go to it.
    def faulty(arms, t, rng):
        raise RuntimeError(os.getpid())

    with pytest.raises(
        ogi.OgiError,
        match=rf"test_cluster.py:\d+: faulty raised RuntimeError: {open_workers[1].pid}",
    ):
        ogi.simulate(spec(policies=[faulty]), scheduler=cluster.address)


@pytest.mark.slow
def test_a_worker_with_another_version(cli, cluster, tmp_path):
    shutil.copytree(
        ROOT / "ogi", tmp_path / "older" / "ogi", ignore=shutil.ignore_patterns("__pycache__")
    )
    start = tmp_path / "older" / "ogi" / "__init__.py"
    start.write_text(start.read_text().replace(ogi.__version__, "0.0.1"))
    cluster.worker(PYTHONPATH=str(tmp_path / "older"))
    cluster.await_workers(1)
    assert cli("simulate", write_spec(), "--scheduler", cluster.address).refused(
        "has ogi 0.0.1", f"client has ogi {ogi.__version__}"
    )


@pytest.mark.slow
def test_it_waits_for_workers_and_tells_of_a_lost_scheduler(cli, cluster):
    def lose_the_scheduler():
        wait_until(Path("results/small/regret").exists)
        time.sleep(1)
        cluster.scheduler.kill()

    distributed.Client(cluster.address, timeout=60).close()
    with ThreadPoolExecutor() as pool:
        pool.submit(lose_the_scheduler)
        assert cli("simulate", write_spec(), "--scheduler", cluster.address).refused(
            "no workers; waiting", "was lost"
        )


@pytest.mark.slow
def test_an_unreachable_scheduler(cli):
    assert cli("simulate", write_spec(), "--scheduler", free_address()).refused(
        "cannot reach a Dask scheduler"
    )
    assert not Path("results").exists()


def test_a_callers_client_is_used_and_left_open():
    options = {"processes": False, "n_workers": 1, "host": "127.0.0.1", "protocol": "tcp"}
    with distributed.Client(dashboard_address=free_address(), **options) as client:
        assert ogi.simulate(spec(), scheduler=client).regret.equals(ogi.simulate(spec()).regret)
        assert client.submit(abs, -1).result() == 1


@pytest.mark.slow
def test_a_task_that_kills_every_worker(cli, cluster):
    Path("mine.py").write_text("import os\ndef fatal(arms, t, rng):\n    os._exit(1)")
    for _ in range(4):  # Dask gives a task up once it has killed this many.
        cluster.worker()
    cluster.await_workers(4)
    path = write_spec(policies=["mine.py:fatal"])
    assert cli("simulate", path, "--scheduler", cluster.address).refused("brought down several")
    for _ in range(4):
        cluster.worker()
    cluster.await_workers(4)
    with (
        distributed.Client(cluster.address),
        joblib.parallel_config("dask"),
        pytest.raises(ogi.OgiError, match="brought down several"),
    ):
        ogi.simulate(path)


@pytest.mark.slow
def test_a_callers_backend_waits_for_one_thread_and_is_left_as_it_was(cluster, tmp_path):
    def mine(arms, t, rng):
        (tmp_path / str(os.getpid())).touch()
        return arms.mean

    with (
        distributed.Client(cluster.address, timeout=60),
        joblib.parallel_config("dask", wait_for_workers_timeout=0.01) as config,
    ):
        before = dict(vars(config["backend"]))
        worker = cluster.worker()
        with pytest.warns(ogi.OgiWarning, match="no workers; waiting"):
            ogi.simulate(spec(policies=[mine]))
        assert vars(config["backend"]) == before
    assert (tmp_path / str(worker.pid)).exists()


@pytest.mark.slow
def test_a_worker_that_sees_other_data(cluster, monkeypatch, tmp_path):
    def mine(arms, t, rng, runs=256, careless=False):
        scores = np.random.random(arms.mean.shape) if careless else arms.mean + arms.sd
        scores[:runs] *= float(os.environ["SIGN"])
        return scores

    def simulate(**parameters):
        policies = [{"name": mine, **parameters}]
        return ogi.simulate(
            spec(policies=policies), tmp_path, scheduler=cluster.address, overwrite=True
        )

    cluster.worker(SIGN="-1")
    cluster.await_workers(1)
    with pytest.warns(ogi.OgiWarning, match="could not be checked.*KeyError: 'SIGN'"):
        on_the_worker = simulate().regret
    monkeypatch.setenv("SIGN", "1")
    with pytest.raises(ogi.OgiError, match="other results on a worker than here, in 100% of 40"):
        simulate()
    assert ogi.load(tmp_path).regret.equals(on_the_worker)  # Nothing was discarded.
    assert len(simulate(runs=2).summary()) == 1
    with pytest.warns(ogi.OgiWarning, match="could not be checked.*does not repeat"):
        simulate(careless=True)


@pytest.mark.slow
def test_ctrl_c_stops_the_tasks_that_have_started(cli, cluster, monkeypatch):
    cluster.worker()
    cluster.await_workers(1)
    assert cli("simulate", write_spec(name="warm"), "--scheduler", cluster.address).status == 0
    endless = write_spec(horizon=10**9, arms=50, runs=4, policies=["thompson"])
    with distributed.Client(cluster.address) as client:

        def busy():
            return any(client.run(lambda dask_worker: len(dask_worker.active_keys)).values())

        def interrupt_once_busy(workers):
            if busy():
                raise KeyboardInterrupt

        monkeypatch.setattr(ClusterWorkers, "_count_workers", interrupt_once_busy)
        with pytest.raises(KeyboardInterrupt):
            ogi.simulate(endless, scheduler=client)
        wait_until(lambda: not busy(), 10)
