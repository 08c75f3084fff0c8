"""What ogi raises and warns of when the fault is in its input, not in itself."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches


class OgiError(ValueError):
    """A request that cannot be met. The message names the cause and is fit to show to a user."""

    users_frames: Sequence[tuple[str, int, str]] = ()  # If a user's code raised it: each file, line and function.


class OgiWarning(UserWarning):
    """Something to know about results, such as that they are unfinished."""


class BadReturn(Exception):
    """A user's function returned what ogi cannot use. The message continues a sentence that starts with its name."""


def suggestion(word: str, choices: Iterable[str]) -> str:
    """The end of a message about an unknown `word`: the choice that was probably meant, or else all of them."""
    by_folded = {choice.casefold(): choice for choice in choices}
    if close := get_close_matches(word.casefold(), by_folded, n=1):
        return f"did you mean '{by_folded[close[0]]}'?"
    return f"the choices are {', '.join(by_folded.values())}" if by_folded else "there are none to choose from"
