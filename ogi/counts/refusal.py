"""A refusal of a file, with options that may settle it. Each is tried before it is named."""

from collections import deque
from collections.abc import Callable, Iterable
from typing import Any

from ogi.common.errors import OgiError
from ogi.common.words import option

Hint = dict[str, Any]  # Changes to the options of the file.
_MOST_HINTS = 3
_MOST_TRIES = 30
_MOST_CHANGES_IN_A_ROW = 3


class Refusal(OgiError):
    """The file cannot be read with these options, but perhaps with one of these changes."""

    def __init__(self, cause: str, hints: Iterable[Hint] = ()) -> None:
        super().__init__(cause)
        self.hints = list({str(hint): hint for hint in hints}.values())


def working_hints(refusal: Refusal, read: Callable[[Hint], object]) -> list[Hint]:
    """Return a few of the hints with which `read` succeeds.

    A hint that leads to another refusal is joined with that one's hints, and shorter ones come
    first.
    """
    waiting = deque((hint, 1) for hint in refusal.hints)
    working: list[Hint] = []
    longest = _MOST_CHANGES_IN_A_ROW
    for _ in range(_MOST_TRIES):
        if not waiting or len(working) == _MOST_HINTS:
            break
        hint, changes = waiting.popleft()
        if changes > longest:
            break
        try:
            read(hint)
        except Refusal as later:
            waiting += [
                (hint | more, changes + 1) for more in later.hints if not more.keys() & hint
            ]
        except OgiError:
            continue
        else:
            working.append(hint)
            longest = changes
    return working


def in_options(hint: Hint) -> str:
    """Spell a hint as the user would type it."""
    return " ".join(option(name, value) for name, value in hint.items())
