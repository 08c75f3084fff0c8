"""Read numbers as spreadsheets write them, with either decimal mark."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ogi.common.errors import OgiError
from ogi.common.types import Floats, Mask
from ogi.common.words import option
from ogi.counts.sheet import Column, Sheet

_OTHER_MARK = {".": ",", ",": "."}
_SPACES = " \u00a0\u202f\u2009"
_CURRENCIES = "$€£¥₹"


def number_pattern(decimal: str) -> str:
    group = f"[{_OTHER_MARK[decimal]}{_SPACES}'’_]"
    money = f"[{_CURRENCIES}{_SPACES}]*"
    in_thousands = rf"[1-9]\d{{0,2}}(?:{group}\d{{3}})+"
    in_lakhs = rf"[1-9]\d?(?:{group}\d\d)+{group}\d{{3}}"
    fraction = rf"(?:[{decimal}]\d*)?"
    grouped = rf"(?:{in_thousands}|{in_lakhs}){fraction}"
    ungrouped = rf"(?:\d+{fraction}|[{decimal}]\d+)(?:e[+-]?\d+)?"
    return rf"{money}[-+−]?{money}(?:{grouped}|{ungrouped}){money}"


def in_usual_digits(column: Column) -> Column:
    """Other scripts have digits of their own."""
    if pc.all(pc.string_is_ascii(column.cells)).as_py() is not False:
        return column
    usual = [
        re.sub(r"\d", lambda digit: str(int(digit[0])), cell) for cell in column.cells.to_pylist()
    ]
    return Column(column.heading, pc.replace_substring(pa.array(usual), "．", "."))


def numbers(column: Column, decimal: str) -> Floats:
    """Return each cell's number. Yes or true is 1, no or false is 0, and anything else is NaN."""
    if column.stored_numbers is not None:
        stored = column.stored_numbers
        values = stored
        if np.isnan(stored).any():
            values = np.where(np.isnan(stored), numbers(column.written(), decimal), stored)
        return np.where(np.isinf(values), np.nan, values)
    if pc.all(pc.ascii_is_decimal(column.cells)).as_py():
        return np.array(column.cells.cast("float64"))
    encoded = column.cells.dictionary_encode()
    distinct = in_usual_digits(Column("", encoded.dictionary))
    return _parsed(distinct, decimal)[np.asarray(encoded.indices)]


def _parsed(column: Column, decimal: str) -> Floats:
    is_number = column.matches(number_pattern(decimal))
    plain = pc.replace_substring_regex(column.cells.filter(is_number), rf"[^\deE{decimal}−-]", "")
    plain = pc.replace_substring(pc.replace_substring(plain, decimal, "."), "−", "-")
    values = np.full(len(column.cells), np.nan)
    values[is_number] = plain.cast("float64")
    values[column.matches("true|yes|y|t")] = 1.0
    values[column.matches("false|no|n|f")] = 0.0
    return values


def is_numeric(column: Column) -> bool:
    """Tell whether most of the column's first cells are numbers, with either decimal mark."""
    top = in_usual_digits(Column("", column.cells[:100]))
    number = f"(?:{number_pattern('.')}|{number_pattern(',')}) ?%?|true|false|yes|no"
    return bool(2 * top.matches(number).sum() > top.filled().sum())


class _Cell(NamedTuple):
    row: int
    text: str


def decimal_mark(
    sheet: Sheet,
    columns: Iterable[tuple[Column, bool]],
    fits: Callable[[str], bool] = lambda mark: True,
) -> str:
    """Return the mark that the whole file uses, from each column and whether it holds counts.

    A cell such as 0,5 or 1,234.5 settles it. Cells such as 1,234 do not. They are refused unless
    the delimiter settles it, or only one mark `fits`: 4 impressions cannot give 120 clicks.
    """
    proofs: dict[str | None, _Cell] = {}  # Each is kept under the mark that it points to.
    doubts: dict[str | None, _Cell] = {}
    for column, is_count in columns:
        column = column.written()
        if not column.matches(".*[.,].*").any():
            continue
        usual = in_usual_digits(column)
        with_point = usual.matches(number_pattern("."))
        with_comma = usual.matches(number_pattern(","))
        for mark, proves in ((".", with_point & ~with_comma), (",", with_comma & ~with_point)):
            if proves.any():
                proofs[mark] = _first_cell(sheet, column, proves)
            is_doubtful = with_point & with_comma & column.matches(f".*[{mark}].*")
            if is_doubtful.any():
                presumed = _presumed_mark(mark, is_count, sheet.delimiter)
                doubts[presumed] = _first_cell(sheet, column, is_doubtful)

    if len(proofs) == 2:
        one, other = sorted(proofs.values())
        raise OgiError(
            f"row {one.row} has '{one.text}' but row {other.row} has '{other.text}'; "
            "use one decimal mark throughout"
        )
    if proofs or (None not in doubts and len(doubts) < 2):
        return next(iter(proofs or doubts), None) or "."
    fitting = list(filter(fits, _OTHER_MARK))
    if len(fitting) == 1:
        return fitting[0]
    cell = doubts.get(None) or next(iter(doubts.values()))
    point, comma = (numbers(Column("", pa.array([cell.text])), mark)[0] for mark in ".,")
    raise OgiError(
        f"row {cell.row}: '{cell.text}' could be {point:g} or {comma:g}; "
        f"remove the thousands separators, or give the decimal mark with {option('decimal')}"
    )


def _first_cell(sheet: Sheet, column: Column, wanted: Mask) -> _Cell:
    return _Cell(sheet.rows[wanted.argmax()], column.at(wanted.argmax()))


def _presumed_mark(sign: str, is_count: bool, delimiter: str) -> str | None:
    """Return the decimal mark that the delimiter suggests, if it suggests one.

    Commas separate cells only where the mark is a point, and semicolons mostly where it is a comma.
    """
    if delimiter == ",":
        if (sign == ".") != is_count:
            return "."
        return None
    if is_count:
        return None
    usual = "," if delimiter == ";" else "."
    if usual == sign:
        return usual
    return None
