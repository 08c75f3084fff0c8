import os
import re
import shutil
import subprocess
import sys
from typing import NamedTuple

import pytest

import ogi
from ogi.core.compiler import cache
from ogi.core.compiler.cache import COMPILED_DIGEST, SOURCE_DIGEST
from ogi.core.compiler.jit import call, compiled_methods
from tests.support import ROOT, run_ogi, spec

COUNTING = """
from numba.core.event import install_recorder
import ogi
with install_recorder("numba:compile") as compiles:
    {work}
print(len(compiles.buffer))
"""


def compilations(work, **options):
    done = subprocess.run(
        [sys.executable, "-c", COUNTING.format(work=work.replace("\n", "\n    "))],
        capture_output=True,
        text=True,
        **options,
    )
    assert done.returncode == 0, done.stderr
    return int(done.stdout.split()[-1]), done.stdout


@pytest.mark.slow
def test_a_second_process_compiles_nothing_whatever_the_parameters():
    work = "ogi.simulate(dict(family='gaussian', horizon=9, runs=2, policies=[{}, 'thompson'], {}))"
    compilations(work.format("'ogi'", "arms=2"))
    assert (
        compilations(
            work.format("dict(name='ogi', offset=7)", "means=[0, 1, 2], batch=2, seed=2**40")
        )[0]
        == 0
    )


@pytest.fixture
def package_copy(tmp_path, monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    shutil.copytree(ROOT / "ogi", tmp_path / "ogi", ignore=shutil.ignore_patterns("__pycache__"))
    return tmp_path


@pytest.mark.slow
def test_it_works_with_nowhere_to_cache(package_copy):
    (package_copy / "file").touch()
    for package in (package_copy / "ogi").rglob("__init__.py"):
        package.with_name("__pycache__").touch()  # A file in the folder's place stops even root.
    nowhere = dict.fromkeys(
        ["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(package_copy / "file" / "cache")
    )
    _, printed = compilations(
        "print(ogi.gaussian_index(0, 1, 0.9))", cwd=package_copy, env=os.environ | nowhere
    )
    assert float(printed.split()[0]) == pytest.approx(0.901461596263)
    assert not list(package_copy.rglob("*.nbi"))


INDEX = "print(ogi.gaussian_index(0, 1, 0.9))"


@pytest.mark.slow
def test_an_edit_is_never_served_from_the_cache_even_if_made_after_import(package_copy):
    edit = (
        "p = pathlib.Path('ogi/core/numerics/normal.py'); "
        "p.write_text(p.read_text().replace('return 0.5', 'return 0.4'))"
    )
    compilations(INDEX, cwd=package_copy)
    _, old = compilations(f"import pathlib; ogi.gaussian_index; {edit}; {INDEX}", cwd=package_copy)
    count, new = compilations(INDEX, cwd=package_copy)
    assert count > 0
    assert float(old.split()[0]) == pytest.approx(0.901461596263) != float(new.split()[0])


@pytest.mark.slow
def test_the_cache_mends_itself_and_is_kept_apart_by_processor(package_copy):
    def cached():
        return sorted(package_copy.rglob("*.nb[ic]"))

    compilations(INDEX, cwd=package_copy)
    index, code = first = sorted(cached(), key=lambda path: path.suffix, reverse=True)
    outdated = index.with_name(re.sub("_[0-9a-f]{16}", "_" + "0" * 16, index.name, count=1))
    outdated.touch()
    (package_copy / "ogi" / "core" / "numerics" / "._beta.py").write_bytes(b"\xff")
    for victim, size in [(index, 0), (code, 300)]:
        victim.write_bytes(victim.read_bytes()[:size])
        assert compilations(INDEX, cwd=package_copy)[1].startswith("0.90146")
    sound = code.read_bytes()
    machine_code = sound.index(b"\x7fELF") if b"\x7fELF" in sound else 200
    code.write_bytes(sound[: machine_code + 4] + bytes(400) + sound[machine_code + 404 :])
    assert compilations(INDEX, cwd=package_copy)[0] > 0
    assert compilations(INDEX, cwd=package_copy)[0] == 0
    assert set(cached()) == set(first)
    assert (
        compilations(INDEX, cwd=package_copy, env=os.environ | {"NUMBA_CPU_NAME": "generic"})[0] > 0
    )
    assert len(cached()) == 4


@compiled_methods
class Doubler(NamedTuple):
    factor: float = 2.0

    def apply(self, x):
        return self.factor * x


@compiled_methods
class Adder(NamedTuple):
    doubler: Doubler

    def apply(self, x, y):
        return self.doubler.apply(x) + y


def _apply(adder):
    return adder.apply(3.0, 1.0)


def test_two_classes_may_each_have_a_method_of_one_name():
    assert call(_apply, Adder(Doubler())) == 7.0


@pytest.mark.slow
def test_an_untested_numba_uses_its_own_pipeline_and_pulls_the_same_arms():
    case = spec(family="gaussian", policies=["greedy"], batch=3)
    work = (
        f"print(ogi.simulate({case}).arms.pulls.tolist(), "
        "'ogi.core.compiler.pipeline' in sys.modules)"
    )
    code = f"import sys, numba, ogi; numba.__version__ = '9.0.0'; {work}"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout == f"{ogi.simulate(case).arms.pulls.tolist()} False\n", done.stderr


def test_without_the_compiler_ogi_says_why_it_stops():
    outcome = run_ogi(
        "index",
        "gaussian",
        "--mean",
        0,
        "--sd",
        1,
        "--step",
        1,
        env=os.environ | {"NUMBA_DISABLE_JIT": "1"},
    )
    assert outcome.refused("NUMBA_DISABLE_JIT", "unset it")


def test_the_cache_follows_every_file_of_the_core_and_no_other(package_copy, monkeypatch):
    package = package_copy / "ogi"
    monkeypatch.setattr(cache, "PACKAGE", package)
    assert cache._compiled_digest() == COMPILED_DIGEST
    for path in package.rglob("*.py"):
        source = path.read_bytes()
        path.write_bytes(source + b"# An edit.\n")
        is_in_core = path.is_relative_to(package / "core")
        assert (cache._compiled_digest() != COMPILED_DIGEST) == is_in_core, path
        if path.name in ("tasks.py", "series.py"):  # These guard Dask's workers too.
            assert cache._digest_of_sources(package) != SOURCE_DIGEST
        path.write_bytes(source)


@pytest.mark.slow
def test_the_guides_container_recipe(tmp_path, package_copy):
    """The image is built on one processor, and is run on another."""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "NUMBA_CPU_NAME": "generic"}
    assert compilations("ogi.Bandit(2, 'thompson')", env=environment, cwd=package_copy)[0] > 0
    for source in package_copy.rglob("*.py"):  # An image's layers keep whole seconds.
        os.utime(source, (int(source.stat().st_mtime),) * 2)
    service = """
import llvmlite.binding
llvmlite.binding.get_host_cpu_name = lambda: "another"
bandit = ogi.Bandit(["A", "B", "C"], "thompson")
bandit.update(bandit.choose(among=["A"]), 1)
bandit.update("B", 3, pulls=10)
bandit.summary()
"""
    assert compilations(service, env=environment, cwd=package_copy)[0] == 0
