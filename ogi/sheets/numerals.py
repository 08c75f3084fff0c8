"""Numbers as spreadsheets write them, with either decimal mark and with thousands separators."""

import re
from collections.abc import Iterable

from ogi.errors import OgiError

MARKS = {".": ",", ",": "."}


def reading(cell: str, decimal: str) -> float | None:
    """The number that `cell` is if `decimal` is the decimal mark."""
    text, group = cell.replace("−", "-"), rf"[{MARKS[decimal]}\s'’_]"
    whole = rf"\d*|[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}}"  # The last is 12,34,567.
    match = re.fullmatch(rf"([+-]?(?:{whole}))(?:[{decimal}](\d*))?([eE][+-]?\d+)?", text)
    if not match or not re.search(r"\d", match[1] + (match[2] or "")):
        return None
    return float(f"{re.sub(group, '', match[1])}.{match[2] or ''}{match[3] or ''}")


def decimal_mark(cells: Iterable[tuple[int, str, bool]], delimiter: str, advice: str) -> str:
    """The mark that the whole file uses, from each cell's row, text, and whether it is a count.

    A cell such as 0,5 or 1,234.5 settles it. Cells such as 1,234 do not, and are refused unless the delimiter does.
    """
    proofs: dict[str, tuple[int, str]] = {}
    doubts: dict[str | None, tuple[int, str]] = {}
    for row, cell, is_count in cells:
        readings = {mark: number for mark in MARKS if (number := reading(cell, mark)) is not None}
        if len(readings) == 1:
            proofs.setdefault(next(iter(readings)), (row, cell))
        elif len(set(readings.values())) == 2:
            doubts.setdefault(_presumed_mark(cell, is_count, delimiter), (row, cell))
    if len(proofs) == 2:
        (row, cell), (other_row, other) = sorted(proofs.values())
        raise OgiError(f"row {row} has '{cell}' but row {other_row} has '{other}'; use one decimal mark throughout")
    if not proofs and (None in doubts or len(doubts) > 1):
        row, cell = doubts.get(None) or min(doubts.values())
        raise OgiError(f"row {row}: '{cell}' could be {reading(cell, '.'):g} or {reading(cell, ','):g}; {advice}")
    return next(iter(proofs or doubts), None) or "."


def _presumed_mark(cell: str, is_count: bool, delimiter: str) -> str | None:
    """Commas part the cells only where the decimal mark is a point, and semicolons mostly where it is a comma."""
    if delimiter == ",":
        return "." if "." in cell or is_count else None
    if is_count:
        return None
    usual = "," if delimiter == ";" else "."
    return usual if usual in cell else None
