import os
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT

COUNTING = """
from numba.core.event import install_recorder
import ogi
with install_recorder("numba:compile") as compiles:
    {work}
print(len(compiles.buffer))
"""


def compilations(work, **options):
    done = subprocess.run([sys.executable, "-c", COUNTING.format(work=work)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return int(done.stdout.split()[-1]), done.stdout


def test_a_second_process_compiles_nothing_whatever_the_parameters():
    work = "ogi.simulate(dict(family='gaussian', horizon=9, runs=2, policies=[{}, 'thompson'], {}))"
    compilations(work.format("'ogi'", "arms=2"))
    assert compilations(work.format("dict(name='ogi', offset=7)", "means=[1, 2, 3], batch=2, seed=2**40"))[0] == 0


@pytest.fixture
def package_copy(tmp_path):
    shutil.copytree(ROOT / "ogi", tmp_path / "ogi", ignore=shutil.ignore_patterns("__pycache__"))
    return tmp_path


def test_an_edit_to_a_callee_is_never_served_from_the_cache(package_copy):
    work = "print(ogi.gaussian_index(0, 1, 0.9))"
    before = compilations(work, cwd=package_copy)
    callee = package_copy / "ogi" / "numerics" / "normal.py"
    callee.write_text(callee.read_text("utf-8").replace("return 0.5 * math.erfc", "return 0.4 * math.erfc"), "utf-8")
    after = compilations(work, cwd=package_copy)
    assert before[0] > 0
    assert after[1].split()[0] != before[1].split()[0]


def test_it_works_with_nowhere_to_cache(package_copy):
    (package_copy / "file").touch()
    for package in (package_copy / "ogi").rglob("__init__.py"):
        package.with_name("__pycache__").touch()  # A file in the folder's place stops even root.
    nowhere = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(package_copy / "file" / "cache"))
    _, printed = compilations("print(ogi.gaussian_index(0, 1, 0.9))", cwd=package_copy, env=os.environ | nowhere)
    assert float(printed.split()[0]) == pytest.approx(0.901461596263)
    assert not list(package_copy.rglob("*.nbi"))
