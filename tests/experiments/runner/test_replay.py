"""After any edit to what a user's code reads, ogi refuses the stored runs."""

import importlib
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ogi
from ogi.experiments.runner import execution
from ogi.experiments.runner.tasks import Task
from tests.support import same_tables, spec, write_spec

RUNS = 600
WORLD = """import functools, glob, os
import numpy as np
{load}
def world(rng, arms, horizon, run):
    return [0.2, 0.5, {best}]
"""
EVERY = "BEST = np.full(600, 0.9)\n"
LOADS = {
    "text": "BEST = np.loadtxt('best.txt')",
    "parquet by glob": "import pyarrow.parquet as pq\n"
    "BEST = pq.read_table(glob.glob('*.parquet')[0])['best'].to_numpy()",
    "installed package": "from shared_library import BEST",
    "lru_cache": "@functools.lru_cache\ndef load(): return np.loadtxt('best.txt')\nBEST = load()",
    "environment": f"{EVERY}BEST[317] = float(os.environ['ODD_ONE'])",
    "a file that appears": f"{EVERY}BEST[317] -= os.path.exists('odd') / 2",
    "thread": "from concurrent.futures import ThreadPoolExecutor\n"
    "with ThreadPoolExecutor() as pool: BEST = pool.submit(np.loadtxt, 'best.txt').result()",
}


@pytest.fixture
def write_data(cli, monkeypatch, tmp_path):
    """Sets the best mean of a single run in the middle, in every place that a world may read."""
    library = tmp_path / "site-packages"
    library.mkdir()
    monkeypatch.syspath_prepend(library)

    def write(odd_one, run=317):
        best = np.full(RUNS, 0.9)
        best[run] = odd_one
        np.savetxt("best.txt", best)
        pd.DataFrame({"best": best}).to_parquet("best.parquet")
        monkeypatch.setenv("ODD_ONE", str(odd_one))
        (library / "shared_library.py").write_text(f"BEST = {best.tolist()}  # {odd_one != 0.9}")
        sys.modules.pop("shared_library", None)  # As in a new command.
        importlib.invalidate_caches()
        if odd_one != 0.9:
            Path("odd").touch()

    return write


@pytest.fixture
def simulate(cli, monkeypatch, write_data):
    monkeypatch.setattr("ogi.experiments.runner.tasks._MOST_ROWS", 1000)  # Many parts.
    write_data(0.9)
    Path("w.py").write_text(WORLD.format(load=LOADS["text"], best="BEST[run]"))
    path = write_spec(world="w.py:world", runs=RUNS, horizon=5, policies=["ogi"])
    return lambda *flags: cli("simulate", path, "--jobs", 1, *flags)


@pytest.fixture
def played(monkeypatch):
    """The number of runs in each task that is played."""
    sizes, run = [], Task.run

    def counted(task, *arguments, **keywords):
        sizes.append(len(task.runs))
        return run(task, *arguments, **keywords)

    monkeypatch.setattr(Task, "run", counted)
    return sizes


def interrupt(*arguments, **keywords):
    raise KeyboardInterrupt


@pytest.mark.parametrize("load", LOADS)
def test_an_edit_to_data(simulate, write_data, load):
    Path("w.py").write_text(WORLD.format(load=LOADS[load], best="BEST[run]"))
    assert simulate().status == simulate().status == 0
    write_data(0.4)
    assert simulate().refused("a replay gives other results", "--redo")
    assert simulate().refused("a replay gives other results")


def test_data_edited_during_the_run(simulate, write_data, monkeypatch):
    run = Task.run

    def edit_after_the_first(task, *arguments, **keywords):
        finished = run(task, *arguments, **keywords)
        write_data(0.4, run=0)
        return finished

    with monkeypatch.context() as patch:
        patch.setattr(Task, "run", edit_after_the_first)
        assert simulate().status == 0
    assert simulate().refused("a replay gives other results")


def test_an_edit_to_code(simulate):
    simulate()
    Path("w.py").write_text(WORLD.format(load="", best="0.9"))
    assert simulate()[::2] == (0, "")
    Path("w.py").write_text(WORLD.format(load="", best="0.4 if run == 317 else 0.9"))
    assert simulate().refused("the world's code has changed")


def test_a_copy_of_the_project_looks_at_its_own_data(
    simulate, write_data, monkeypatch, tmp_path_factory
):
    simulate()
    monkeypatch.chdir(shutil.copytree(".", tmp_path_factory.mktemp("copy") / "project"))
    write_data(0.4)
    assert simulate().refused("a replay gives other results")


def test_an_edit_to_an_array_that_a_callable_holds(tmp_path):
    means = np.full((RUNS, 3), 0.5)
    logged = spec(world=lambda rng, arms, horizon, run: means[run], runs=RUNS, policies=["ogi"])
    ogi.simulate(logged, tmp_path, jobs=1)
    means[317, 0] = 0.9
    with pytest.raises(ogi.OgiError, match="a replay gives other results"):
        ogi.simulate(logged, tmp_path, jobs=1)


def test_built_in_policies_are_not_played_again(cli, played):
    cli("simulate", write_spec())
    cli("simulate", write_spec())
    assert played == [40, 40]


def test_resume_plays_a_sample_again_and_still_hears_it(simulate, write_data, played):
    assert simulate("--resume", "--runs", 500).status == 0  # The folder is empty.
    last_part = played[-1]
    played.clear()
    assert simulate("--resume").status == 0
    assert played[0] <= last_part
    assert sum(played[1:]) == 100
    assert simulate("--out", "fresh").status == 0
    assert same_tables("results/small", "fresh/small")
    np.savetxt("best.txt", np.full(RUNS, 0.8))
    assert simulate("--resume").refused("a replay gives other results")


def test_a_long_replay_is_announced(simulate, monkeypatch):
    simulate()
    monkeypatch.setattr(execution, "_LONG_REPLAY_SECONDS", -1.0)  # A coarse clock may give 0.
    assert "--resume compares only a sample" in simulate().err
    assert not simulate("--resume").err


def test_resume_is_suggested_only_after_a_finished_comparison(simulate, cli, monkeypatch):
    simulate("--runs", 100)
    with monkeypatch.context() as patch:
        patch.setattr(execution, "play_again", interrupt)
        outcome = simulate()
    assert (outcome.status, "--resume" in outcome.err) == (130, False)
    monkeypatch.setattr(execution, "_play_missing_runs", interrupt)
    assert "add --resume" in simulate().err
    assert "--resume" not in cli("simulate", "two_arms").err


def test_code_that_does_not_repeat_is_named_as_the_cause(tmp_path):
    def careless(arms, t, rng):
        return np.random.random(arms.mean.shape)

    ogi.simulate(spec(policies=[careless]), tmp_path)
    with pytest.raises(ogi.OgiError, match=r"does not repeat.*np\.random.*resume=True"):
        ogi.simulate(spec(policies=[careless]), tmp_path)
    with pytest.warns(ogi.OgiWarning, match="does not repeat"):
        results = ogi.simulate(spec(policies=[careless], runs=50), tmp_path, resume=True)
    assert results.summary().runs[0] == 50
