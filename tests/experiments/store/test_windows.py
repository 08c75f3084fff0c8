"""Stand-ins for what Windows does to files, so that any system can test it."""

import errno
from pathlib import Path

import pytest

import ogi
from ogi.common import files
from ogi.experiments.runner.tasks import Task
from tests.support import same_tables, spec, write_spec


@pytest.fixture
def held(monkeypatch):
    """Maps a pattern to how many more tries to replace or delete such a file will fail."""
    tries = {}

    def check(path):
        for pattern in tries:
            if Path(path).match(pattern) and Path(path).exists() and tries[pattern] > 0:
                tries[pattern] -= 1
                raise PermissionError(errno.EACCES, "It is being used by another process")

    replace, unlink = Path.replace, Path.unlink
    monkeypatch.setattr(Path, "replace", lambda path, to: check(to) or replace(path, to))
    monkeypatch.setattr(Path, "unlink", lambda path, **more: check(path) or unlink(path, **more))
    monkeypatch.setattr(files, "_PAUSES", [0.0] * len(files._PAUSES))
    return tries


@pytest.mark.parametrize("pattern", ["summary.csv", "small/manifest.json", "*.parquet"])
def test_a_brief_hold_is_waited_out(cli, held, pattern):
    cli("simulate", write_spec())
    held[pattern] = 3
    assert cli("simulate", "spec.yaml", "--overwrite").status == 0
    assert held[pattern] == 0


def test_an_open_summary_is_named_and_the_runs_are_kept(cli, held):
    cli("simulate", write_spec())
    held["summary.csv"] = 99
    assert cli("simulate", "spec.yaml", "--runs", 60).refused("summary.csv", "close it")
    assert ogi.load("results").summary().runs.tolist() == [60, 60]
    assert cli("simulate", "spec.yaml", "--overwrite").refused("summary.csv", "close it")
    assert list(Path("results/small/regret").iterdir())


def test_a_manifest_that_is_opened_meanwhile_loses_no_runs(cli, held, monkeypatch):
    run = Task.run

    def run_and_open(task, *arguments, **keywords):
        held.setdefault("small/manifest.json", 99)
        return run(task, *arguments, **keywords)

    monkeypatch.setattr(Task, "run", run_and_open)
    assert cli("simulate", write_spec(policies=["ogi"])).refused("manifest.json", "close it")
    assert len(ogi.load("results").regret.run.unique()) == 40
    held.clear()
    monkeypatch.setattr(Task, "run", None)
    assert cli("simulate", "spec.yaml").status == 0
    monkeypatch.setattr(Task, "run", run)
    held["small/manifest.json"] = 0
    ogi.simulate(spec(policies=["ogi"]), "fresh")
    assert same_tables("results/small", "fresh/small")


def test_an_open_figure_is_named(cli, held):
    cli("simulate", write_spec())
    cli("plot", "results", "--format", "pdf")
    held["regret.pdf"] = 99
    assert cli("plot", "results", "--format", "pdf").refused("regret.pdf", "close it")


def places(rng, arms, horizon, city):
    return rng.random(arms)


def folders_of(*cities, **changes):
    sweep = spec(world=places, sweep={"world.city": list(cities)}, policies=["thompson"], runs=2)
    results = ogi.simulate(sweep | changes, "results", jobs=1)
    return [one.folder.name for one in results.experiments]


def test_points_that_differ_in_letter_case_or_a_last_dot_get_their_own_folders(cli):
    (first,) = folders_of("Nice")
    names = folders_of("nice", "NICE", "Nice", "nice.")
    assert names[2] == first == "world.city=Nice"
    assert len({name.lower().rstrip(".") for name in names}) == 4
    assert len({name.lower() for name in folders_of("Nice", "nice", name="new")}) == 2


def test_a_points_folder_is_short_however_long_its_values(cli):
    one, other = folders_of("x" * 300 + "a", "x" * 300 + "b")
    assert one != other
    assert len(one) <= 80


def test_a_path_that_is_too_long_is_refused_before_any_work(cli, monkeypatch):
    touch = Path.touch

    def touch_if_short(path, **keywords):
        if len(str(path.absolute())) >= 260:
            raise FileNotFoundError(errno.ENOENT, "The system cannot find the path specified")
        touch(path, **keywords)

    room = 259 - len(str(Path("small", "posterior_regret").absolute())) - 1 - 44
    monkeypatch.setattr(Path, "touch", touch_if_short)
    assert cli("simulate", write_spec(), "--out", "x" * room).status == 0
    assert max(len(str(path.absolute())) for path in Path().rglob("*")) == 259
    assert cli("simulate", "spec.yaml", "--out", "y" * (room + 1)).refused("260 char", "--out")
    assert not list(Path().glob("y*/**/*.parquet"))
