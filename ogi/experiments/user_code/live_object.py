"""A callable from a script or a notebook is packed for workers, with the user's own modules."""

import dis
import hashlib
import importlib.util
import io
import os
import sys
from contextlib import ExitStack, suppress
from copy import deepcopy
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from ogi.common.errors import OgiError


class Original:
    """The caller's own callable, which stays in the caller's process."""

    def __init__(self, target: Any = None) -> None:
        self.target = target
        self._as_packed = self._contents()
        self._has_changed = False

    def for_one_block(self) -> Any:
        """Return the callable itself, unless it is an object, whose own state must start afresh."""
        if isinstance(self.target, FunctionType | type | partial):
            return self.target
        return deepcopy(self.target)

    def has_changed(self) -> bool:
        """Tell whether calls have left anything behind, in the callable or in what it refers to."""
        self._has_changed = self._has_changed or self._contents() != self._as_packed
        return self._has_changed

    def _contents(self) -> bytes | None:
        with suppress(Exception):  # A call may have left something that cannot be pickled.
            return _surveyed(self.target, False).file.getvalue()
        return None

    def __reduce__(self) -> tuple[Any, ...]:
        return Original, ()


@dataclass(frozen=True)
class LiveObject:
    contents: bytes
    digest: str  # Of its code alone.
    # Of the user's functions, by name and first line. A copy may not keep them.
    files: dict[tuple[str, int], str]
    process: int
    original: "Original"

    def file_of(self, code: CodeType) -> str | None:
        """Return the file that some code came from, if it is the user's."""
        return self.files.get((code.co_name, code.co_firstlineno))

    def copy(self) -> Any:
        target, imported_later = cloudpickle.loads(self.contents)
        if os.getpid() != self.process:
            # A worker may lack these modules, or hold older copies of them.
            sys.modules.update(imported_later)
        return target


class _Survey(cloudpickle.Pickler):  # type: ignore[misc]
    """A survey pickles a value, and notes the code and the user's modules that it meets."""

    def __init__(self, value: Any, by_value: set[ModuleType]) -> None:
        self.file = io.BytesIO()
        self.code = list[CodeType]()
        self.modules = set[ModuleType]()
        super().__init__(self.file)
        with ExitStack() as registered:
            for module in by_value:
                if module.__name__ not in cloudpickle.list_registry_pickle_by_value():
                    cloudpickle.register_pickle_by_value(module)
                    registered.callback(cloudpickle.unregister_pickle_by_value, module)
            self.dump(value)

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            self.code.append(value)
        elif isinstance(value, FunctionType | type | ModuleType):
            name = value.__name__ if isinstance(value, ModuleType) else value.__module__
            module = sys.modules.get(name)
            if module and _is_users(module.__name__, getattr(module, "__file__", None)):
                self.modules.add(module)
        return super().reducer_override(value)


def pack_live_object(target: Any) -> LiveObject:
    try:
        survey = _surveyed(target, False)
    except Exception as error:
        raise OgiError(
            f"the function cannot be copied to workers ({error}); "
            "put it in a .py file and name that"
        ) from error
    with suppress(Exception):  # A module that cannot travel is left for the worker to import.
        survey = _surveyed(target, True)
    plain = []
    for code in survey.code:
        constants = [value for value in code.co_consts if isinstance(value, int | float | str)]
        plain.append((code.co_code, code.co_names, constants))
    digest = hashlib.sha256(repr(sorted(map(repr, plain))).encode()).hexdigest()[:16]
    files = {(code.co_name, code.co_firstlineno): code.co_filename for code in survey.code}
    return LiveObject(survey.file.getvalue(), digest, files, os.getpid(), Original(target))


def _surveyed(target: Any, with_imports: bool) -> _Survey:
    """A module that is pickled whole may bring more to light."""
    modules = set[ModuleType]()
    imported = dict[str, ModuleType]()
    while True:
        survey = _Survey((target, imported), modules)
        if with_imports:
            steps = [step for code in survey.code for step in dis.get_instructions(code)]
        else:
            steps = []
        names = {
            step.argval
            for step in steps
            if step.opname == "IMPORT_NAME" and step.argval.isidentifier()
        }
        specs = [importlib.util.find_spec(name) for name in sorted(names - imported.keys())]
        new = {
            spec.name: importlib.import_module(spec.name)
            for spec in specs
            if spec and _is_users(spec.name, spec.origin)
        }
        if survey.modules <= modules and not new:
            return survey
        modules = modules | survey.modules
        imported = imported | new


@cache
def _is_users(name: str, file: str | None) -> bool:
    """Installed libraries stand beside their metadata, wherever they are on the path."""
    is_library = name.partition(".")[0] in {"__main__", "ogi", *sys.stdlib_module_names}
    if is_library or not file or not file.endswith(".py"):
        return False
    path = Path(file).resolve()
    root = path.parents[min(name.count(".") + (path.stem == "__init__"), len(path.parents) - 1)]
    is_in_site_packages = {"site-packages", "dist-packages"} & set(root.parts)
    return not (is_in_site_packages or any(root.glob("*.dist-info")))
