"""Find a user's function, check its parameters, and report its faults."""

import inspect
import re
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

import cloudpickle
import joblib

from ogi.common.errors import BadReturn, OgiError, suggestion
from ogi.common.words import in_words
from ogi.experiments.user_code.live_object import LiveObject, pack_live_object
from ogi.experiments.user_code.source_file import SourceFile, read_source_file

POLICY_ARGUMENTS = ("arms", "t", "rng")
WORLD_ARGUMENTS = ("rng", "arms", "horizon")
OPAQUE_VALUE = re.compile(r"\S+ [0-9a-f]{8}")  # How a parameter is recorded if JSON cannot hold it.


@dataclass(frozen=True)
class UserFunction:
    name: str
    code: SourceFile | LiveObject
    arguments: tuple[str, ...]  # What ogi calls it with.
    home: tuple[str, int]  # The file and line of its definition.
    parameters: dict[str, Any] = field(default_factory=dict)
    counts_pending: bool = True
    refit: ClassVar[float] = 1.0
    takes_run: bool = False  # A world may ask for the run's number.
    is_in_place: bool = False  # If so, the caller's own callable is used, and not a copy.

    def recorded_parameters(self) -> dict[str, Any]:
        return {key: _recorded(value) for key, value in self.parameters.items()}

    def given(self, names: Iterable[str]) -> list[str]:
        return [in_words(name, _recorded(self.parameters[name])) for name in names]

    def label(self, hidden: Iterable[str] = ()) -> str:
        shown = [name for name in self.parameters if name not in hidden]
        return ", ".join([self.name, *self.given(shown)])

    def target(self) -> Any:
        """Return a fresh copy of the function, class or object."""
        if isinstance(self.code, LiveObject):
            return self.code.original.for_one_block() if self.is_in_place else self.code.copy()
        members = vars(self.code.run())
        if not callable(members.get(self.name)):
            own = [
                name
                for name, item in members.items()
                if getattr(item, "__module__", None) == members["__name__"]
            ]
            raise OgiError(
                f"{self.home[0]} has no function or class '{self.name}'; "
                f"{suggestion(self.name, own)}"
            )
        return members[self.name]

    def taken(self, keys: Iterable[str]) -> list[str]:
        """Return those of these parameters that it takes.

        A class takes its constructor's and its `__call__`'s.
        """
        with self.blamed():
            takers = _takers(self.target())
            return [key for key in keys if any(_accepts(taker, key) for taker in takers)]

    def bound(self, parameters: dict[str, Any]) -> "UserFunction":
        """Return the function with these parameters, checked."""
        function = replace(self, parameters=parameters)
        with self.blamed():
            for key in parameters.keys() - set(self.taken(parameters)):
                names = [
                    name
                    for taker in _takers(self.target())
                    for name in inspect.signature(taker).parameters
                ]
                own_names = [name for name in names if name not in ("self", *self.arguments)]
                known = suggestion(key, own_names)
                raise OgiError(f"{self._at(*self.home)} has no parameter '{key}'; {known}")
            if self.arguments == WORLD_ARGUMENTS and "run" not in parameters:
                called = _takers(self.target())[-1]
                takes_run = "run" in inspect.signature(called).parameters
                function = replace(function, takes_run=takes_run)
            instance, _ = function._instance()
            return replace(function, counts_pending=bool(getattr(instance, "counts_pending", True)))

    def start(self) -> Callable[..., Any]:
        """Return a function of its `arguments` alone, with no history."""
        target, parameters = self._instance()
        return partial(target, **parameters)

    def versions_to_play(self, in_place: bool) -> list["UserFunction"]:
        """Return what to play for one block of runs. The results are those of the last.

        In place, the caller's own callable is played, so that the caller sees what it does. Once it
        has kept something from an earlier block, a fresh copy is played too, so that results do not
        depend on the number of jobs.
        """
        if not (in_place and isinstance(self.code, LiveObject)):
            return [self]
        own = replace(self, is_in_place=True)
        return [own, self] if self.code.original.has_changed() else [own]

    def _instance(self) -> tuple[Any, dict[str, Any]]:
        target = self.target()
        parameters = dict(self.parameters)
        if inspect.isclass(target):
            of_class = {
                key: parameters.pop(key) for key in self.parameters if _accepts(target, key)
            }
            target = target(**of_class)
        try:
            by_keyword = {"run": 0} if self.takes_run else {}
            inspect.signature(target).bind(*self.arguments, **parameters, **by_keyword)
        except TypeError as error:
            wanted = ", ".join(self.arguments)
            raise OgiError(
                f"{self._at(*self.home)} must be callable as ({wanted}, ...): {error}"
            ) from None
        return target, parameters

    @contextmanager
    def blamed(self, when: Callable[[], str] = str) -> Iterator[None]:
        """Report a fault at the deepest line that is the user's. `when` ends the message."""
        try:
            yield
        except BadReturn as error:
            raise OgiError(f"{self._at(*self.home)} {error}{when()}") from None
        except (Exception, SystemExit) as error:
            frames = []
            for frame, line in traceback.walk_tb(error.__traceback__):
                users_file = self.code.file_of(frame.f_code)
                if users_file:
                    frames.append((users_file, line, frame.f_code.co_name))
            if not frames and isinstance(error, OgiError):
                raise
            cause = f"{type(error).__name__}: {error}{when()}"
            file, line = frames[-1][:2] if frames else self.home
            fault = OgiError(f"{self._at(file, line)} raised {cause}")
            fault.users_frames = frames
            raise fault from error

    def _at(self, file: str, line: int) -> str:
        return f"{file}:{line}: {self.name}"


