"""The errors and warnings for faults of the input, and how they reach a user's own line."""

import sys
import traceback
import warnings
from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches
from typing import Any

from ogi.common.words import listed

_MOST_CHOICES = 40

Keys = tuple[str | int, ...]  # The way to one of a user's nested values.


class OgiError(ValueError):
    """A request that cannot be met.

    The message names the cause and is fit to show to a user.
    """

    # If a user's code raised it: each file, line and function.
    users_frames: Sequence[tuple[str, int, str]] = ()
    # If it is about nested values: each cause, with the keys of its value.
    faults: Sequence[tuple[Keys, str]] = ()


class CutShort(OgiError):
    """A fault of the machine that stopped a job. The job adds how to carry on."""


def error_at(*faults: tuple[Keys, str]) -> OgiError:
    """Return an error whose causes a spec can place at their lines."""
    error = OgiError("\n".join(cause for _, cause in faults))
    error.faults = faults
    return error


class OgiWarning(UserWarning):
    """Something to know about results, such as that they are unfinished."""


class BadReturn(Exception):
    """A user's function returned what ogi cannot use.

    The message continues a sentence that starts with its name.
    """


def suggestion(word: str, choices: Iterable[str]) -> str:
    """Return the end of a message about an unknown word: a likely choice, or else all of them."""
    by_folded = {choice.casefold(): choice for choice in choices}
    close = [choice for choice in by_folded if choice.startswith(f"{word.casefold()}_")]
    if len(close) != 1:
        close = get_close_matches(word.casefold(), by_folded, n=1)
    if close:
        return f"did you mean '{by_folded[close[0]]}'?"
    if by_folded:
        return f"the choices are {listed(list(by_folded.values()), _MOST_CHOICES)}"
    return "there are none to choose from"


def refuse_unknown(names: Iterable[str], known: Collection[str], complaint: str) -> None:
    """Refuse any name that is not known. `complaint` has braces where the name goes."""
    for name in names:
        if name not in known:
            raise OgiError(f"{complaint.format(name)}; {suggestion(name, known)}")


def warn(*notes: str) -> None:
    """Issue each note as a warning, at the nearest line that is the user's."""
    level = 1
    for frame, _ in traceback.walk_stack(sys._getframe()):
        if frame.f_globals.get("__name__", "").partition(".")[0] not in ("ogi", "contextlib"):
            break
        level += 1
    for note in notes:
        warnings.warn(note, OgiWarning, stacklevel=level)


def as_labels(labels: Any) -> list[str]:
    """Return the names that were given, whether as a collection or as a single one."""
    if isinstance(labels, str) or not isinstance(labels, Iterable):
        return [str(labels)]
    return [str(label) for label in labels]
