"""A sheet is a table of cells under a header, wherever it came from."""

import datetime
import math
import re
import unicodedata
from collections.abc import Callable
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ogi.common.types import Floats, Integers, Mask

TOP_ROWS = 50  # The header is looked for in this many rows.
_FEW_CELLS = 100
BLANKS = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\u200b\ufeff"
TOTAL = r"(grand |sub-?)?(totals?|sum|overall|summe|gesamt)(\s*[:(].*|\s+[-–].*)?"
_NUMBER_LIKE = re.compile(r"[^\w]*\d[\d\W]*")

# It says whether a row has all the headings that are needed, and how many headings it knows.
Likeness = Callable[[list[str]], tuple[bool, int]]


class Column(NamedTuple):
    """Every cell has its text. A cell that was stored as a number keeps that number too."""

    heading: str
    cells: pa.Array
    stored_numbers: Floats | None = None  # It is NaN for the other cells.

    def at(self, position: Any) -> str:
        return self.cells[int(position)].as_py()

    def filled(self) -> Mask:
        return np.asarray(pc.binary_length(self.cells)) > 0

    def matches(self, pattern: str) -> Mask:
        """Tell which cells match the pattern as a whole, in any letter case."""
        if len(self.cells) <= _FEW_CELLS:  # Arrow would take longer to compile the pattern.
            is_match = re.compile(pattern, re.IGNORECASE | re.DOTALL | re.ASCII).fullmatch
            return np.array([bool(is_match(cell)) for cell in self.cells.to_pylist()], bool)
        return np.asarray(pc.match_substring_regex(self.cells, f"(?is)^(?:{pattern})$"))

    def distinct(self) -> tuple[list[str], Integers]:
        """Return the texts in the order in which they first appear, and which one each row has."""
        return self.cells.unique().to_pylist(), self.codes()

    def codes(self) -> Integers:
        return np.asarray(self.cells.dictionary_encode().indices, np.int64)

    def taken(self, positions: Integers) -> "Column":
        if self.stored_numbers is None:
            return Column(self.heading, self.cells.take(positions))
        return Column(self.heading, self.cells.take(positions), self.stored_numbers[positions])

    def with_one_spelling(self) -> "Column":
        """Give each name its first spelling, so that Mobile and mobile are one."""
        names, codes = self.distinct()
        first: dict[str, str] = {}
        spellings = [first.setdefault(name_key(name), name) for name in names]
        if spellings == names:
            return self
        return Column(self.heading, pa.array(spellings).take(codes))

    def written(self) -> "Column":
        """Return the column with only the cells that were stored as text."""
        if self.stored_numbers is None:
            return self
        return Column(self.heading, pc.if_else(np.isnan(self.stored_numbers), self.cells, ""))


class Sheet(NamedTuple):
    """A sheet has no blank rows, so each row keeps the number that a spreadsheet would show."""

    columns: list[Column]
    rows: Integers
    header_row: int = 1
    delimiter: str = ","
    name: str | None = None  # Only the sheets of a workbook have names.
    hides_merges: bool = False  # Whether an empty cell may be part of a merged one.
    date_index: int | None = None  # The column that was a DataFrame's index of dates.

    @property
    def header(self) -> list[str]:
        return [column.heading for column in self.columns]

    def where(self, wanted: Mask) -> "Sheet":
        return self if wanted.all() else self.taken(np.flatnonzero(wanted))

    def taken(self, positions: Integers) -> "Sheet":
        columns = [column.taken(positions) for column in self.columns]
        return self._replace(columns=columns, rows=self.rows[positions])


def sheet_of(columns: list[Column], header_row: int) -> Sheet:
    """Make a sheet from the cells under a header, leaving out blank rows."""
    if not columns:
        return Sheet([], np.zeros(0, np.int64), header_row)
    filled = np.any([column.filled() for column in columns], axis=0)
    rows = np.arange(len(filled)) + header_row + 1
    return Sheet(columns, rows, header_row).where(filled)


def text_of(cell: Any) -> str:
    """Return a cell as a spreadsheet would show it."""
    if cell is None or cell is pd.NA or cell is pd.NaT:
        return ""
    if isinstance(cell, float | np.floating):
        return str(cell).removesuffix(".0").replace("nan", "")
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ").removesuffix(" 00:00:00")
    return unicodedata.normalize("NFC", str(cell).strip(BLANKS))


def typed_column(heading: Any, cells: pd.Series) -> Column:
    """Make a column from cells that have types, as those of a workbook or a DataFrame do."""
    if len(cells) <= _FEW_CELLS:
        return _column_of(heading, cells.tolist())
    try:
        codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    except (TypeError, NotImplementedError):  # Lists and the like cannot be hashed.
        return _column_of(heading, cells.tolist())
    return _column_of(heading, distinct.tolist()).taken(codes)


def _column_of(heading: Any, values: list[Any]) -> Column:
    texts = pa.array(map(text_of, values), pa.string())
    stored = np.array([_stored_number(value) for value in values], float)
    return Column(text_of(heading), texts, stored)


def _stored_number(cell: Any) -> float:
    if isinstance(cell, float | np.floating | Decimal) or (type(cell) is int and abs(cell) < 2**63):
        return float(cell)
    return math.nan


class HeaderGuess(NamedTuple):
    """The greater of two guesses is the likelier."""

    is_whole: bool
    score: int  # This counts known headings if the row is whole, and else words above numbers.
    known_headings: int
    filled_cells: int
    earliness: int  # Minus the row's position.


def find_header(rows: list[list[Any]], likeness: Likeness) -> HeaderGuess:
    """Find the header among the top rows. It has words where the row below has numbers."""
    texts = [[text_of(cell) for cell in row] for row in rows]
    guesses = [HeaderGuess(False, 0, 0, 0, 0)]
    below: list[bool] = []
    for position in reversed(range(len(texts))):
        cells = texts[position]
        if not any(cells):
            continue
        are_numbers = [bool(_NUMBER_LIKE.fullmatch(cell)) for cell in cells]
        triples = zip(cells, are_numbers, below, strict=False)
        words_above_numbers = sum(
            bool(cell) and not here and there for cell, here, there in triples
        )
        is_whole, known = likeness(cells)
        is_whole = is_whole and (words_above_numbers > 0 or not any(are_numbers))
        score = known if is_whole else words_above_numbers
        guesses.append(HeaderGuess(is_whole, score, known, sum(map(bool, cells)), -position))
        below = are_numbers
    return max(guesses)


def name_key(name: object) -> str:
    """Return what all the spellings of a name have in common."""
    return " ".join(unicodedata.normalize("NFKC", str(name)).casefold().split()).removesuffix(".")


def words_of(heading: str) -> list[str]:
    """Split a heading, which may be in camel case."""
    return folded(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading)).split()


def folded(heading: str) -> str:
    """Return a heading without its letter case and its punctuation."""
    return re.sub(r"[\s_.()-]+", " ", unicodedata.normalize("NFKC", heading).casefold()).strip()
