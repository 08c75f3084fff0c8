import ast
import subprocess
import sys

from ogi.core.families.registry import FAMILIES
from tests.support import ROOT

LAYERS = [
    "words",
    "errors",
    "limits",
    "options",
    "metrics",
    "latex",
    "tables",
    "text_file",
    "checks",
    "numerics",
    "posteriors",
    "indices",
]
LAYERS += ["families", "problem", "setting", "policies", "agent", "environment", "engine"]
LAYERS += [
    "user_code",
    "sheets",
    "beliefs",
    "store",
    "spec",
    "runner",
    "analysis",
    "advice",
    "plots",
    "api",
    "cli",
    "__main__",
]
MODULES = [path for path in (ROOT / "ogi").rglob("*.py") if path != ROOT / "ogi" / "__init__.py"]


def layer_of(path):
    return path.relative_to(ROOT / "ogi").parts[0].removesuffix(".py")


def nodes(path):
    return ast.walk(ast.parse(path.read_text("utf-8")))


def test_imports_go_one_way():
    for path in MODULES:
        for node in nodes(path):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                for package, layer, *_ in (
                    f"{prefix}{alias.name}.".split(".") for alias in node.names
                ):
                    if package == "ogi" and layer != "__version__":
                        assert LAYERS.index(layer) <= LAYERS.index(layer_of(path)), (
                            f"{path} imports {layer}"
                        )


def test_only_the_command_line_prints_or_exits():
    for path in MODULES:
        calls = {ast.unparse(node.func) for node in nodes(path) if isinstance(node, ast.Call)}
        assert layer_of(path) == "cli" or not calls & {"print", "sys.exit"}, path


def test_only_its_folder_and_its_commands_name_a_family():
    allowed = [
        ROOT / "ogi" / path
        for path in ("families/registry.py", "cli/index.py", "sheets/layouts.py", "api/bandit.py")
    ]
    for path in set(MODULES) - set(allowed):
        if path.parent.name not in FAMILIES:
            texts = {
                node.value.lower()
                for node in nodes(path)
                if isinstance(node, ast.Constant) and isinstance(node.value, str)
            }
            imported = {
                part
                for node in nodes(path)
                if isinstance(node, ast.ImportFrom)
                for part in node.module.split(".")
            }
            assert not (texts | imported) & FAMILIES.keys(), path


def test_help_imports_neither_numba_nor_pandas():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "ogi", "--help"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "simulate" in done.stdout
    assert "typer" in imported
    assert not imported & {"numba", "pandas", "numpy", "matplotlib"}


def test_simulating_and_advising_load_no_plotting_library():
    code = "import sys; from ogi import *; print('matplotlib' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout == "False\n", done.stderr
