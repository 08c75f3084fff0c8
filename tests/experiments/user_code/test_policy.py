import importlib
import linecache
import subprocess
import sys
import traceback
import warnings
from pathlib import Path

import numpy as np
import pytest

import ogi
from ogi.experiments.user_code.live_object import _is_users
from tests.support import same_tables, spec, write_spec

SOURCE = """from __future__ import annotations
from dataclasses import dataclass
from helper import bonus

def optimist(arms, t, rng, width=1.0):
    return arms.mean + width * bonus(arms, t)

@dataclass
class Jitter:
    scale: float
    def __call__(self, arms, t, rng, note=""):
        return arms.mean + self.scale * rng.random(arms.mean.shape)
"""
HELPER = "def bonus(arms, t):\n    return arms.sd / (1 if t != 77 else {}['gone'])\n"


@pytest.fixture
def write(cli):
    Path("lab").mkdir()
    Path("lab/mine.py").write_text(SOURCE)
    Path("lab/helper.py").write_text(HELPER)
    return lambda *policies, **changes: write_spec("lab", policies=list(policies), **changes)


@pytest.mark.slow
def test_files_run_alike_on_threads_and_processes(cli, write, with_helpers):
    path = write(
        {"name": "mine.py:optimist", "width": [0, 2.5]},
        {"name": "mine.py:Jitter", "scale": 1, "note": "1"},
        "greedy",
        runs=300,
    )
    for jobs in (1, 2):
        assert cli("simulate", path, "--jobs", jobs, "--out", jobs).status == 0
    assert same_tables("1/small", "2/small")
    differences = {
        row["policy"]: row["difference"]
        for row in cli("summary", "1", "--baseline", "greedy", "--format", "json").records
    }
    assert list(differences) == [
        "optimist, width 0",
        "optimist, width 2.5",
        "Jitter, scale 1, note 1",
        "Greedy",
    ]
    assert differences["optimist, width 0"] == 0 != differences["optimist, width 2.5"]


@pytest.mark.parametrize(
    ("policy", "cause"),
    [
        (
            {"name": "mine.py:optimist", "widht": 2},
            "mine.py:5: optimist has no parameter 'widht'; did you mean 'width'?",
        ),
        (
            {"name": "mine.py:Jitter", "scale": 1, "nose": 2},
            "mine.py:11: Jitter has no parameter 'nose'",
        ),
        ({"name": "mine.py:Jitter", "scael": 1}, "did you mean 'scale'?"),
        ("mine.py:optimism", "did you mean 'optimist'?"),
        ("mine.py", "FILE.py:FUNCTION"),
        ("yours.py:optimist", "cannot read"),
    ],
)
def test_faults_found_before_any_work(cli, write, policy, cause):
    assert cli("simulate", write(policy)).refused("spec.yaml:", cause)
    assert not Path("results").exists()


