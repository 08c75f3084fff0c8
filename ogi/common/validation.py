"""Validation of users' values: pydantic for single values and models, `checked` for arrays."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from functools import cache
from typing import Annotated, Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
)

from ogi.common import limits
from ogi.common.errors import Keys, OgiError, error_at, suggestion
from ogi.common.words import canonical

Shape = Annotated[float, Field(ge=limits.SMALLEST_SHAPE, le=limits.LARGEST_SHAPE)]
Reward = Annotated[float, Field(ge=-limits.LARGEST_REWARD, le=limits.LARGEST_REWARD)]
Sd = Annotated[float, Field(ge=limits.SMALLEST_SD, le=limits.LARGEST_REWARD)]
Share = Annotated[float, Field(ge=0, le=1)]


class Strict(BaseModel):
    """A strict model is immutable, and refuses unknown keys and numbers that are not finite."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def checked(
    name: str, values: ArrayLike, low: float, high: float, wanted: str | None = None
) -> NDArray[np.float64]:
    """Return the values as floats, or refuse any that are not from low to high."""
    try:
        array = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError):
        raise OgiError(f"{name} must be a number or an array of numbers, not {values!r}") from None
    outside = array[~((array >= low) & (array <= high))]
    if outside.size:
        wanted = wanted or f"from {low:g} to {high:g}"
        raise OgiError(f"{name} must be {wanted}, not {outside[0]:.15g}")
    return array


def whole(name: str, values: ArrayLike, low: float, high: float) -> NDArray[np.float64]:
    """Return the values as floats, or refuse any that are not whole and in range."""
    wanted = f"a whole number from {low:,.0f} to {high:,.0f}"
    array = checked(name, values, low, high, wanted)
    fractions = array[array % 1 != 0]
    if fractions.size:
        raise OgiError(f"{name} must be {wanted}, not {fractions[0]:.15g}")
    return array


_WANTED = {
    "float_parsing": "a number",
    "float_type": "a number",
    "finite_number": "a finite number",
    "int_parsing": "a whole number",
    "int_type": "a whole number",
    "int_from_float": "a whole number",
    "bool_parsing": "true or false",
    "bool_type": "true or false",
    "string_type": "text (put it in quotes)",
    "list_type": "a list",
    "dict_type": "a mapping, such as {key: value}",
    "model_type": "a mapping, such as {key: value}",
}
_COMPARISONS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}


def whole_number(value: Any) -> Any:
    """Return `1e6` and `100_000` as integers. Anything else is left for pydantic to judge."""
    if isinstance(value, str):
        if re.fullmatch(r"\s*\d{1,3}\.000\s*", value):
            raise ValueError(f"'{value}' is ambiguous; write whole numbers without a point")
        with suppress(InvalidOperation):
            number = Decimal(value)
            if number.is_finite() and number == number.to_integral_value():
                if number.adjusted() < 30:
                    return int(number)
                return 10**30
    return value


def _one_line(text: str) -> str:
    categories = {unicodedata.category(character) for character in text}
    if not text.strip() or categories & {"Cc", "Cs", "Zl", "Zp"}:
        raise ValueError("it must be one line of printable text")
    return text


def _folder_name(name: str) -> str:
    if re.search(r'[/\\:*?"<>|]|^[. ]|[. ]$', name) or len(name.encode()) > 200:
        raise ValueError(
            f"'{name}' must be a plain folder name: no / \\ : "
            '* ? " < > |, and no dot at either end'
        )
    if re.fullmatch(r"(con|prn|aux|nul|(com|lpt)[1-9¹²³]) *(\..*)?", name, re.IGNORECASE):
        raise ValueError(f"'{name}' is a device on Windows, where no folder can have that name")
    return name


@cache
def count(low: int, high: int) -> Any:
    return Annotated[int, Field(ge=low, le=high), BeforeValidator(whole_number)]


@cache
def between(low: float, high: float) -> Any:
    return Annotated[float, Field(ge=low, le=high, allow_inf_nan=False)]


def one_of(names: Iterable[str]) -> Any:
    """Return the type of one of these names, in any letter case, and with - for _."""
    return Annotated[Literal[tuple(names)], BeforeValidator(canonical)]


Title = Annotated[str, Field(max_length=2 * limits.LABEL_LENGTH), AfterValidator(_one_line)]
Label = Annotated[str, Field(max_length=limits.LABEL_LENGTH), AfterValidator(_one_line)]
Name = Annotated[Label, AfterValidator(_folder_name)]


def dotted(keys: Keys) -> str:
    return ".".join(map(str, keys))


def validated(value: Any, kind: Any, *keys: str | int, also_known: Iterable[str] = ()) -> Any:
    """Check and convert the value under these keys. `also_known` keys may be suggested too."""
    try:
        return _adapter(kind).validate_python(value)
    except ValidationError as failure:
        faults = []
        for error in failure.errors():
            place = (*keys, *error["loc"])
            if error["type"] == "extra_forbidden":
                (model,) = get_args(kind) or [kind]
                faults.append(unknown_key(place, [*model.model_fields, *also_known]))
            else:
                faults.append((place, _cause(dotted(place), error)))
        raise error_at(*faults) from None


def one_or_many(value: Any, kind: Any, *keys: str | int) -> list[Any] | None:
    """Check a value or a list of values, and return a list. None stays None."""
    if not isinstance(value, list):
        return None if value is None else [validated(value, kind, *keys)]
    if not 1 <= len(value) <= limits.ARMS:
        raise OgiError(
            f"{dotted(keys)} must list from 1 to {limits.ARMS:,} values, not {len(value):,}"
        )
    return validated(value, list[kind], *keys)


def unknown_key(keys: Keys, known: Iterable[str]) -> tuple[Keys, str]:
    within = f" in {dotted(keys[:-1])}" if keys[:-1] else ""
    return keys, f"unknown key '{keys[-1]}'{within}; {suggestion(str(keys[-1]), known)}"


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def _cause(name: str, error: Any) -> str:
    context = error.get("ctx", {})
    given = error["input"]
    if given is not None:
        shown = f"{given!s:.60}"
    else:
        shown = "empty"
    if error["type"] == "missing":
        return f"{name} is missing"
    if error["type"] == "value_error":
        return f"{name}: {context['error']}"
    if error["type"] == "literal_error":
        choices = re.findall(r"'([^']+)'", context["expected"])
        return f"{name} cannot be '{shown}'; {suggestion(shown, choices)}"
    for comparison, words in _COMPARISONS.items():
        if comparison in context:
            bound = context[comparison]
            style = "," if isinstance(bound, int) else ".12g"
            return f"{name} must be {words} {bound:{style}}, not {shown}"
    if "max_length" in context:
        return f"{name} is longer than the limit of {context['max_length']:,}"
    if error["type"] in _WANTED:
        return f"{name} must be {_WANTED[error['type']]}, not {shown}"
    return f"{name}: {error['msg']}"
