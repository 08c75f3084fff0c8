"""What a file's headings say about its measure."""

import re

from ogi.counts.rows import Rows
from ogi.counts.sheet import folded

_WORSE_IF_MORE = re.compile("(defect|error|incident)s?")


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
