"""A policy that the user wrote: finding it, checking its parameters, and blaming its faults on the right line."""

import inspect
import re
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from ogi.errors import BadReturn, OgiError, suggestion
from ogi.user_code.live_object import LiveObject, pack_live_object
from ogi.user_code.source_file import SourceFile, read_source_file
from ogi.words import in_words


@dataclass(frozen=True)
class UserPolicy:
    name: str
    code: SourceFile | LiveObject
    parameters: dict[str, Any]
    home: tuple[str, int]  # The file and line of its definition.
    counts_pending: bool = True

    @property
    def digest(self) -> str:
        return self.code.digest

    def recorded_parameters(self) -> dict[str, Any]:
        return {key: _recorded(value) for key, value in self.parameters.items()}

    def given(self, names: Iterable[str]) -> list[str]:
        return [in_words(name, _recorded(self.parameters[name])) for name in names]

    def label(self, hidden: Iterable[str] = ()) -> str:
        return ", ".join([self.name, *self.given(name for name in self.parameters if name not in hidden)])

    def target(self) -> Any:
        """A fresh copy of the function, class or object."""
        if isinstance(self.code, LiveObject):
            return self.code.copy()
        members = vars(self.code.run())
        if not callable(members.get(self.name)):
            own = [name for name, item in members.items() if getattr(item, "__module__", None) == members["__name__"]]
            raise OgiError(f"{self.home[0]} has no function or class '{self.name}'; {suggestion(self.name, own)}")
        return members[self.name]

    def start(self) -> Callable[..., Any]:
        """A function of (arms, t, rng) with no history."""
        target, parameters = self.target(), dict(self.parameters)
        self._check_parameter_names(target)
        if inspect.isclass(target):
            target = target(**{key: parameters.pop(key) for key in self.parameters if _accepts(target, key)})
        try:
            inspect.signature(target).bind("arms", "t", "rng", **parameters)
        except TypeError as error:
            raise OgiError(f"{self._at(*self.home)} must be callable as (arms, t, rng, ...): {error}") from None
        return partial(target, **parameters)

    def _check_parameter_names(self, target: Any) -> None:
        """A class takes those that its constructor names, and passes the rest to `__call__`."""
        takers: list[Any] = [target, target.__call__] if inspect.isclass(target) else [target]
        for key in self.parameters:
            if not any(_accepts(taker, key) for taker in takers):
                names = [name for taker in takers for name in inspect.signature(taker).parameters]
                known = suggestion(key, [name for name in names if name not in ("self", "arms", "t", "rng")])
                raise OgiError(f"{self._at(*self.home)} has no parameter '{key}'; {known}")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Report a fault at the deepest line that is the user's."""
        try:
            yield
        except BadReturn as error:
            raise OgiError(f"{self._at(*self.home)} {error}") from None
        except (Exception, SystemExit) as error:
            frames = traceback.walk_tb(error.__traceback__)
            places = [(file, line) for frame, line in frames if (file := self.code.file_of(frame.f_code))]
            if not places and isinstance(error, OgiError):
                raise
            place = places[-1] if places else self.home
            raise OgiError(f"{self._at(*place)} raised {type(error).__name__}: {error}") from error

    def _at(self, file: str, line: int) -> str:
        return f"{file}:{line}: {self.name}"


def user_policy(source: Any, parameters: dict[str, Any], folder: Path) -> UserPolicy:
    """`source` is a callable, or FILE.py:NAME relative to `folder`, which is run."""
    if callable(source):
        name = getattr(_unwrapped(source), "__name__", type(source).__name__)
        policy = UserPolicy(name, pack_live_object(source), parameters, _home(source) or (name, 1))
    elif match := re.fullmatch(r"(.+\.py)\s*:\s*(\w+)", source.strip()):
        path = folder / match[1]
        policy = UserPolicy(match[2], read_source_file(path), parameters, (str(path), 1))
        with policy.blamed():
            policy = replace(policy, home=_home(policy.target()) or policy.home)
    else:
        raise OgiError(f"name a policy in a file as FILE.py:FUNCTION, not '{source}'")
    with policy.blamed():
        started: Any = policy.start()
    return replace(policy, counts_pending=bool(getattr(started.func, "counts_pending", True)))


def _recorded(value: Any) -> Any:
    """In a form that JSON keeps."""
    if isinstance(value, list):
        return [_recorded(item) for item in value]
    if isinstance(value, dict):
        return {key: _recorded(item) for key, item in value.items()}
    if isinstance(value, float) and value - value != 0.0:
        return str(value)
    if value is None or isinstance(value, str | int | float):
        return value
    return f"{getattr(value, '__name__', type(value).__name__)} {pack_live_object(value).digest[:8]}"


def _unwrapped(target: Any) -> Any:
    return _unwrapped(target.func) if isinstance(target, partial) else inspect.unwrap(target)


def _home(target: Any) -> tuple[str, int] | None:
    code = getattr(_unwrapped(target), "__code__", None) or getattr(_unwrapped(target).__call__, "__code__", None)
    return (code.co_filename, code.co_firstlineno) if code else None


def _accepts(target: Any, key: str) -> bool:
    parameters = inspect.signature(target).parameters
    return key in parameters or any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
