"""Tell how a file was read."""

from ogi.common.words import counted, listed
from ogi.counts.rows import Rows
from ogi.counts.sheet import Column

_MOST_LISTED_COLUMNS = 100


def account_of(rows: Rows, unused: list[Column], are_running_totals: bool) -> str:
    """Name the family, the sheet, the column of each role, and the columns that have none."""
    roles = [role for role in rows.roles.positions if role not in rows.roles.by]
    if not rows.has_periods and "period" in roles:
        roles.remove("period")
        unused = [rows.column("period"), *unused]
    used = [f"{role} from '{rows.column(role).heading}'" for role in roles]
    used += [f"a test for each '{rows.column(role).heading}'" for role in rows.roles.by]
    place = f" in the sheet '{rows.sheet.name}'" if rows.sheet.name else ""
    remarks = [f"{rows.roles.family.title} arms{place}, with {', '.join(used)}"]
    arms = rows.arms.max() + 1
    if are_running_totals:
        remarks.append("the rows were read as running totals")
    elif arms < len(rows):
        remarks.append(f"{len(rows):,} rows were summed into {counted(arms, 'arm')}")
    if unused:
        headings = listed([column.heading for column in unused], _MOST_LISTED_COLUMNS)
        remarks.append(f"these columns were not used: {headings}")
    return "; ".join(remarks)


def measure_of(rows: Rows) -> str:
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
