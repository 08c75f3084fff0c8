"""Numbers as spreadsheets write them, with either decimal mark and with thousands separators."""

import math
import re
from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray

from ogi.errors import OgiError
from ogi.sheets.sheet import Column, Sheet

_OTHER_MARK, _SPACES, _CURRENCIES = {".": ",", ",": "."}, " \u00a0\u202f\u2009", "$€£¥₹"
_WORDS = dict.fromkeys(["true", "yes", "y", "t"], "1") | dict.fromkeys(["false", "no", "n", "f"], "0")
# Cells that differ only in their non-zero digits have one shape, and are valid or doubtful alike.
_SHAPE = str.maketrans("23456789", "1" * 8)


def _pattern(decimal: str) -> re.Pattern[str]:
    group, money = f"[{_OTHER_MARK[decimal]}{_SPACES}'’_]", f"[{_CURRENCIES}{_SPACES}]*"
    whole = rf"\d*|[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}}"  # The last is 12,34,567.
    return re.compile(rf"{money}[-+−]?{money}(?=[{decimal}]?\d)(?:{whole})(?:[{decimal}]\d*)?(?:[eE][+-]?\d+)?{money}")


_PATTERNS = {mark: _pattern(mark) for mark in _OTHER_MARK}
_PLAIN = {
    mark: str.maketrans(f"{mark}−", ".-", f"{other}{_SPACES}{_CURRENCIES}'’_") for mark, other in _OTHER_MARK.items()
}


def reading(cell: str, decimal: str) -> float:
    """The number that `cell` is if `decimal` is the decimal mark, or NaN. Yes or true is 1; no or false is 0."""
    cell = _WORDS.get(cell.lower(), cell)
    return float(cell.translate(_PLAIN[decimal])) if _PATTERNS[decimal].fullmatch(cell) else math.nan


def numbers(column: Column, decimal: str) -> NDArray[np.float64]:
    return column.map(lambda cell: reading(cell, decimal))


def decimal_mark(
    sheet: Sheet, columns: Iterable[tuple[Column, bool]], advice: str, fits: Callable[[str], bool] = lambda mark: True
) -> str:
    """The mark that the whole file uses, from each column and whether it holds counts.

    A cell such as 0,5 or 1,234.5 settles it. Cells such as 1,234 do not. They are refused unless the delimiter
    settles it, or only one mark `fits`: 4 impressions cannot give 120 clicks.
    """
    proofs: dict[str | None, tuple[Column, str]] = {}
    doubts: dict[str | None, tuple[Column, str]] = {}
    for column, is_count in columns:
        for cell in {cell.translate(_SHAPE): cell for cell in reversed(column.texts)}.values():
            readings = {mark: number for mark in _OTHER_MARK if not math.isnan(number := reading(cell, mark))}
            if len(readings) == 1:
                proofs[next(iter(readings))] = column, cell
            elif len(set(readings.values())) == 2:
                doubts[_presumed_mark(cell, is_count, sheet.delimiter)] = column, cell

    def located(column: Column, cell: str) -> tuple[int, str]:
        return sheet.rows[column.map(cell.__eq__)][0], cell

    if len(proofs) == 2:
        (row, cell), (other_row, other) = sorted(located(*proof) for proof in proofs.values())
        raise OgiError(f"row {row} has '{cell}' but row {other_row} has '{other}'; use one decimal mark throughout")
    if not proofs and (None in doubts or len(doubts) > 1):
        if len(fitting := list(filter(fits, _OTHER_MARK))) == 1:
            return fitting[0]
        row, cell = located(*(doubts.get(None) or next(iter(doubts.values()))))
        raise OgiError(f"row {row}: '{cell}' could be {reading(cell, '.'):g} or {reading(cell, ','):g}; {advice}")
    return next(iter(proofs or doubts), None) or "."


def _presumed_mark(cell: str, is_count: bool, delimiter: str) -> str | None:
    """Commas part the cells only where the decimal mark is a point, and semicolons mostly where it is a comma."""
    if delimiter == ",":
        return "." if ("." in cell) != is_count else None
    if is_count:
        return None
    usual = "," if delimiter == ";" else "."
    return usual if usual in cell else None
