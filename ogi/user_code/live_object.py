"""A callable from a script or a notebook, packed for workers, with a digest that changes whenever its code does."""

import dis
import hashlib
import inspect
import site
import sys
import sysconfig
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import cloudpickle
import joblib

from ogi.errors import OgiError


@dataclass(frozen=True)
class LiveObject:
    pickled: bytes
    digest: str
    files: dict[tuple[str, int], str]  # Of the user's functions, by name and first line. A copy may not keep them.

    def file_of(self, code: CodeType) -> str | None:
        return self.files.get((code.co_name, code.co_firstlineno))

    def copy(self) -> Any:
        return cloudpickle.loads(self.pickled)


def pack_live_object(policy: Any) -> LiveObject:
    walk = _Walk()
    try:
        digest = hashlib.sha256(repr(walk.describe(policy)).encode()).hexdigest()[:16]
        # Workers may lack the user's modules, or hold older copies of them.
        by_value = [
            module for module in walk.modules if module.__name__ not in cloudpickle.list_registry_pickle_by_value()
        ]
        try:
            for module in by_value:
                cloudpickle.register_pickle_by_value(module)
            return LiveObject(cloudpickle.dumps(policy), digest, walk.files)
        finally:
            for module in by_value:
                cloudpickle.unregister_pickle_by_value(module)
    except Exception as error:
        raise OgiError(
            f"the policy cannot be copied to workers ({error}); put it in a .py file and name that"
        ) from error


def _is_users(module: ModuleType | None) -> bool:
    if module is None or module.__name__ == "__main__":
        return True
    installed = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    libraries = [*installed, str(Path(__file__).parents[1])]
    file = getattr(module, "__file__", None)
    return bool(file) and not any(Path(str(file)).is_relative_to(folder) for folder in libraries)


class _Walk:
    """Describes all that a callable can reach, leaving out what differs between processes, such as cell numbers."""

    def __init__(self) -> None:
        self.modules: set[ModuleType] = set()
        self.files: dict[tuple[str, int], str] = {}
        self._seen: list[Any] = []

    def describe(self, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [self.describe(item) for item in value]
        if isinstance(value, dict):
            return [(self.describe(key), self.describe(item)) for key, item in value.items()]
        if isinstance(value, set | frozenset):
            return sorted(repr(self.describe(item)) for item in value)
        if isinstance(value, CodeType):
            self.files[value.co_name, value.co_firstlineno] = value.co_filename
            return value.co_code, value.co_names, value.co_varnames, self.describe(value.co_consts)
        if isinstance(value, partial):
            return self.describe([value.func, value.args, value.keywords])
        if isinstance(value, MethodType):
            return self.describe([value.__func__, value.__self__])
        if isinstance(value, property):
            return self.describe(value.fget)
        if not isinstance(value, ModuleType | FunctionType) and hasattr(value, "__wrapped__"):
            return self.describe(value.__wrapped__)
        if any(value is seen for seen in self._seen):
            return "seen"
        if self._owns(value):
            self._seen.append(value)
            return self.describe(self._contents(value))
        return (
            value.__name__
            if isinstance(value, ModuleType)
            else joblib.hash(cloudpickle.dumps(value) if callable(value) else value)
        )

    def _owns(self, value: Any) -> bool:
        home = value if isinstance(value, FunctionType | type) else type(value)
        module = value if isinstance(value, ModuleType) else sys.modules.get(home.__module__)
        if module and _is_users(module):
            self.modules.add(module)
        return _is_users(module)

    def _contents(self, value: Any) -> Any:
        if isinstance(value, FunctionType):
            used = {
                name: value.__globals__[name] for name in _global_names(value.__code__) if name in value.__globals__
            }
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            return value.__code__, value.__defaults__, value.__kwdefaults__, vars(value), cells, used
        if isinstance(value, ModuleType | type):
            members = {
                name: item
                for name, item in vars(value).items()
                if inspect.isfunction(item) or not _is_machinery(name, item)
            }
            return members, getattr(value, "__bases__", ())
        return type(value), value.__reduce_ex__(2)[1:3]


def _is_machinery(name: str, item: Any) -> bool:
    return name.startswith(("__", "_abc")) or inspect.ismemberdescriptor(item)


def _global_names(code: CodeType) -> list[str]:
    own = [step.argval for step in dis.get_instructions(code) if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")]
    return own + [name for inner in code.co_consts if isinstance(inner, CodeType) for name in _global_names(inner)]
