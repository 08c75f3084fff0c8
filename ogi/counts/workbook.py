"""Read the sheets of a workbook."""

import io
import math
from typing import Any, NamedTuple

import pandas as pd
from python_calamine import (
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from ogi.common.errors import OgiError, refuse_unknown
from ogi.counts.sheet import TOP_ROWS, Likeness, Sheet, find_header, sheet_of, text_of, typed_column

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # Of a zip file, and of an old .xls.
_MOST_CELLS = 2 * 10**7
_Merge = tuple[tuple[int, int], tuple[int, int]]  # The row and column of its first and last cell.


def read_workbook(content: bytes, likeness: Likeness, wanted: str | None) -> list[Sheet]:
    """Return the sheet that is wanted, or else every visible sheet that has any cells."""
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = _names_to_read(book, wanted)
        pages = [_page(book, name) for name in names]
        sheets = [_sheet(page, merges, likeness) for page, merges in pages if page.height]
    except OgiError:
        raise
    except Exception as error:  # The parsers have errors of their own for each kind of damage.
        raise OgiError(f"this workbook cannot be read ({error}); save its table as CSV") from None
    if not sheets:
        raise OgiError("the file is empty")
    return sheets


def _names_to_read(book: Any, wanted: str | None) -> list[str]:
    if wanted is not None:
        refuse_unknown([wanted], book.sheet_names, "there is no sheet '{}'")
        return [wanted]
    return [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
    ]


def _page(book: Any, name: str) -> tuple[Any, list[_Merge] | None]:
    """Return a sheet with its merged cells, which are None for .ods, where they cannot be read."""
    try:
        page = book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return book.get_sheet_by_name(name, load_merged_cells=False), None
    return page, page.merged_cell_ranges


def _grid(sheet: Any, merges: list[_Merge]) -> list[list[Any]]:
    """Return the rows. A cell that is merged downwards stands in each of its rows."""
    grid = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in merges:
        if top < len(grid) and left < len(grid[top]):
            for row in grid[top + 1 : bottom + 1]:
                row[left] = _Repeated(text_of(grid[top][left]))
    return grid


class _Repeated(NamedTuple):
    """A lower part of a merged cell. It can name an arm or a period, but is never a count."""

    text: str

    def __str__(self) -> str:
        return self.text


def _sheet(page: Any, merges: list[_Merge] | None, likeness: Likeness) -> Sheet:
    if math.prod(page.end) > _MOST_CELLS:
        raise OgiError(
            f"the sheet {page.name!r} has cells as far as row {page.end[0] + 1} and column "
            f"{page.end[1] + 1}; delete any stray ones, or save the table as CSV"
        )
    grid = _grid(page, merges or [])
    start = -find_header(grid[:TOP_ROWS], likeness).earliness
    columns = []
    for heading, *cells in zip(*grid[start:], strict=True):
        column = typed_column(heading, pd.Series(cells, dtype=object))
        assert column.stored_numbers is not None
        column.stored_numbers[[isinstance(cell, _Repeated) for cell in cells]] = math.inf
        columns.append(column)
    return sheet_of(columns, start + 1)._replace(name=page.name, hides_merges=merges is None)
