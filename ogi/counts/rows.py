"""Read the numbers in each row, and find the rows whose numbers cannot be right."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ogi.common import limits
from ogi.common.option_groups import FileOptions
from ogi.common.types import Floats, Integers, Mask
from ogi.common.words import listed, option
from ogi.core.families.family import Family
from ogi.core.posteriors import Totals
from ogi.counts.columns import OUTCOMES, Roles, candidates
from ogi.counts.evidence import hints_for, looks_like
from ogi.counts.layouts import FAMILY_OF_COUNTS
from ogi.counts.numerals import decimal_mark, numbers
from ogi.counts.refusal import Hint, Refusal
from ogi.counts.sheet import Column, Sheet, folded

_MOST_SHOWN = 3
_MOST_SKIPPED_SHARE = 0.5
_COUNTED_ROLES = ("successes", "failures", "events")
_PERCENT_HEADING = re.compile(r"%|\b(percent|percentage|pct)\b")
_RATE_HEADING = re.compile(r"\b(rate|ctr|cvr|ratio)\b")
_MERGED = "merged with the cell above; give each row its own number"
_WORKBOOK_BLANK = "empty, an error or a formula that was never calculated"


@dataclass(frozen=True)
class Rows:
    """A sheet's rows, with the roles of its columns and the numbers in them."""

    sheet: Sheet
    roles: Roles
    values: dict[str, Floats]  # By role. A cell that holds no number is NaN.
    times: Floats | None = None  # These say when each row's period was.
    are_days: bool = False  # Whether the times count days.

    def __len__(self) -> int:
        return len(self.sheet.rows)

    def column(self, role: str) -> Column:
        return self.sheet.columns[self.roles.positions[role]]

    def where(self, wanted: Mask) -> "Rows":
        return self if wanted.all() else self.taken(np.flatnonzero(wanted))

    def taken(self, positions: Integers) -> "Rows":
        values = {role: by_row[positions] for role, by_row in self.values.items()}
        times = None if self.times is None else self.times[positions]
        return Rows(self.sheet.taken(positions), self.roles, values, times, self.are_days)

    @cached_property
    def totals(self) -> Totals:
        """Each row's pulls and reward. They are NaN if the rows are posteriors."""
        if not self.roles.layout.totals:
            return Totals(*np.full((2, len(self)), np.nan))
        return Totals(*self.roles.layout.totals_from(self.values))

    @cached_property
    def arms(self) -> Integers:
        """Rows have the same number here if they belong to the same arm of the same test."""
        return self.groups("arm", "by")

    def groups(self, *roles: str) -> Integers:
        """Number the rows by their cells in these roles, ignoring roles that no column has."""
        codes = np.zeros(len(self), np.int64)
        for role in roles:
            if role in self.roles.positions:
                texts, within = self.column(role).distinct()
                codes, _ = pd.factorize(codes * len(texts) + within)
        return codes

    def named(self, wanted: Mask) -> str:
        """Name some rows for a message, by their numbers and their arms."""
        positions = np.flatnonzero(wanted)
        names = []
        for position in positions[:_MOST_SHOWN]:
            arm = self.column("arm").at(position)
            number = self.sheet.rows[position]
            names.append(f"{number} ({arm!r})" if arm else number)
        shown = listed([*names, *positions[_MOST_SHOWN:]], _MOST_SHOWN)
        return f"rows {shown}" if len(positions) > 1 else f"row {shown}"

    def share_of(self, wanted: Mask) -> float:
        """Return these rows' share of the pulls, or of the rows if no pulls are known."""
        pulls = np.nan_to_num(self.totals.pulls, posinf=0.0).clip(0.0)
        if not pulls.any():
            return float(wanted.mean())
        return float(pulls[wanted].sum() / pulls.sum())


def sum_by(groups: Integers, totals: Totals, size: int = 0) -> Totals:
    """Sum the rows of each group, counting a number that is missing as 0."""
    pulls = np.bincount(groups, np.nan_to_num(totals.pulls), size)
    reward = np.bincount(groups, np.nan_to_num(totals.reward), size)
    return Totals(pulls.astype(float), reward.astype(float))


def read_rows(sheet: Sheet, roles: Roles, options: FileOptions) -> Rows:
    """Read the numbers, with the decimal mark that the user gives or that the file shows."""
    columns = {role: sheet.columns[roles.positions[role]] for role in roles.of_numbers}
    percent_roles = [role for role in columns if _holds_percentages(role, columns)]
    for role in percent_roles:
        cells = pc.utf8_rtrim(columns[role].cells, "% \u00a0\u202f")
        columns[role] = columns[role]._replace(cells=cells)

    def read_with(decimal: str) -> Rows:
        values = {role: numbers(column, decimal) for role, column in columns.items()}
        for role, column in columns.items():
            is_excused = options.blank_is_zero | _may_be_blank(role, values)
            values[role][~column.filled() & is_excused] = 0.0
        if "sd" in values and re.search(r"\bvar(iance)?\b", folded(columns["sd"].heading)):
            values["sd"] = np.sign(values["sd"]) * np.sqrt(abs(values["sd"]))
        for role in percent_roles:
            values[role] *= values["trials"] / 100.0
        return Rows(sheet, roles, values)

    def fits(decimal: str) -> bool:
        rows = read_with(decimal)
        return not any(fault.rows.any() for fault in _faults(rows))

    measured = [*roles.schema.measured_roles, *percent_roles]
    kinds = []
    for role, column in columns.items():
        counts_pulls = "trials" in candidates([column.heading], {})  # An exposure may do so.
        kinds.append((column, role not in measured or counts_pulls))
    return read_with(options.decimal or decimal_mark(sheet, kinds, fits))


def _holds_percentages(role: str, columns: dict[str, Column]) -> bool:
    """Tell whether a column of counts really holds percentages of the trials."""
    column = columns[role]
    heading = folded(column.heading)
    says_percent = bool(_PERCENT_HEADING.search(heading))
    if role not in _COUNTED_ROLES or not (says_percent or _RATE_HEADING.search(heading)):
        return False
    has_signs = bool((column.matches(".*%") == column.filled()).all())
    # A workbook stores 10% as 0.1, so there only a number above 1 shows that it is not a share.
    stored = column.stored_numbers
    may_be_shares = stored is not None and bool(np.nan_to_num(stored).max() <= 1.0)
    if "trials" in columns and (has_signs or (says_percent and not may_be_shares)):
        return True
    raise Refusal(
        f"'{column.heading}' holds a rate, where ogi needs a count; "
        f"give the {role} themselves, or give the trials and write the rates as text with a % sign"
    )


def _may_be_blank(role: str, values: dict[str, Floats]) -> Any:
    """An arm with no pulls has no mean, and one with a single pull has no sd."""
    if role == "n" or "n" not in values:
        return False
    return values["n"] <= (1 if role == "sd" else 0)


class _Fault(NamedTuple):
    rows: Mask
    cause: str  # A role in braces stands for the row's cell.
    hints: Sequence[Hint] = ()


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
        for position in np.flatnonzero(fault.rows)[: _MOST_SHOWN + 1]:
            cells = {}
            for role in rows.roles.positions:
                column = rows.column(role)
                cells[role] = f"{column.heading} ({column.at(position)})".removesuffix(" ()")
            cause = fault.cause.format(**cells, name=repr(rows.column("arm").at(position)))
            causes.setdefault(position, f"row {rows.sheet.rows[position]}: {cause}")
    lines = [causes[position] for position in sorted(causes)]
    if len(lines) > _MOST_SHOWN:
        return [*lines[:_MOST_SHOWN], "and more rows"]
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
