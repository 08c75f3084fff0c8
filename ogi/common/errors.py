"""ogi raises these errors and warnings when the fault is in its input, and not in itself."""

from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches

from ogi.common.words import listed

_MOST_CHOICES = 40


class OgiError(ValueError):
    """This is a request that cannot be met.

    The message names the cause and is fit to show to a user.
    """

    # If a user's code raised it: each file, line and function.
    users_frames: Sequence[tuple[str, int, str]] = ()


class OgiWarning(UserWarning):
    """This is something to know about results, such as that they are unfinished."""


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
