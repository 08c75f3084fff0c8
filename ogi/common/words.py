"""Read names as users type them, and write values as messages show them."""

import re
import shlex
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import groupby
from typing import Any


def canonical(name: Any) -> Any:
    """Return `Bayes-UCB` as `bayes_ucb`."""
    if isinstance(name, str):
        return re.sub(r"[\s-]+", "_", name.strip().casefold())
    return name


def in_words(name: str, value: object) -> str:
    if isinstance(value, float):
        return f"{name} {value:.12g}"
    return f"{name} {value}"


def counted(number: int, noun: str) -> str:
    if number == 1:
        return f"{number:,} {noun}"
    return f"{number:,} {noun}s"


def listed(items: list[Any], most: int = 5) -> str:
    words = ", ".join(map(str, items[:most]))
    if len(items) > most:
        words += f" and {len(items) - most:,} more"
    return words


Spelling = Callable[[str, Any], str]  # It is given an option's name, and its value or None.


def as_keyword(name: str, value: Any) -> str:
    if value is None:
        return f"`{name}`"
    return f"`{name}={value!r}`"


def quoted(text: str) -> str:
    """Quote an argument for this system's shell. cmd.exe takes no single quotes."""
    if sys.platform != "win32":
        return shlex.quote(text)
    if re.fullmatch(r"[\w.=:/\\+-]+", text):
        return text
    doubled = re.sub(r'(\\+)(?="|$)', r"\1\1", text)  # These would escape a quote.
    return '"' + doubled.replace('"', '""') + '"'


def _quoted_for_powershell(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def as_flag(name: str, value: Any) -> str:
    flag = f"--{name.replace('_', '-')}"
    if value is None or value is True:
        return flag
    if value is False:
        return flag.replace("--", "--no-")
    if isinstance(value, dict):
        value = " ".join(f"{key}={item}" for key, item in value.items())
    texts = [str(item) for item in (value if isinstance(value, list) else [value])]
    words = " ".join(f"{flag} {quoted(text)}" for text in texts)
    # PowerShell reads these two inside double quotes, so no quoting suits both shells.
    if sys.platform == "win32" and re.search("[$`]", words):
        literal = " ".join(f"{flag} {_quoted_for_powershell(text)}" for text in texts)
        words += f" (in PowerShell, {literal})"
    return words


_spelling = ContextVar[Spelling]("spelling", default=as_keyword)


@contextmanager
def options_spelt(spelling: Spelling) -> Iterator[None]:
    """Have the messages that are made inside this block spell their options in this way."""
    token = _spelling.set(spelling)
    try:
        yield
    finally:
        _spelling.reset(token)


def option(name: str, value: Any = None) -> str:
    """Spell an option for a message, in the way that the user would type it."""
    return _spelling.get()(name, value)


def key_words(key: str) -> str:
    """Put a dotted key in words, so that `means.1` is "arm 1's mean"."""
    first, *rest = key.replace("_", " ").split(".")
    if first in ("world", "policies") and rest:
        return rest[-1]
    if rest and rest[0].isdecimal():
        arm = rest.pop(0)
        first = f"arm {arm}'s {first.removesuffix('s')}"
    return " ".join([first, *rest])


def swept_words(values: Mapping[str, Any]) -> str:
    """Put swept values in words. Keys that would read alike stay as they were typed."""
    names = [key_words(key) for key in values]
    if len(set(names)) < len(names):
        names = list(values)
    words = [value_words(value, is_nested=len(values) > 1) for value in values.values()]
    return ", ".join(f"{name} {value}" for name, value in zip(names, words, strict=True))


def value_words(value: Any, is_nested: bool = False) -> str:
    """Put a swept value in words. A list or a mapping is stored as its YAML."""
    if not (isinstance(value, str) and value.startswith(("[", "{"))):
        return str(value)
    import yaml  # Not at the top, since the core imports this module.

    try:
        return _nested_words(yaml.load(value, yaml.BaseLoader), is_nested)
    except yaml.YAMLError:  # It is a user's own text.
        return value


def _nested_words(value: Any, is_nested: bool) -> str:
    if isinstance(value, dict):
        items = [
            f"{'' if key == 'name' else key} {_nested_words(item, True)}".strip()
            for key, item in value.items()
        ]
    elif isinstance(value, list):
        items = with_repeats_counted(_nested_words(item, True) for item in value)
    else:
        return str(value)
    words = ", ".join(items) or "default"
    return f"({words})" if is_nested else words


def with_repeats_counted(words: Iterable[str]) -> list[str]:
    """Write three or more equal neighbours once, as in "0.85 (7 times)"."""
    counted_words = []
    for word, equals in groupby(words):
        times = len(list(equals))
        counted_words += [f"{word} ({times:,} times)"] if times > 2 else [word] * times
    return counted_words
