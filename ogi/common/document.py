"""A user's nested values, with the place where each was written and the problems found in them."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ogi.common.errors import Keys, OgiError
from ogi.common.validation import one_or_many, validated


class Unquoted(str):
    """A scalar without quotes, which may stand for a number."""


@dataclass
class Document:
    values: dict[str, Any]
    path: Path | None = None
    # A line, or the flag that set the value.
    places: dict[Keys, int | str] = field(default_factory=dict)
    problems: list[tuple[int | str | None, str]] = field(default_factory=list)
    users_frames: list[tuple[str, int, str]] = field(default_factory=list)
    arm_names: list[str] = field(default_factory=list)  # From a file of arms that it names.

    @property
    def folder(self) -> Path:
        """Paths in the spec are relative to this folder."""
        if self.path:
            return self.path.parent
        return Path()

    def place_of(self, keys: Keys) -> int | str | None:
        """Return the line or the flag that set these keys, or the nearest that holds them."""
        for size in range(len(keys), -1, -1):
            if keys[:size] in self.places:
                return self.places[keys[:size]]
        return None

    def complain(self, keys: Keys, cause: str) -> None:
        """Record a problem, to be raised with all the others."""
        self.problems.append((self.place_of(keys), cause))

    def attempt(self, keys: Keys, read: Callable[..., Any], *arguments: Any) -> Any:
        """Return what `read` does, or None after recording its error as problems."""
        try:
            return read(*arguments)
        except OgiError as error:
            for own_keys, cause in error.faults or [(keys, str(error))]:
                self.complain(own_keys, cause)
            self.users_frames += error.users_frames
            return None

    def read(self, key: str, kind: Any, default: Any = ...) -> Any:
        """Return a top-level value, or None if it is at fault. With no default it is required."""
        value = self.values.get(key)
        if value is not None:
            return self.attempt((key,), validated, value, kind, key)
        if default is ...:
            self.complain((key,), f"{key} is missing")
            return None
        return default

    def read_list(self, key: str, kind: Any) -> Any:
        return self.attempt((key,), one_or_many, self.values.get(key), kind, key)

    def raise_problems(self) -> None:
        """Raise all the problems at once, in the order of their lines."""
        if self.problems:
            ordered = sorted(
                dict.fromkeys(self.problems),
                key=lambda item: item[0] if isinstance(item[0], int) else 0,
            )
            error = OgiError("\n".join(self._located(place, cause) for place, cause in ordered))
            error.users_frames = self.users_frames
            raise error

    def _located(self, place: int | str | None, cause: str) -> str:
        if isinstance(place, str):
            return f"{place}: {cause}"
        if self.path:
            return f"{self.path}:{place or 1}: {cause}"
        return cause


def plain_values(value: Any) -> Any:
    """Return a copy of a spec given in Python, with lists for its tuples, ranges and arrays."""
    if callable(value):
        return value
    if isinstance(value, Mapping):
        return {str(key): plain_values(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain_values(item) for item in value]
    if isinstance(value, Path):
        return str(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    return value


def yaml_value(value: Any) -> Any:
    """Turn unquoted numbers, true and false into what they look like, for a key with no type."""
    if isinstance(value, list):
        return [yaml_value(item) for item in value]
    if isinstance(value, dict):
        return {key: yaml_value(item) for key, item in value.items()}
    if not isinstance(value, Unquoted):
        return value
    for kind in (int, float):
        with suppress(ValueError):
            return kind(value.replace(".inf", "inf"))
    return {"true": True, "false": False}.get(value.lower(), str(value))
