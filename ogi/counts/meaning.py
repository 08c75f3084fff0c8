"""Refuse columns that fit a layout, but that seem to mean something else."""

import re
from collections.abc import Mapping

from ogi.common import limits
from ogi.common.types import Floats
from ogi.common.words import option
from ogi.counts.columns import Roles, candidates, numeric_headings
from ogi.counts.evidence import hints_for, hints_to_name
from ogi.counts.refusal import Refusal
from ogi.counts.sheet import Sheet, folded

_SUMMARIES = {"sum", "count"}
_PER_ORDER = re.compile(r"\border\b|\baov\b")
_PLAIN_COUNTS = {"n", "count", "observations", "samples", "sample size"}


def check_meaning(sheet: Sheet, roles: Roles, named: Mapping[str, str]) -> None:
    """Refuse a reading that is likely to be wrong. A column that the user named is trusted."""
    if "arm" not in named:
        _check_arm_is_no_id(sheet, roles)
    if roles.layout.is_raw and roles.layout.roles[0] not in named:
        _check_rows_are_pulls(sheet, roles)
    if "mean" in roles.positions and "n" not in named:
        _check_mean_is_per_pull(sheet, roles)


def _check_arm_is_no_id(sheet: Sheet, roles: Roles) -> None:
    arm = sheet.columns[roles.positions["arm"]]
    rows = len(sheet.rows)
    if not (roles.layout.is_raw or folded(arm.heading) == "id") or len(arm.cells.unique()) < rows:
        return
    grouping = [column for column in roles.unused(sheet) if 1 < len(column.cells.unique()) < rows]
    if grouping:
        raise Refusal(
            f"'{arm.heading}' differs in every row while '{grouping[0].heading}' groups them; "
            f"choose with {option('arm_column')}",
            hints_for("arm", grouping),
        )


def _check_rows_are_pulls(sheet: Sheet, roles: Roles) -> None:
    others = numeric_headings(roles.unused(sheet))
    summaries = [heading for heading in others if folded(heading) in _SUMMARIES]
    if summaries:
        (role,) = roles.layout.roles
        outcome = sheet.header[roles.positions[role]]
        raise Refusal(
            f"'{outcome}' would be read as the outcome of one pull, "
            f"but '{summaries[0]}' suggests that each row sums up many; "
            f"only if it does not, use {option(f'{role}_column', outcome)}",
            [{"successes_column": "sum", "trials_column": "count"}],
        )


def _check_mean_is_per_pull(sheet: Sheet, roles: Roles) -> None:
    mean = sheet.header[roles.positions["mean"]]
    count = sheet.header[roles.positions["n"]]
    if _PER_ORDER.search(folded(mean)) and folded(count) not in _PLAIN_COUNTS:
        orders = candidates(sheet.header, {}).get("orders", [])
        raise Refusal(
            f"'{mean}' is a mean for each order, but '{count}' does not count orders; "
            "give the visitors, the orders and the total revenue instead",
            hints_to_name("n", [sheet.header[position] for position in orders]),
        )


def check_spread(sheet: Sheet, roles: Roles, sds: Floats | None) -> None:
    """Refuse amounts that show no spread in any arm."""
    if not roles.family.has_noise_sd or (sds is not None and (sds >= limits.SMALLEST_SD).any()):
        return
    amounts = sheet.header[roles.positions[roles.layout.roles[0]]]
    others = roles.unused(sheet)
    raise Refusal(
        f"'{amounts}' was taken as an amount, so ogi needs the sd of one reward: "
        f"add a column sd or a column of orders, or use {option('noise_sd')}",
        [*hints_for("successes", others), *hints_for("orders", others)],
    )