@pytest.mark.parametrize("jobs", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_an_exception_is_reported_at_its_line(cli, write, jobs):
    path = write({"name": "mine.py:optimist", "width": [1, 2]}, horizon=100)
    assert cli("simulate", path, "--jobs", jobs).refused(
        "helper.py:2: optimist raised KeyError: 'gone'"
    )


def test_a_syntax_error_is_reported_at_its_line(cli, write):
    Path("lab/mine.py").write_text("x = 1\ndef f(:\n")
    assert cli("simulate", write("mine.py:f")).refused("mine.py:2: SyntaxError")


@pytest.mark.parametrize("file", ["lab/mine.py", "lab/helper.py"])
def test_an_edit_never_reuses_old_results(cli, write, file):
    path = write("mine.py:optimist", "greedy")
    cli("simulate", path)
    before = ogi.load("results").summary()
    Path(file).write_text(
        Path(file).read_text().replace("arms.mean +", "-arms.mean +").replace("arms.sd", "-arms.sd")
    )
    assert cli("simulate", path).refused("its code has changed", "--redo optimist ")
    assert cli("simulate", path, "--redo", "optimist").status == 0
    after = ogi.load("results").summary()
    assert after["mean"][0] != before["mean"][0]
    assert after.iloc[1].equals(before.iloc[1])  # CPU time included, so it was not computed again.


def test_reading_results_never_runs_the_file(cli, write):
    Path("lab/mine.py").write_text(SOURCE + "open('ran', 'w').close()")
    cli("simulate", write("mine.py:optimist"), "--jobs", 1)
    Path("ran").unlink()
    assert [cli(command, "results").status for command in ("plot", "summary", "report")] == [
        0,
        0,
        0,
    ]
    assert not Path("ran").exists()


NOTEBOOK = """
import numpy as np
WIDTH = np.array([1.0])
def helper(arms): return arms.sd * WIDTH
class Mine:
    def __init__(self): self.boost = 2
    def __call__(self, arms, t, rng): return arms.mean + self.boost * helper(arms)
"""


def in_notebook(source, folder, **options):
    cells = {"__name__": "__main__"}
    exec(source, cells)
    return ogi.simulate(spec(family="gaussian", policies=[cells["Mine"]()]), folder, 1, **options)


TUPLE = """from typing import NamedTuple
class Mine(NamedTuple):
    boost: float = 2
    def __call__(self, arms, t, rng): return arms.mean + self.boost * arms.sd
"""


@pytest.mark.parametrize(
    ("source", "old", "new"),
    [
        (NOTEBOOK, "[1.0]", "[2.0]"),
        (NOTEBOOK, "sd *", "sd ** 2 *"),
        (NOTEBOOK, "boost = 2", "boost = 3"),
        (TUPLE, "mean +", "mean -"),
    ],
    ids=["data", "helper", "attribute", "tuple"],
)
def test_a_callable_is_judged_by_what_it_does(tmp_path, source, old, new):
    in_notebook(source, tmp_path)
    reworded = source.replace("return arms.mean", "return 0 + arms.mean")
    assert in_notebook(reworded, tmp_path, runs=50).summary().runs[0] == 50
    with pytest.raises(ogi.OgiError, match="a replay gives other results"):
        in_notebook(source.replace(old, new), tmp_path)


@pytest.mark.slow
def test_a_module_imported_inside_the_function_is_followed_to_the_workers(
    tmp_path, monkeypatch, with_helpers
):
    def mine(arms, t, rng, width=1):
        import late_helper

        return arms.mean + width * late_helper.SIGN * arms.sd

    def simulate(sign, **options):
        (tmp_path / "late_helper.py").write_text(f"SIGN = {sign}")
        sys.modules.pop("late_helper", None)
        importlib.invalidate_caches()
        return ogi.simulate(spec(policies=[{"name": mine, "width": [1, 2]}]), **options).regret

    monkeypatch.syspath_prepend(tmp_path)
    simulate("1", out=tmp_path, jobs=2)
    with pytest.raises(ogi.OgiError, match="a replay gives other results"):
        simulate("-1.0", out=tmp_path)
    assert simulate("-1.0", jobs=2).equals(simulate("-1.0", jobs=1))


def test_an_unrelated_edit_reuses_the_results_and_a_changed_data_file_does_not(cli, write):
    Path("width.txt").write_text("1")
    reading = SOURCE.replace("width * bonus", "float(open('width.txt').read()) * bonus")
    Path("lab/mine.py").write_text(reading)
    cli("simulate", path := write("mine.py:optimist"))
    Path("lab/mine.py").write_text(reading + "def unrelated(): pass")
    assert cli("simulate", path).status == 0
    Path("width.txt").write_text("3")
    assert cli("simulate", path).refused("data that it reads", "--redo optimist ")


def test_a_library_on_the_python_path_is_not_taken_for_the_users_code(tmp_path):
    (tmp_path / "lib" / "fast-1.0.dist-info").mkdir(parents=True)
    assert not _is_users("fast.core", str(tmp_path / "lib" / "fast" / "core.py"))
    assert _is_users("fast.core", str(tmp_path / "lab" / "fast" / "core.py"))


@pytest.mark.slow
def test_a_notebook_sees_the_users_frames_and_none_of_ours():
    def helper():
        return {}["gone"]

    def faulty(arms, t, rng, width=1):
        return helper()

    for jobs in (1, 2):
        with pytest.raises(ogi.OgiError) as caught:
            ogi.simulate(spec(policies=[{"name": faulty, "width": [1, 2]}]), jobs=jobs)
        shown = "".join(traceback.format_exception(caught.value))
        assert "in faulty\n    return helper()" in shown
        assert len(shown.splitlines()) < 16


def test_a_function_that_has_a_parameter_named_like_an_option_still_gets_it():
    def mine(arms, t, rng, prior, forgetting=0):
        assert (prior, forgetting) in [("a", 0.5), ("b", 0.5)]
        assert (arms.pulls.sum(axis=1) == t - 1).all()
        return arms.mean

    assert (
        len(
            ogi.simulate(
                spec(policies=[{"name": mine, "prior": ["a", "b"], "forgetting": 0.5}]), jobs=1
            ).summary()
        )
        == 2
    )


@pytest.mark.slow
def test_a_script_resumes_its_own_callable(tmp_path):
    script = (
        f"{NOTEBOOK}import ogi, sys\nogi.simulate({spec()} | dict(policies=[Mine]), 'out', 2, "
        "runs=sys.argv[1])"
    )
    (tmp_path / "script.py").write_text(script)
    for runs in ("10", "5000"):
        subprocess.run([sys.executable, "script.py", runs], cwd=tmp_path, check=True)
    assert ogi.load(tmp_path / "out").summary().runs[0] == 5000


def test_with_one_job_a_callable_runs_in_place_and_pulls_as_its_copies_do():
    seen = []

    def noting(arms, t, rng):
        seen.append(t)
        if len(seen) == 1:
            np.log(arms.pulls)
        return arms.mean + arms.sd * 20 / len(seen)

    larger = spec(policies=[noting], runs=300, horizon=5)
    with warnings.catch_warnings(action="ignore"):
        on_copies = ogi.simulate(larger, jobs=2).arms
    with pytest.warns(RuntimeWarning) as caught:
        assert ogi.simulate(larger, jobs=1).arms.equals(on_copies)
    assert seen == [1, 2, 3, 4, 5] * 2
    assert "np.log" in linecache.getline(caught[0].filename, caught[0].lineno)
