"""Errors and warnings reach a script or a notebook at the user's own line."""

import traceback
import warnings
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from ogi.common.errors import OgiError, OgiWarning

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def public(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Mark a public function.

    An `OgiError` is a fault of the input, so it shows the user's frames and none of ours.
    """

    @wraps(function)
    def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        try:
            return function(*arguments, **keywords)
        except OgiError as error:
            frames = [traceback.FrameSummary(*frame) for frame in error.users_frames]
            if frames:
                error.add_note("".join(traceback.format_list(frames)).rstrip())
            raise error.with_traceback(None) from None

    return call


def warn(*notes: str) -> None:
    """Issue each note as a warning, at the line that called ogi."""
    for note in notes:
        warnings.warn(note, OgiWarning, stacklevel=4)


def as_labels(labels: Any) -> list[str]:
    """Return the names that were given, whether as a collection or as a single one."""
    if isinstance(labels, str) or not isinstance(labels, Iterable):
        return [str(labels)]
    return [str(label) for label in labels]
