"""Read a spreadsheet of published mean regrets."""

import math
from pathlib import Path

from ogi.common.errors import OgiError
from ogi.common.validation import validated
from ogi.common.words import canonical
from ogi.counts.numerals import decimal_mark, numbers
from ogi.counts.sheet import Sheet
from ogi.counts.sources import read_sheets
from ogi.experiments.analysis.published import Published

_COUNTS = ("arms", "horizon")
_NUMBERS = (*_COUNTS, "regret", "se")
_COLUMNS = ("family", "policy", *_NUMBERS)


def read_published(path: Path) -> dict[str, Published]:
    try:
        sheets = read_sheets(path, _likeness)
        return _rows(max(sheets, key=lambda sheet: _likeness(sheet.header)))
    except OgiError as error:
        raise OgiError(str(error) if str(path) in str(error) else f"{path}: {error}") from None


def _likeness(header: list[str]) -> tuple[bool, int]:
    known = len({canonical(heading) for heading in header}.intersection(_COLUMNS))
    return known == len(_COLUMNS), known


def _rows(sheet: Sheet) -> dict[str, Published]:
    header = [canonical(column.heading) for column in sheet.columns]
    for name in _COLUMNS:
        if header.count(name) != 1:
            raise OgiError(f"there must be one column '{name}', not {header.count(name)}")
    if not len(sheet.rows):
        raise OgiError("there are no values under the header")
    columns = dict(zip(header, sheet.columns, strict=True))
    decimal = decimal_mark(sheet, [(columns[name], name in _COUNTS) for name in _NUMBERS])
    values = {name: numbers(column, decimal).tolist() for name, column in columns.items()}
    published = {}
    for at, number in enumerate(sheet.rows):
        cells = {
            name: column.at(at) if math.isnan(values[name][at]) else values[name][at]
            for name, column in columns.items()
            if column.at(at)
        }
        try:
            row = validated(cells, Published)
        except OgiError as error:
            raise OgiError(f"row {number}: {'; '.join(str(error).splitlines())}") from None
        if row.case in published:
            raise OgiError(
                f"row {number} repeats an earlier row's family, arms, horizon and policy"
            )
        published[row.case] = row
    return published
