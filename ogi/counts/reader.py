"""Read a file of arms as each arm's pulls and summed reward."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ogi.common.errors import OgiError, refuse_unknown
from ogi.common.option_groups import FileOptions
from ogi.common.words import option
from ogi.core.families.family import Family
from ogi.core.families.registry import FAMILIES, family_named
from ogi.counts.bad_rows import without_bad_rows
from ogi.counts.columns import Roles, choose_roles, recognised, what_was_understood
from ogi.counts.evidence import looks_like
from ogi.counts.meaning import check_meaning, check_spread
from ogi.counts.periods import last_of_each_period, look_like_running_totals, with_times
from ogi.counts.refusal import Hint, Refusal, in_options, working_hints
from ogi.counts.remarks import (
    columns_used,
    doubts_about_arms,
    doubts_about_rows,
    doubts_about_spread,
    remarks_on,
    segments_of,
)
from ogi.counts.reshape import likeliest, one_sheet
from ogi.counts.row_numbers import read_rows
from ogi.counts.rows import Rows
from ogi.counts.sheet import Sheet
from ogi.counts.sources import name_of, read_sheets
from ogi.counts.sums import summed
from ogi.counts.total_rows import without_totals
from ogi.inference.counts import Counts

_ARM_NAME = re.compile(r"(?i)(.*[\W_])?([a-z]|[a-z]*\d+)|.*(control|test|treat|variant|old|new).*")
_GUIDE = (
    "For an event log, or outcomes beside their counts, see 'Reshaping a file' in docs/files.md."
)


@dataclass(frozen=True)
class CountsFile:
    """A file of arms, with an account of how it was read."""

    tests: dict[str, Counts]  # They are named by the column `by`. Without it there is one test.
    columns: str
    remarks: list[str]  # On rows that were summed, and columns that were not used.
    warnings: list[str]  # These say what was left out, or looks wrong.

    @property
    def account(self) -> str:
        """Which columns were read, and which were not."""
        return "; ".join([self.columns, *self.remarks])


@dataclass(frozen=True)
class _Request:
    options: FileOptions
    families: list[Family]  # Those that the file may have, unless the options name one.
    by: str | None
    needs_sd: bool

    @property
    def named(self) -> dict[str, str]:
        if self.by:
            return self.options.named_columns | {"by": self.by}
        return self.options.named_columns

    @property
    def allowed_families(self) -> list[Family]:
        if self.options.family is None:
            return self.families
        return [family_named(self.options.family)]


def read_counts(
    source: Any,
    options: FileOptions,
    families: list[Family] | None = None,
    by: str | None = None,
    needs_sd: bool = False,
) -> CountsFile:
    """Read a path, an open file or a table. With `needs_sd`, amounts must come with a spread."""
    request = _Request(options, families or list(FAMILIES.values()), by, needs_sd)
    name = name_of(source)
    try:
        likeness = partial(recognised, named=request.named)
        sheets = read_sheets(source, likeness, options.encoding, options.sheet)
    except OgiError as error:
        raise OgiError(_with_name(name, error)) from None
    try:
        return _read(sheets, request)
    except OgiError as error:
        lines = [_with_name(name, error), *_explanation(error, sheets, request)]
        raise OgiError("\n".join(lines)) from None


def _with_name(name: str, error: OgiError) -> str:
    lines = str(error).split("\n")
    return "\n".join(line if name in line else f"{name}: {line}" for line in lines)


def _explanation(error: OgiError, sheets: list[Sheet], request: _Request) -> Iterator[str]:
    """Say what was understood, and which options have been found to work."""
    try:
        sheet = one_sheet(sheets, request.named, request.options)
    except OgiError:
        sheet = likeliest(sheets, request.named)
    yield what_was_understood(sheet, request.named, request.allowed_families)

    def read_with(hint: Hint) -> None:
        if "family" in hint and family_named(hint["family"]) not in request.families:
            raise OgiError("the family is settled already")
        file = _read(sheets, replace(request, options=replace(request.options, **hint)))
        for counts in file.tests.values():
            if counts.totals.pulls.max() == 1.0 or ("wide" in hint and _are_metrics(counts, sheet)):
                raise OgiError("these are not the arms that the file means")

    if isinstance(error, Refusal):
        hints = working_hints(error, read_with)
        yield (
            f"The file can be read with {', or with '.join(map(in_options, hints))}"
            if hints
            else _GUIDE
        )


def _are_metrics(counts: Counts, sheet: Sheet) -> bool:
    """Tell whether columns of outcomes were taken as arms, though no heading is like an arm's."""
    is_raw = set(counts.names) <= set(sheet.header) and counts.totals.pulls.max() <= len(sheet.rows)
    return is_raw and not all(map(_ARM_NAME.fullmatch, counts.names))


