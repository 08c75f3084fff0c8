"""Real processes, stopped by real signals."""

import os
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from tests.support import OGI, run_ogi, same_tables, wait_until, write_spec

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals")
# The policy waits while a file exists, so a test can be sure that work is under way when its signal
# arrives.
POLICY = """import os, time
def held(arms, t, rng):
    while t == 50 and os.path.exists("hold"):
        open(f"waiting-{os.getpid()}", "w").close()
        time.sleep(0.05)
    return arms.sample(rng)
"""


@contextmanager
def running(*arguments):
    """As from a terminal, even if the tests run in the background, where SIGINT is ignored."""
    terminal = {
        "start_new_session": True,
        "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    }
    with subprocess.Popen(
        [*OGI, "simulate", *map(str, arguments)], stderr=subprocess.PIPE, text=True, **terminal
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def parts():
    return len(list(Path("results/small/regret").glob("*")))


def gone(children):
    def alive(child):
        try:
            return child.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return not any(map(alive, children))


@pytest.mark.slow
def test_the_same_command_finishes_after_ctrl_c_and_kills(cli):
    path = write_spec(runs=24_000, horizon=200, policies=["ogi", "ids"])
    cli("simulate", path, "--out", "fresh")
    for number, delay in [
        (signal.SIGINT, 0),
        (signal.SIGKILL, 0),
        (signal.SIGKILL, 0.13),
        (signal.SIGTERM, 0.01),
    ]:
        before = parts()
        with running(path, "--jobs", 1) as process:
            wait_until(lambda before=before: parts() > before + 1)
            time.sleep(delay)
            process.send_signal(number)
            assert process.wait(20) == (130 if number == signal.SIGINT else -number)
        assert "unfinished" in cli("summary", "results").err
    assert cli("simulate", path).status == 0
    assert same_tables("results/small", "fresh/small")


@pytest.mark.slow
def test_ctrl_c_stops_one_very_long_run(cli):
    cli("simulate", write_spec(policies=["thompson"]), "--out", "warm")
    with running(write_spec(horizon=10**9, arms=50, runs=2, policies=["thompson"])) as process:
        wait_until(Path("results/small/regret").exists)
        assert cli("simulate", "spec.yaml").refused("in use")
        time.sleep(1)
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(20) == 130
        assert "Traceback" not in process.stderr.read()


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, getattr(signal, "SIGKILL", None)])
def test_no_worker_process_is_left(cli, number):
    Path("mine.py").write_text(POLICY)
    path = write_spec(runs=30_000, policies=["mine.py:held"])
    cli("simulate", path, "--out", "fresh", "--jobs", 1)
    Path("hold").touch()
    with running(path, "--jobs", 2) as process:
        wait_until(lambda: len(list(Path().glob("waiting-*"))) == 2)
        children = psutil.Process(process.pid).children(recursive=True)
        (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)
        process.wait(20)
        wait_until(lambda: gone(children), 20)
        assert "Traceback" not in process.stderr.read()
    Path("hold").unlink()
    assert cli("simulate", path, "--jobs", 1).status == 0
    assert same_tables("results/small", "fresh/small")


@pytest.mark.slow
def test_the_system_refuses_a_write(cli):
    import resource

    path = write_spec(runs=3000, policies=["greedy"])
    cli("simulate", path, "--out", "fresh")
    cramped = run_ogi(
        "simulate",
        path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
    )
    assert cramped.refused("cannot write", "the same command")
    assert cli("simulate", path).status == 0
    assert same_tables("results/small", "fresh/small")
