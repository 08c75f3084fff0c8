"""Read a spreadsheet of published mean regrets, under the default priors."""

import math
from pathlib import Path
from typing import NamedTuple

from ogi.common.errors import OgiError, suggestion
from ogi.common.words import canonical
from ogi.core.families.registry import FAMILIES
from ogi.counts.numerals import decimal_mark, numbers
from ogi.counts.sheet import Sheet
from ogi.counts.sources import read_sheets

_COUNTS = ("arms", "horizon")
_NUMBERS = (*_COUNTS, "regret", "se")
_COLUMNS = ("family", "policy", *_NUMBERS)


class Case(NamedTuple):
    family: str
    arms: int
    horizon: int
    policy: str
    # The row's other cells, by heading. Some may be parameters.
    others: tuple[tuple[str, str], ...] = ()


class Value(NamedTuple):
    regret: float
    se: float


Published = dict[Case, Value]


def read_published(path: Path) -> Published:
    try:
        sheets = read_sheets(path, _likeness)
        return _values(max(sheets, key=lambda sheet: _likeness(sheet.header)))
    except OgiError as error:
        raise OgiError(str(error) if str(path) in str(error) else f"{path}: {error}") from None


def _likeness(header: list[str]) -> tuple[bool, int]:
    known = len({canonical(heading) for heading in header}.intersection(_COLUMNS))
    return known == len(_COLUMNS), known


def _values(sheet: Sheet) -> Published:
    header = [canonical(column.heading) for column in sheet.columns]
    for name in _COLUMNS:
        if header.count(name) != 1:
            raise OgiError(f"there must be one column '{name}', not {header.count(name)}")
    if not len(sheet.rows):
        raise OgiError("there are no values under the header")
    columns = dict(zip(header, sheet.columns, strict=True))
    decimal = decimal_mark(sheet, [(columns[name], name in _COUNTS) for name in _NUMBERS])
    values = {name: numbers(column, decimal).tolist() for name, column in columns.items()}
    published: Published = {}
    for at, row in enumerate(sheet.rows):
        family = canonical(columns["family"].at(at))
        policy = canonical(columns["policy"].at(at))
        if family not in FAMILIES:
            raise OgiError(
                f"row {row}: the family cannot be {family!r}; {suggestion(family, FAMILIES)}"
            )
        if not policy:
            raise OgiError(f"row {row}: the policy is empty")
        arms, horizon, regret, se = (
            _number(row, name, columns[name].at(at), values[name][at]) for name in _NUMBERS
        )
        cells = {
            name: column.at(at)
            for name, column in columns.items()
            if name not in _COLUMNS and column.at(at)
        }
        others = tuple(
            (name, cell if math.isnan(number := values[name][at]) else f"{number:.15g}")
            for name, cell in cells.items()
        )
        case = Case(family, int(arms), int(horizon), policy, others)
        if case in published:
            raise OgiError(f"row {row} repeats an earlier row's family, arms, horizon and policy")
        published[case] = Value(regret, se)
    return published


def _number(row: int, column: str, cell: str, number: float) -> float:
    if column == "se" and not cell:
        return math.nan  # None was published.
    if not 0 < number < math.inf or (column in _COUNTS and not number.is_integer()):
        if column in _COUNTS:
            kind = "whole number"
        else:
            kind = "number"
        raise OgiError(f"row {row}: {column} is {cell!r}, but it must be a {kind} above 0")
    return number