def user_function(source: Any, arguments: tuple[str, ...], folder: Path) -> UserFunction:
    """Load a function of the user.

    `source` is a callable, or FILE.py:NAME relative to `folder`, which is run.
    """
    if callable(source):
        name = getattr(_unwrapped(source), "__name__", type(source).__name__)
        return UserFunction(name, pack_live_object(source), arguments, _home(source) or (name, 1))
    match = re.fullmatch(r"(.+\.py)\s*:\s*(\w+)", str(source).strip())
    if not match:
        raise OgiError(f"name a function in a file as FILE.py:FUNCTION, not '{source}'")
    path = folder / match[1]
    function = UserFunction(match[2], read_source_file(path), arguments, (str(path), 1))
    with function.blamed():
        return replace(function, home=_home(function.target()) or function.home)


def _takers(target: Any) -> list[Any]:
    if inspect.isclass(target):
        return [target, target.__call__]
    return [target]


def _recorded(value: Any) -> Any:
    """Return the value in a form that JSON keeps."""
    if isinstance(value, list):
        return [_recorded(item) for item in value]
    if isinstance(value, dict):
        return {key: _recorded(item) for key, item in value.items()}
    if isinstance(value, float) and value - value != 0.0:
        return str(value)
    if value is None or isinstance(value, str | int | float):
        return value
    if inspect.isroutine(value):
        digest = pack_live_object(value).digest
    else:
        digest = joblib.hash(cloudpickle.dumps(value) if callable(value) else value)
    return f"{getattr(value, '__name__', type(value).__name__)} {digest[:8]}"


def _unwrapped(target: Any) -> Any:
    if isinstance(target, partial):
        return _unwrapped(target.func)
    return inspect.unwrap(target)


def _home(target: Any) -> tuple[str, int] | None:
    target = _unwrapped(target)
    code = getattr(target, "__code__", None) or getattr(target.__call__, "__code__", None)
    if code:
        return (code.co_filename, code.co_firstlineno)
    return None


def _accepts(target: Any, key: str) -> bool:
    parameters = inspect.signature(target).parameters
    kinds = [parameter.kind for parameter in parameters.values()]
    return key in parameters or inspect.Parameter.VAR_KEYWORD in kinds
