import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

import ogi
from ogi.user_code.live_object import pack_live_object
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


def test_files_run_alike_on_threads_and_processes(cli, write):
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
    assert list(differences) == ["optimist, width 0", "optimist, width 2.5", "Jitter, scale 1, note 1", "Greedy"]
    assert differences["optimist, width 0"] == 0 != differences["optimist, width 2.5"]


@pytest.mark.parametrize(
    ("policy", "cause"),
    [
        (
            {"name": "mine.py:optimist", "widht": 2},
            "mine.py:5: optimist has no parameter 'widht'; did you mean 'width'?",
        ),
        ({"name": "mine.py:Jitter", "scale": 1, "nose": 2}, "mine.py:11: Jitter has no parameter 'nose'"),
        ({"name": "mine.py:Jitter", "scael": 1}, "did you mean 'scale'?"),
        ("mine.py:optimism", "did you mean 'optimist'?"),
        ("mine.py", "FILE.py:FUNCTION"),
        ("yours.py:optimist", "cannot read"),
    ],
)
def test_faults_found_before_any_work(cli, write, policy, cause):
    assert cli("simulate", write(policy)).refused("spec.yaml:", cause)
    assert not Path("results").exists()


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_exception_is_reported_at_its_line(cli, write, jobs):
    path = write({"name": "mine.py:optimist", "width": [1, 2]}, horizon=100)
    assert cli("simulate", path, "--jobs", jobs).refused("helper.py:2: optimist raised KeyError: 'gone'")


def test_a_syntax_error_is_reported_at_its_line(cli, write):
    Path("lab/mine.py").write_text("x = 1\ndef f(:\n")
    assert cli("simulate", write("mine.py:f")).refused("mine.py:2: SyntaxError")


@pytest.mark.parametrize("file", ["lab/mine.py", "lab/helper.py"])
def test_an_edit_never_reuses_old_results(cli, write, file):
    path = write("mine.py:optimist", "greedy")
    cli("simulate", path)
    before = ogi.load("results").summary()
    Path(file).write_text(Path(file).read_text().replace("arms.mean +", "-arms.mean +").replace("arms.sd", "-arms.sd"))
    assert cli("simulate", path).refused("its code has changed", "--redo 'optimist'")
    assert cli("simulate", path, "--redo", "optimist").status == 0
    after = ogi.load("results").summary()
    assert after["mean"][0] != before["mean"][0]
    assert after.iloc[1].equals(before.iloc[1])  # CPU time included, so it was not computed again.


def test_reading_results_never_runs_the_file(cli, write):
    Path("lab/mine.py").write_text(SOURCE + "open('ran', 'w').close()")
    cli("simulate", write("mine.py:optimist"), "--jobs", 1)
    Path("ran").unlink()
    assert [cli(command, "results").status for command in ("plot", "summary", "report")] == [0, 0, 0]
    assert not Path("ran").exists()


NOTEBOOK = """
import numpy as np
WIDTH = np.array([1.0])
def helper(arms): return arms.sd * WIDTH
class Mine:
    def __init__(self): self.boost = 2
    def __call__(self, arms, t, rng): return arms.mean + self.boost * helper(arms)
"""


def digest_in_notebook(source):
    cells = {"__name__": "__main__"}
    exec(source, cells)
    return pack_live_object(partial(cells["Mine"]())).digest


@pytest.mark.parametrize(
    ("old", "new"), [("[1.0]", "[2.0]"), ("sd *", "sd /"), ("boost = 2", "boost = 3"), ("mean +", "mean -")]
)
def test_a_callables_digest_follows_all_that_it_uses(old, new):
    assert (
        digest_in_notebook(NOTEBOOK)
        == digest_in_notebook("mean = (unrelated for unrelated in [])\n" + NOTEBOOK)
        != digest_in_notebook(NOTEBOOK.replace(old, new))
    )


def test_a_script_resumes_its_own_callable(tmp_path):
    script = f"{NOTEBOOK}import ogi, sys\nogi.simulate({spec()} | dict(policies=[Mine]), 'out', 2, runs=sys.argv[1])"
    (tmp_path / "script.py").write_text(script)
    for runs in ("10", "5000"):
        subprocess.run([sys.executable, "script.py", runs], cwd=tmp_path, check=True)
    assert ogi.load(tmp_path / "out").summary().runs[0] == 5000
