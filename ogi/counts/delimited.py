"""Read text whose columns are separated by commas, semicolons, tabs or bars."""

import csv
import io
import unicodedata
from collections import deque
from collections.abc import Iterator
from itertools import islice, pairwise, takewhile, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ogi.common.errors import OgiError
from ogi.common.types import Integers, Mask
from ogi.counts.sheet import (
    BLANKS,
    TOP_ROWS,
    TOTAL,
    Column,
    Likeness,
    Sheet,
    find_header,
    sheet_of,
    text_of,
)

_DELIMITERS = ",;\t|"
_ROWS_AT_ONCE = 500  # With more, the garbage collector takes longer than the parser.
_THOUSANDS = r"\d{1,3},\d{3}(\.\d+)?"


def read_delimited(text: str, likeness: Likeness) -> Sheet:
    if not text.strip():
        raise OgiError("the file is empty")
    if "\0" in text:
        raise OgiError("this is not a text file; save it as CSV UTF-8")
    text = unicodedata.normalize("NFC", text.removeprefix("\ufeff"))
    try:
        return _parsed(text, likeness)
    except csv.Error as error:
        if "field limit" in str(error) and text.count('"') % 2 == 0:
            raise OgiError(f"a cell has over {csv.field_size_limit():,} characters") from None
        raise OgiError("a quote is never closed") from None


def _rows(text: str, delimiter: str, strict: bool = False) -> Iterator[list[str]]:
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _parsed(text: str, likeness: Likeness) -> Sheet:
    top = text[: csv.field_size_limit()]
    guesses = {
        delimiter: find_header(list(islice(_rows(top, delimiter), TOP_ROWS)), likeness)
        for delimiter in _DELIMITERS
        if delimiter in top or delimiter == ","
    }
    delimiter = max(guesses, key=guesses.__getitem__)
    header_row = 1 - guesses[delimiter].earliness

    rows = islice(_rows(text, delimiter), header_row - 1, None)
    header = [text_of(cell) for cell in next(rows, [])]
    if len(header) < 2:
        raise OgiError(
            "the header has one column; ogi reads columns that are separated by commas, "
            "semicolons, tabs or bars"
        )
    cells, widths = _columns_of(rows, len(header))
    columns = [Column(heading or "", texts) for heading, texts in zip_longest(header, cells)]
    if '"' in text and any(column.matches(r".*[\r\n].*").any() for column in columns):
        # An open quote swallows the rows after it, so such a file must follow the rules exactly.
        deque(_rows(text, delimiter, strict=True), maxlen=0)

    too_long = np.flatnonzero(_overflows(columns, widths, len(header), delimiter))
    if too_long.size > 1 and (widths[widths > 0] == len(header) + 1).all():
        raise OgiError(
            "every row has one more cell than the header, so a heading is missing, as it is over "
            f"R's row names; add one, or else put quotes around any number with {delimiter!r} in it"
        )
    if too_long.size:
        raise OgiError(
            f"row {too_long[0] + header_row + 1} has more cells than the header; "
            f"put quotes around any name or number with {delimiter!r} in it"
        )
    return sheet_of(columns, header_row)._replace(delimiter=delimiter)


def _columns_of(rows: Iterator[list[str]], headings: int) -> tuple[list[pa.Array], Integers]:
    """Return the columns and each row's width. Cells beyond the header go into one more column."""
    pieces: list[list[pa.Array]] = [[] for _ in range(headings + 1)]
    widths: list[int] = []
    while chunk := list(islice(rows, _ROWS_AT_ONCE)):
        widths += map(len, chunk)
        for row in chunk:
            if len(row) > headings:
                row[headings:] = ["".join(row[headings:])]
        by_column = zip_longest(*chunk, fillvalue="")
        for piece, cells in zip_longest(pieces, by_column, fillvalue=[""] * len(chunk)):
            piece.append(pc.utf8_trim(pa.array(cells, pa.string()), BLANKS))
    columns = [pa.chunked_array(piece, pa.string()).combine_chunks() for piece in pieces]
    return columns, np.array(widths, np.int64)


def _overflows(columns: list[Column], widths: Integers, headings: int, delimiter: str) -> Mask:
    """Find the rows in which an unquoted delimiter, as in 1,234, has pushed cells to the right."""
    overflows = columns[-1].filled() & ~columns[-1].matches(TOTAL)
    if delimiter != ",":
        return overflows
    for column in takewhile(lambda column: not column.heading, reversed(columns[1:])):
        overflows |= column.matches(r"\d+")
    usual_width = max(headings, widths[widths > 0].min(initial=10**9))
    is_long = widths > usual_width
    if is_long.any():
        for left, right in pairwise(columns):
            joined = Column("", pc.binary_join_element_wise(left.cells, right.cells, ","))
            overflows |= is_long & joined.matches(_THOUSANDS)
    return overflows
