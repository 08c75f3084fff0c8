"""What a file's headings say about its measure."""

import re

from ogi.counts.rows import Rows
from ogi.counts.sheet import Column, folded, words_of

_WORSE_IF_MORE = re.compile("(defect|error|incident)s?")
_PEOPLE = re.compile(r"\b(visitors?|users?|participants?|people|patients?|customers?)\b")


def measure_of(rows: Rows) -> str:
    """Name the measure, as in "clicks per view"."""
    layout = rows.roles.layout
    outcome, *pulls = (rows.column(role).heading for role in layout.roles)
    if not layout.totals:
        return "the mean"
    if layout.roles[0] == "failures":
        return f"the share without {outcome}"
    if layout.is_raw or layout.roles[0] == "mean":
        return outcome
    unit = "pull" if "failures" in layout.roles or len(pulls[0]) == 1 else pulls[0]
    return f"{outcome} per {unit.removesuffix('s')}"


def is_lower_better(rows: Rows) -> bool:
    outcome = rows.roles.layout.roles[0]
    is_harm = _WORSE_IF_MORE.fullmatch(folded(rows.column(outcome).heading))
    return outcome != "failures" and bool(is_harm)


def counts_people(rows: Rows) -> bool:
    """Tell whether each pull is a person. Sessions and impressions vary by more than chance."""
    layout = rows.roles.layout
    if not layout.is_raw:
        return "failures" not in layout.roles[1:] and _names_people(rows.column(layout.roles[1]))
    return any(
        _names_people(column) and len(column.cells.unique()) == len(rows)
        for column in rows.roles.unused(rows.sheet)
    )


def _names_people(column: Column) -> bool:
    return bool(_PEOPLE.search(" ".join(words_of(column.heading))))
