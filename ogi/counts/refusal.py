"""A refusal of a file comes with options that may settle it, and each is tried before it
is named.
"""

from collections import deque
from collections.abc import Callable, Iterable
from typing import Any

from ogi.common.errors import OgiError
from ogi.common.words import option

Way = dict[str, Any]  # These are changes to the options of the file.
_MOST_WAYS = 3
_MOST_TRIES = 80
_MOST_CHANGES_IN_A_ROW = 3


class Refusal(OgiError):
    """The file cannot be read with these options, but perhaps with one of these changes."""

    def __init__(self, cause: str, ways: Iterable[Way] = ()) -> None:
        super().__init__(cause)
        self.ways = list(ways)


def working_ways(refusal: Refusal, read: Callable[[Way], object]) -> list[Way]:
    """Return a few of the ways with which `read` succeeds.

    A way that leads to another refusal is joined with that one's ways, and shorter ones come first.
    """
    waiting = deque((way, 1) for way in refusal.ways)
    working: list[Way] = []
    longest = _MOST_CHANGES_IN_A_ROW
    for _ in range(_MOST_TRIES):
        if not waiting or len(working) == _MOST_WAYS:
            break
        way, changes = waiting.popleft()
        if changes > longest:
            break
        try:
            read(way)
        except Refusal as later:
            waiting += [(way | more, changes + 1) for more in later.ways if not more.keys() & way]
        except OgiError:
            continue
        else:
            working.append(way)
            longest = changes
    return working


def in_options(way: Way) -> str:
    """Spell a way as the user would type it."""
    return " ".join(option(name, value) for name, value in way.items())
