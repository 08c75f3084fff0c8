"""A user's file travels as text, with the neighbours that it imports, so workers share no disk."""

import ast
import builtins
import hashlib
import sys
from dataclasses import dataclass
from functools import cached_property
from importlib.util import decode_source
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from ogi.common.errors import OgiError


@dataclass(frozen=True)
class SourceFile:
    main: str
    sources: dict[str, tuple[str, str]]  # The path and the text of each module.

    @cached_property
    def digest(self) -> str:
        texts = sorted(text for _, text in self.sources.values())
        return hashlib.sha256(repr(texts).encode()).hexdigest()[:16]

    def file_of(self, code: CodeType) -> str | None:
        """Return the file that some code came from, if it is the user's."""
        return next((path for path, _ in self.sources.values() if path == code.co_filename), None)

    def run(self) -> ModuleType:
        """Run the file in fresh modules, so that no state passes between blocks of runs."""
        modules: dict[str, ModuleType] = {}

        def import_(name: str, *arguments: Any, **keywords: Any) -> ModuleType:
            if name not in self.sources or (name == self.main and _is_elsewhere(name)):
                return builtins.__import__(name, *arguments, **keywords)
            return modules.get(name) or execute(name)

        def execute(name: str) -> ModuleType:
            path, text = self.sources[name]
            module = modules[name] = ModuleType(f"ogi_policy_{self.digest}_{name}")
            own_builtins = vars(builtins) | {"__import__": import_}
            vars(module).update(__file__=path, __builtins__=own_builtins)
            sys.modules[module.__name__] = module  # Dataclasses look for their module there.
            exec(compile(text, path, "exec"), vars(module))
            return module

        return execute(self.main)


def _is_elsewhere(name: str) -> bool:
    """A file named random.py or ogi.py that imports that name means the library, not itself."""
    return name in sys.stdlib_module_names or name in ("numpy", "scipy", "ogi")


def read_source_file(path: Path) -> SourceFile:
    sources: dict[str, tuple[str, str]] = {}
    waiting = [path]
    while waiting:
        file = waiting.pop()
        try:
            text = decode_source(file.read_bytes())
            tree = ast.parse(text, str(file))
        except OSError as error:
            raise OgiError(f"cannot read {file}: {error.strerror}") from None
        except (SyntaxError, ValueError) as error:
            cause = getattr(error, "msg", error)
            line = getattr(error, "lineno", None) or 1
            raise OgiError(f"{file}:{line}: {type(error).__name__}: {cause}") from None
        sources[file.stem] = (str(file), text)
        neighbours = [
            path.with_name(f"{name}.py")
            for name in _imports(tree) - sources.keys()
            if not _is_elsewhere(name)
        ]
        waiting += filter(Path.is_file, neighbours)
    return SourceFile(path.stem, sources)


def _imports(tree: ast.AST) -> set[str]:
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module:
            names.add(node.module)
    return names
