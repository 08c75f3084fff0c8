"""The boundary of the Python interface, where arguments are checked against their annotations."""

import inspect
import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, wraps
from numbers import Number
from os import PathLike
from types import NoneType, UnionType
from typing import Any, ParamSpec, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np

from ogi.common.errors import OgiError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# What an annotation accepts, and its name in a message. Values are checked where they are used.
_KINDS: dict[Any, tuple[Any, str]] = {
    NoneType: (NoneType, "None"),
    bool: (bool | np.bool_ | int, "True or False"),
    int: (Number | str, "a whole number"),
    float: (Number | str, "a number"),
    str: (str, "text"),
    PathLike: (PathLike, "a path"),
    Mapping: (Mapping, "a dict"),
    Sequence: (Iterable, "a list"),
    Callable: (Callable, "a function"),
}


def public(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Mark a public function, which then refuses an argument of the wrong kind.

    An `OgiError` is a fault of the input, so it shows the user's frames and none of ours.
    """
    names = list(inspect.signature(function).parameters)

    @wraps(function)
    def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        try:
            _check(function, dict(zip(names, arguments, strict=False)) | keywords)
            return function(*arguments, **keywords)
        except OgiError as error:
            frames = [traceback.FrameSummary(*frame) for frame in error.users_frames]
            if frames:
                error.add_note("".join(traceback.format_list(frames)).rstrip())
            raise error.with_traceback(None) from None

    return call


def _check(function: Callable[..., Any], given: dict[str, Any]) -> None:
    for name, kinds in _kinds_by_parameter(function).items():
        if name in given and not any(isinstance(given[name], kind) for kind, _ in kinds):
            wanted = " or ".join(words for _, words in kinds)
            raise OgiError(f"{name} must be {wanted}, not {given[name]!r:.60}")


@cache
def _kinds_by_parameter(function: Callable[..., Any]) -> dict[str, list[tuple[Any, str]]]:
    """A parameter that also takes something else, such as an array, is left to its function."""
    hints = get_type_hints(function, localns={"Axes": Any})  # Matplotlib may not be loaded.
    found = {}
    for name, hint in hints.items():
        members = get_args(hint) if get_origin(hint) in (Union, UnionType) else [hint]
        origins = [get_origin(member) or member for member in members]
        if all(origin in _KINDS for origin in origins):
            found[name] = [_KINDS[origin] for origin in origins]
    return found
