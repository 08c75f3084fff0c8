"""A spreadsheet of published mean regrets, under the default priors."""

import math
from pathlib import Path
from typing import NamedTuple, get_args

from ogi import limits
from ogi.errors import OgiError, suggestion
from ogi.families.setting import FamilyName
from ogi.sheets.numerals import decimal_mark, reading
from ogi.sheets.sheet import Sheet, read_sheet
from ogi.sheets.text import read_text
from ogi.words import canonical

_FAMILIES = get_args(FamilyName)
_COUNTS = ("arms", "horizon")
_NUMBERS = (*_COUNTS, "regret", "se")
_COLUMNS = ("family", "policy", *_NUMBERS)


class Case(NamedTuple):
    family: str
    arms: int
    horizon: int
    policy: str


class Value(NamedTuple):
    regret: float
    se: float


Published = dict[Case, Value]


def read_published(path: Path) -> Published:
    text = read_text(path, limits.SPEC_BYTES)
    try:
        return _values(read_sheet(text, _likeness))
    except OgiError as error:
        raise OgiError(f"{path}: {error}") from None


def _likeness(header: list[str]) -> tuple[bool, int]:
    known = len({canonical(heading) for heading in header}.intersection(_COLUMNS))
    return known == len(_COLUMNS), known


def _values(sheet: Sheet) -> Published:
    header = [canonical(heading) for heading in sheet.header]
    for column in _COLUMNS:
        if header.count(column) != 1:
            raise OgiError(f"there must be one column '{column}', not {header.count(column)}")
    if not sheet.rows:
        raise OgiError("there are no values under the header")
    rows = {row: dict(zip(header, cells, strict=False)) for row, cells in sheet.rows.items()}
    numerals = [(row, cells[column], column in _COUNTS) for row, cells in rows.items() for column in _NUMBERS]
    decimal = decimal_mark(numerals, sheet.delimiter, "remove the thousands separators")
    published: Published = {}
    for row, cells in rows.items():
        family, policy = canonical(cells["family"]), canonical(cells["policy"])
        if family not in _FAMILIES:
            raise OgiError(f"row {row}: the family cannot be {family!r}; {suggestion(family, _FAMILIES)}")
        if not policy:
            raise OgiError(f"row {row}: the policy is empty")
        arms, horizon, regret, se = (_number(row, column, cells[column], decimal) for column in _NUMBERS)
        if (case := Case(family, int(arms), int(horizon), policy)) in published:
            raise OgiError(f"row {row} repeats an earlier row's family, arms, horizon and policy")
        published[case] = Value(regret, se)
    return published


def _number(row: int, column: str, cell: str, decimal: str) -> float:
    number = reading(cell, decimal)
    if number is None or not 0 < number < math.inf or (column in _COUNTS and not number.is_integer()):
        kind = "whole number" if column in _COUNTS else "number"
        raise OgiError(f"row {row}: {column} is {cell!r}, but it must be a {kind} above 0")
    return number
