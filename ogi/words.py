"""Names as users type them, and values as labels show them."""

import re
from typing import Any


def canonical(name: Any) -> Any:
    """`Bayes-UCB` as `bayes_ucb`."""
    return re.sub(r"[\s-]+", "_", name.strip().casefold()) if isinstance(name, str) else name


def in_words(name: str, value: object) -> str:
    return f"{name} {value:.12g}" if isinstance(value, float) else f"{name} {value}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def listed(items: list[Any], most: int = 5) -> str:
    return ", ".join(map(str, items[:most])) + (f" and {len(items) - most:,} more" if len(items) > most else "")
