"""A table may come from a path, an open file, or anything that pandas takes as a table."""

from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from ogi.common import limits
from ogi.common.errors import OgiError
from ogi.common.files import decoded, read_bytes, read_stream
from ogi.common.words import option
from ogi.counts.delimited import read_delimited
from ogi.counts.sheet import Column, Likeness, Sheet, sheet_of, typed_column
from ogi.counts.workbook import WORKBOOK_STARTS, WORKBOOK_SUFFIXES, read_workbook


def _is_stream(source: Any) -> bool:
    return callable(getattr(source, "read", None))


def name_of(source: Any) -> str:
    if isinstance(source, str | PathLike):
        return str(Path(source).expanduser())
    return "the input" if _is_stream(source) else "the table"


def read_sheets(
    source: Any, likeness: Likeness, encoding: str | None = None, sheet: str | None = None
) -> list[Sheet]:
    """Return the source's sheets. Only a workbook can have more than one."""
    name = name_of(source)
    if isinstance(source, str | PathLike):
        content = read_bytes(Path(name), limits.SHEET_BYTES)
        if name.lower().endswith(WORKBOOK_SUFFIXES):
            return read_workbook(content, likeness, sheet)
    elif _is_stream(source):
        content = read_stream(source, name, limits.SHEET_BYTES)
        if content[:4] in WORKBOOK_STARTS:
            return read_workbook(content, likeness, sheet)
    else:
        return [_from_table(source)]
    if isinstance(content, str):
        return [read_delimited(content, likeness)]
    advice = f"save it as CSV UTF-8, or name its encoding, as in {option('encoding', 'cp1252')}"
    return [read_delimited(decoded(content, name, encoding, advice), likeness)]


def _from_table(source: Any) -> Sheet:
    if source is None:  # pandas would take it for an empty table.
        raise OgiError("None is neither a path nor a table")
    try:
        frame = source.to_pandas() if hasattr(source, "to_pandas") else pd.DataFrame(source)
    except (TypeError, ValueError) as error:
        raise OgiError(f"this is neither a path nor a table: {error}") from None
    columns: list[Column] = []
    date_index = None
    for level, name in enumerate(frame.index.names):
        labels = frame.index.get_level_values(level)
        is_row_number = name is None and pd.api.types.is_integer_dtype(labels)
        if not is_row_number and name not in list(frame.columns):
            if isinstance(labels, pd.DatetimeIndex | pd.PeriodIndex):
                date_index = len(columns)
            columns.append(typed_column(name or "index", labels.to_series()))
    for heading, cells in frame.items():
        if isinstance(heading, tuple):
            heading = " ".join(map(str, heading))
        columns.append(typed_column(heading, cells))
    return sheet_of(columns, header_row=1)._replace(date_index=date_index)
