import ast
import subprocess
import sys
from graphlib import TopologicalSorter

import pytest

from ogi.core.families.registry import FAMILIES
from tests.support import ROOT

PACKAGE = ROOT / "ogi"
MODULES = [path for path in PACKAGE.rglob("*.py") if path != PACKAGE / "__init__.py"]
# Within each folder, a layer imports only itself and earlier layers. Those that share a place are
# independent of each other.
LAYERS = {
    (): "common core inference counts experiments,advice,live api,cli __main__",
    (
        "core",
    ): "metrics compiler batches numerics posteriors indices families problem policies agent "
    "environment engine",
    ("experiments",): "setting user_code store spec runner analysis traced_run plots results api",
}


def parts_of(path):
    return path.relative_to(PACKAGE).with_suffix("").parts


def nodes(path):
    return ast.walk(ast.parse(path.read_text("utf-8")))


def imports_of(path):
    """Each is a tuple, such as ("ogi", "core", "problem", "Problem")."""
    for node in nodes(path):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from (tuple(f"{prefix}{alias.name}".split(".")) for alias in node.names)


def modules_loaded_by(code):
    report = "import sys; print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", f"{code}\n{report}"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return set(done.stdout.split())


def test_imports_go_one_way_and_the_three_uses_never_import_one_another():
    for folder, order in LAYERS.items():
        places = {
            name: place for place, names in enumerate(order.split()) for name in names.split(",")
        }
        depth = len(folder)
        for path in MODULES:
            if parts_of(path)[:depth] != folder:
                continue
            own = parts_of(path)[depth]
            for imported in imports_of(path):
                if imported[: depth + 1] == ("ogi", *folder) and len(imported) > depth + 2:
                    other = imported[depth + 1]
                    assert other == own or places[other] < places[own], f"{path} imports {other}"


def test_the_core_needs_no_yaml_pandas_or_matplotlib():
    for path in (PACKAGE / "core").rglob("*.py"):
        assert not {name[0] for name in imports_of(path)} & {"yaml", "pandas", "matplotlib"}, path


def test_compiled_code_stands_in_the_core_and_reads_no_constant_from_outside_it():
    """Otherwise an edit could be served stale machine code, since the cache digests only core/."""
    for path in MODULES:
        if parts_of(path)[0] != "core":
            compiler = {name[3] for name in imports_of(path) if name[1:3] == ("core", "compiler")}
            assert compiler <= {"cache"}, path
        assert not [name for name in imports_of(path) if name[2:-1] == ("limits",)], path
        for node in nodes(path):
            marks = {ast.unparse(mark) for mark in getattr(node, "decorator_list", [])}
            if marks & {"compiled", "inlined", "vectorised", "allocating", "compiled_methods"}:
                bodies = [part for part in ast.walk(node) if isinstance(part, ast.FunctionDef)]
                assert "limits." not in "".join(map(ast.unparse, bodies)), path


def test_only_the_command_line_prints_or_exits():
    for path in MODULES:
        calls = {ast.unparse(node.func) for node in nodes(path) if isinstance(node, ast.Call)}
        assert parts_of(path)[0] == "cli" or not calls & {"print", "sys.exit"}, path


def test_only_the_families_and_their_commands_name_a_family():
    allowed = {("cli", "index"), ("counts", "layouts"), ("live", "bandit"), ("core", "families")}
    for path in MODULES:
        if parts_of(path)[:2] not in allowed:
            texts = {
                str(node.value).lower() for node in nodes(path) if isinstance(node, ast.Constant)
            }
            imported = {part for name in imports_of(path) for part in name}
            assert not (texts | imported) & FAMILIES.keys(), path


def test_help_imports_neither_numba_nor_pandas():
    loaded = modules_loaded_by("import ogi.cli; ogi.cli.app(['--help'], standalone_mode=False)")
    assert "typer" in loaded
    assert not loaded & {"numba", "pandas", "numpy", "matplotlib"}


@pytest.mark.slow
def test_simulating_and_advising_load_no_plotting_library():
    assert "matplotlib" not in modules_loaded_by("from ogi import *")


def test_a_bandit_loads_no_experiment_advice_or_spreadsheet_code():
    loaded = modules_loaded_by("import ogi; b = ogi.Bandit(2); b.update(b.choose(), 1)")
    assert not loaded & {"ogi.experiments", "ogi.advice", "ogi.counts", "pandas"}


@pytest.mark.slow
def test_a_simulation_from_the_command_line_loads_no_pandas(tmp_path):
    command = ["simulate", "gaussian_long", "--runs=9", "--set=policies=ogi", f"--out={tmp_path}"]
    loaded = modules_loaded_by(f"import ogi.cli; ogi.cli.app({command}, standalone_mode=False)")
    assert "pyarrow" in loaded
    assert "pandas" not in loaded


def test_no_modules_import_one_another():
    names = {("ogi", *parts_of(path)): path for path in MODULES}
    graph = {
        name: {other for each in imports_of(path) for other in (each, each[:-1]) if other in names}
        - {name}
        for name, path in names.items()
    }
    assert len(list(TopologicalSorter(graph).static_order())) == len(MODULES)