def _read(sheets: list[Sheet], request: _Request) -> CountsFile:
    options = request.options
    sheet = one_sheet(sheets, request.named, options)
    roles = choose_roles(sheet, request.named, request.allowed_families)
    sheet = _without_skipped(sheet, roles, options.skip or [])

    rows, warnings = without_totals(read_rows(sheet, roles, options))
    if not len(rows):
        raise OgiError("; ".join(["there are no arms under the header", *warnings]))
    if "period" in roles.positions and not _uses_periods(rows, options):
        rows = replace(rows, roles=roles.without("period"))
    check_meaning(rows.sheet, rows.roles, request.named)
    rows, notes = without_bad_rows(rows, options)
    if options.cumulative and rows.roles.layout.is_raw:
        raise Refusal(f"each row is one pull, so they cannot be {option('cumulative', True)}")
    has_sums = bool(rows.roles.layout.totals) and not rows.roles.layout.is_raw
    timed = with_times(rows, options.date_order)
    moments = np.arange(len(rows))
    segments = []
    if has_sums and timed.times is not None:  # These go by the periods with their times of day.
        moments = rows.groups("arm", "by", "period")
        segments = [column for column in segments_of(rows) if looks_like(column) == "text"]
    rows = last_of_each_period(timed, segments) if has_sums and options.cumulative else timed

    warnings += [*notes, *doubts_about_rows(rows)]
    if has_sums and not options.cumulative and look_like_running_totals(rows, moments):
        warnings.append(
            "each arm's counts only grow from row to row, and they were summed; "
            f"if they are running totals, use {option('cumulative', True)}"
        )

    tests = {}
    for name, of_test in _by_test(rows):
        counts = tests[name] = summed(of_test, options)
        if roles.layout.totals and not options.cumulative:
            warnings += doubts_about_spread(of_test, counts)
        if request.needs_sd:
            check_spread(rows.sheet, rows.roles, counts.sds)
        warnings += doubts_about_arms(counts.names, counts.totals)
    return CountsFile(tests, columns_used(rows), remarks_on(rows, options.cumulative), warnings)


def _uses_periods(rows: Rows, options: FileOptions) -> bool:
    """Running totals need their order, even if they are then pooled."""
    is_wanted = options.cumulative or not options.no_periods
    has_counts = rows.roles.layout.totals is not None
    return is_wanted and has_counts and bool(rows.column("period").filled().any())


def _without_skipped(sheet: Sheet, roles: Roles, skip: list[str]) -> Sheet:
    if not skip:
        return sheet
    names, codes = sheet.columns[roles.positions["arm"]].distinct()
    refuse_unknown(skip, names, "there is no arm '{}' to skip")
    return sheet.where(~np.isin(codes, [names.index(name) for name in skip]))


def _by_test(rows: Rows) -> Iterator[tuple[str, Rows]]:
    if "by" not in rows.roles.positions:
        yield "", rows
        return
    names, codes = rows.column("by").distinct()
    ends = np.bincount(codes).cumsum()
    by_test = np.split(np.argsort(codes, kind="stable"), ends[:-1])
    for name, positions in zip(names, by_test, strict=True):
        yield name, rows.taken(positions)
