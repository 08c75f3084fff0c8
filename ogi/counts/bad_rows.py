"""Find the rows whose numbers cannot be right, and refuse or skip them."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ogi.common import limits
from ogi.common.option_groups import FileOptions
from ogi.common.types import Mask
from ogi.common.words import option
from ogi.core.families.family import Family
from ogi.core.posteriors import Totals
from ogi.counts.columns import OUTCOMES, Roles
from ogi.counts.evidence import hints_for, looks_like
from ogi.counts.layouts import FAMILY_OF_COUNTS
from ogi.counts.refusal import Hint, Refusal
from ogi.counts.rows import MOST_SHOWN, Rows, sum_by

_MOST_SKIPPED_SHARE = 0.5
_MERGED = "merged with the cell above; give each row its own number"
_WORKBOOK_BLANK = "empty, an error or a formula that was never calculated"


class _Fault(NamedTuple):
    rows: Mask
    cause: str  # A role in braces stands for the row's cell.
    hints: Sequence[Hint] = ()


def has_bad_rows(rows: Rows) -> bool:
    return any(fault.rows.any() for fault in _faults(rows))


def without_bad_rows(rows: Rows, options: FileOptions) -> tuple[Rows, list[str]]:
    """Refuse the faults of all the rows at once, unless the user has asked to skip such rows."""
    faults = [fault for fault in _faults(rows) if fault.rows.any()]
    if not faults:
        return rows, _notes_on(rows, options)
    is_bad = np.any([fault.rows for fault in faults], axis=0)
    lines = _described(rows, faults)
    if not options.skip_bad_rows:
        hints = [hint for fault in faults for hint in fault.hints]
        if _can_spare(rows, is_bad) and not any(_MERGED in fault.cause for fault in faults):
            hints.append({"skip_bad_rows": True})
        raise Refusal("\n".join(lines), hints)
    if is_bad.all() or rows.share_of(is_bad) > _MOST_SKIPPED_SHARE:
        lines.append("these rows hold most of the pulls, so they are not skipped")
        raise Refusal("\n".join(lines))
    note = f"skipped as bad, with {rows.share_of(is_bad):.1%} of the pulls: {rows.named(is_bad)}"
    rest, notes = without_bad_rows(rows.where(~is_bad), options)
    return rest, [note, *notes]


def _can_spare(rows: Rows, is_bad: Mask) -> bool:
    """Tell whether most rows and most outcomes would remain. An unreadable one counts as 1."""
    role = rows.roles.layout.roles[0]
    outcomes = abs(np.nan_to_num(rows.values[role], nan=1.0)) * rows.column(role).filled()
    return bool(is_bad.mean() <= 0.5 and outcomes[is_bad].sum() < outcomes[~is_bad].sum())


def _described(rows: Rows, faults: list[_Fault]) -> list[str]:
    causes: dict[int, str] = {}
    for fault in faults:
        for position in np.flatnonzero(fault.rows)[: MOST_SHOWN + 1]:
            cells = {}
            for role in rows.roles.positions:
                column = rows.column(role)
                cells[role] = f"{column.heading} ({column.at(position)})".removesuffix(" ()")
            cause = fault.cause.format(**cells, name=repr(rows.column("arm").at(position)))
            causes.setdefault(position, f"row {rows.sheet.rows[position]}: {cause}")
    lines = [causes[position] for position in sorted(causes)]
    if len(lines) > MOST_SHOWN:
        return [*lines[:MOST_SHOWN], "and more rows"]
    return lines


def _notes_on(rows: Rows, options: FileOptions) -> list[str]:
    notes = []
    is_impossible = _is_impossible(rows.roles.family, rows.totals)
    if is_impossible.any():
        notes.append(
            "more outcomes than pulls are taken as late ones, "
            f"since each arm's totals are possible: {rows.named(is_impossible)}"
        )
    is_blank = np.any([~rows.column(role).filled() for role in rows.values], axis=0)
    if options.blank_is_zero and rows.sheet.name and is_blank.any():
        notes.append(
            f"check the cells that were read as 0, since each may be {_WORKBOOK_BLANK}: "
            f"{rows.named(is_blank)}"
        )
    return notes


def _faults(rows: Rows) -> Iterator[_Fault]:
    for role in rows.values:
        yield from _cell_faults(rows, role)
    if "period" in rows.roles.positions:
        yield _Fault(~rows.column("period").filled(), "{period} is empty", [{"no_periods": True}])
    if rows.roles.layout.is_raw:
        yield _outcome_fault(rows)
    elif rows.roles.layout.totals:
        yield from _total_faults(rows)


def _cell_faults(rows: Rows, role: str) -> Iterator[_Fault]:
    values = rows.values[role]
    cell = f"{{{role}}}"
    column = rows.column(role)
    hints: list[Hint] = [{"blank_is_zero": True}]
    if not column.filled().any():
        is_outcome = role in rows.roles.schema.usual_roles
        hints = hints_for(role, rows.roles.unused(rows.sheet)) if is_outcome else []
    emptiness = _WORKBOOK_BLANK if rows.sheet.name else "empty"
    yield _Fault(np.isnan(values) & ~column.filled(), f"{cell} is {emptiness}", hints)
    if column.stored_numbers is not None and rows.sheet.name:
        yield _Fault(np.isinf(column.stored_numbers), f"{cell} is {_MERGED}")
    hint = f"; {OUTCOMES}" if rows.roles.layout.is_raw else ""
    yield _Fault(np.isnan(values), f"{cell} is not a number{hint}")
    least, most = _range_of(role, rows.roles)
    yield _Fault((values < least) | (values > most), f"{cell} must be from {least:g} to {most:g}")
    if role in rows.roles.schema.whole_roles:
        yield _Fault(np.floor(values) < values, f"{cell} must be a whole number")


def _range_of(role: str, roles: Roles) -> tuple[float, float]:
    if role in roles.schema.signed_roles:
        return -limits.LARGEST_REWARD, limits.LARGEST_REWARD
    if role == "sd":
        return 0.0, limits.LARGEST_REWARD
    if role in ("alpha", "beta", "shape"):
        return limits.SMALLEST_SHAPE, limits.LARGEST_SHAPE
    return 0.0, limits.LARGEST_SHAPE


def _is_impossible(family: Family, totals: Totals) -> Mask:
    low, high = family.reward_range
    with np.errstate(invalid="ignore"):
        return (totals.reward > totals.pulls * high) | (totals.reward < totals.pulls * low)


def _outcome_fault(rows: Rows) -> _Fault:
    """Find the rows that cannot be one pull, which suggest that a column of pulls was missed."""
    family = rows.roles.family
    reward = rows.totals.reward
    is_wrong = _is_impossible(family, rows.totals)
    if family.whole_rewards:
        is_wrong |= np.floor(reward) < reward
    others = rows.roles.unused(rows.sheet)
    hints = hints_for(rows.roles.schema.usual_roles[1], others)
    may_count_pulls = any(looks_like(column) == "numbers" for column in others)
    if not may_count_pulls and rows.arms.max(initial=0) + 1 < len(rows):
        hints.append({"family": FAMILY_OF_COUNTS})
    (role,) = rows.roles.layout.roles
    flag = option(f"{rows.roles.schema.usual_roles[1]}_column")
    cause = f"without {flag} a row is one pull, and {{{role}}} cannot be its outcome"
    return _Fault(is_wrong, cause, hints)


def _total_faults(rows: Rows) -> Iterator[_Fault]:
    """Outcomes may be booked after their pulls, so only each arm's totals need to be possible."""
    family = rows.roles.family
    first, *others = rows.roles.layouts
    by_arm = sum_by(rows.arms, rows.totals)
    is_too_much = _is_impossible(family, rows.totals) & _is_impossible(family, by_arm)[rows.arms]
    cause = f"{{{first.roles[0]}}} is too much for {{{first.roles[-1]}}}, in the arm {{name}}"
    yield _Fault(is_too_much, cause, [{"family": FAMILY_OF_COUNTS}])

    cells = " and ".join(f"{{{role}}}" for role in first.roles)
    for other in others:
        extra = next(role for role in other.roles if role not in first.roles)
        agrees: Any = np.isclose(other.totals_from(rows.values), rows.totals, 1e-12, 0).all(axis=0)
        hints = [{f"{role}_column": rows.column(role).heading} for role in (first.roles[-1], extra)]
        yield _Fault(~agrees, f"{cells} do not add up to {{{extra}}}", hints)
