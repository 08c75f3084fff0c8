"""A CSV file as a header and rows, wherever the header stands and whatever parts the cells."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from ogi import limits
from ogi.errors import OgiError

_DELIMITERS, _HEADER_WITHIN = ",;\t|", 50


class Sheet(NamedTuple):
    delimiter: str
    header: list[str]
    rows: dict[int, list[str]]  # By their numbers in a spreadsheet, without the blank ones.


def read_sheet(text: str, likeness: Callable[[list[str]], tuple[bool, int]]) -> Sheet:
    """The header is the row near the top, under any delimiter, that has the highest `likeness`."""
    if "\0" in text:
        raise OgiError("this is not a text file; save it as CSV UTF-8")
    lines = io.StringIO(text, newline="").readlines()
    tops = [
        ((likeness(cells), sum(map(bool, cells))), delimiter, number)
        for delimiter in _DELIMITERS
        for number, cells in enumerate(islice(_rows(lines, delimiter, strict=False), _HEADER_WITHIN))
    ]
    if not text.strip():
        raise OgiError("the file is empty")
    _, delimiter, start = max(tops, key=lambda top: top[0])
    rows: dict[int, list[str]] = {}
    for number, cells in enumerate(_rows(lines, delimiter, strict=True), 1):
        if number > start and any(cells):
            rows[number] = cells
        if len(rows) > limits.ARMS_FILE_ROWS + 1:
            raise OgiError(f"there are more rows than the limit of {limits.ARMS_FILE_ROWS:,}")
    if start + 1 not in rows:
        raise OgiError("the file has no header")
    header = rows.pop(start + 1)
    lengths = {len(cells) for cells in islice(rows.values(), 20)}
    for number, cells in rows.items():
        if _overflows(header, cells, delimiter, lengths):
            raise OgiError(
                f"row {number} has more cells than the header: {delimiter.join(cells)}; "
                f"put quotes around any name or number with '{delimiter}' in it"
            )
    return Sheet(delimiter, header, {number: cells + [""] * len(header) for number, cells in rows.items()})


def _rows(lines: list[str], delimiter: str, strict: bool) -> Iterator[list[str]]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    start = 0
    try:
        for cells in reader:
            if strict and reader.line_num > start + 1:
                _check_quotes(lines[start : reader.line_num], delimiter)
            yield [cell.strip().strip("\u200b\ufeff") for cell in cells]
            start = reader.line_num
    except csv.Error as error:
        if strict:
            raise OgiError(f"line {start + 1}: {error}") from None


def _check_quotes(lines: list[str], delimiter: str) -> None:
    """A quote left open swallows the rows after it, so a row of several lines must be quoted by the book."""
    try:
        next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        raise csv.Error("a quote is never closed") from None


def _overflows(header: list[str], cells: list[str], delimiter: str, lengths: set[int]) -> bool:
    """Whether an unquoted delimiter, as in 1,234, has pushed cells to the right."""
    if any(cells[len(header) :]):
        return True
    if delimiter != ",":
        return False
    named = max(position for position, heading in enumerate(header) if heading) + 1
    split = any(re.fullmatch(r"\d{1,3},\d{3}(\.\d+)?", f"{left},{right}") for left, right in pairwise(cells))
    longer = len(cells) > max(min(lengths), len(header))
    return any(cell.isdecimal() for cell in cells[named:]) or (split and longer)
