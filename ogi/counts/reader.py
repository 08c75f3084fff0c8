"""Read a file of arms as each arm's pulls and summed reward."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ogi.common import limits
from ogi.common.errors import OgiError, refuse_unknown
from ogi.common.option_groups import FileOptions
from ogi.common.types import Integers
from ogi.common.words import counted, listed, option
from ogi.core.families.family import Family
from ogi.core.families.registry import FAMILIES, family_named
from ogi.counts import meaning
from ogi.counts.bad_rows import without_bad_rows
from ogi.counts.columns import choose_roles, header_words, is_grouping, recognised
from ogi.counts.periods import with_times
from ogi.counts.reshape import likeliest, one_sheet
from ogi.counts.row_numbers import read_rows
from ogi.counts.rows import Rows
from ogi.counts.running_totals import look_like_running_totals
from ogi.counts.sheet import Column, Sheet, name_key
from ogi.counts.sources import name_of, read_sheets
from ogi.counts.strata import strata_of, with_tests_found
from ogi.counts.sums import summed
from ogi.counts.total_rows import without_totals
from ogi.inference.counts import Counts

_MOST_LISTED_COLUMNS = 100


@dataclass(frozen=True)
class CountsFile:
    tests: dict[tuple[str, ...], Counts]  # By their cells in the columns `by`, if there are any.
    by: list[str]
    account: str  # Which columns were read, and which were not.
    warnings: list[str]  # What was done to the rows, such as leaving some out.


def read_counts(
    source: Any,
    options: FileOptions,
    families: list[Family] | None = None,
    by: Sequence[str] | None = None,
    needs_sd: bool = False,
) -> CountsFile:
    """Read a path, an open file or a table. With `needs_sd`, amounts must come with a spread."""
    named = options.named_columns | {f"by {heading}": heading for heading in by or ()}
    named |= {f"segment {heading}": heading for heading in options.segment or ()}
    if options.family is not None:
        families = [family_named(options.family)]
    sheets = []
    try:
        sheets = read_sheets(
            source, partial(recognised, named=named), options.encoding, options.sheet
        )
        sheet = one_sheet(sheets, named, options)
        roles = choose_roles(sheet, named, families or list(FAMILIES.values()))
        sheet, notes = _with_one_spelling(sheet, roles.positions["arm"], options.skip or [])
        return _read(read_rows(sheet, roles, options), named, options, notes, needs_sd)
    except OgiError as error:
        name = name_of(source)
        lines = [line if name in line else f"{name}: {line}" for line in str(error).split("\n")]
        if sheets:
            lines.append(header_words(likeliest(sheets, named)))
        raise OgiError("\n".join(lines)) from None


def _with_one_spelling(sheet: Sheet, position: int, skip: list[str]) -> tuple[Sheet, list[str]]:
    """Give each arm its first spelling, and leave out those to skip."""
    typed = sheet.columns[position]
    arms = typed.with_one_spelling()
    names, codes = arms.distinct()
    by_key = {name_key(name): name for name in names}
    skip = [by_key.get(name_key(name), name) for name in skip]
    refuse_unknown(skip, names, "there is no arm '{}' to skip")
    others = [name for name in typed.distinct()[0] if name != by_key[name_key(name)]]
    merged = [f"{name!r} as {by_key[name_key(name)]!r}" for name in others]
    columns = list(sheet.columns)
    columns[position] = arms
    is_kept = np.array([name not in skip for name in names], bool)
    notes = [f"read {listed(merged)}"] if merged else []
    return sheet._replace(columns=columns).where(is_kept[codes]), notes


def _read(
    rows: Rows, named: Mapping[str, str], options: FileOptions, notes: list[str], needs_sd: bool
) -> CountsFile:
    rows, left_out = without_totals(rows)
    if not len(rows):
        raise OgiError("; ".join(["there are no arms under the header", *left_out]))
    meaning.check_meaning(rows, named)
    rows, skipped = without_bad_rows(with_tests_found(rows), options)
    is_raw = rows.roles.layout.is_raw
    if options.cumulative and is_raw:
        raise OgiError(f"each row is one pull, so they cannot be {option('cumulative', True)}")
    if not options.cumulative:
        meaning.check_no_rows_repeat(rows)

    timed = with_times(rows, options.date_order)
    strata = strata_of(timed if is_raw else rows)
    if options.cumulative is None and not is_raw:
        is_grouped = "period" in rows.roles.positions or strata.breakdowns or strata.clusters
        moments = rows.groups("arm", "period") if is_grouped else np.arange(len(rows))
        if look_like_running_totals(timed, moments):
            raise OgiError(
                "each arm's pulls only grow; if they are running totals, use "
                f"{option('cumulative', True)}, and if not, {option('cumulative', False)}"
            )

    moments = (timed if is_raw else rows).groups("period")  # Counts keep their times of day.
    tests = {}
    for positions in _by_test(rows):
        own = timed if len(positions) == len(rows) else timed.taken(positions)
        name = tuple(own.column(role).at(0) for role in rows.roles.by)
        if "arm" not in named:
            meaning.check_no_arm_is_a_total(own)
        tests[name] = summed(own, strata.taken(positions), moments[positions], options)
        if needs_sd:
            _check_spread(own, tests[name])

    ids = strata.clusters and not options.no_clusters and strata.clusters.heading
    unused = [column for column in rows.roles.unused(rows.sheet) if column.heading != ids]
    by = [rows.column(role).heading for role in rows.roles.by]
    account = _account_of(timed, unused, bool(options.cumulative))
    return CountsFile(tests, by, account, [*notes, *left_out, *skipped])


def _by_test(rows: Rows) -> list[Integers]:
    tests = rows.groups()
    return np.split(np.argsort(tests, kind="stable"), np.bincount(tests).cumsum()[:-1])


def _check_spread(rows: Rows, counts: Counts) -> None:
    if not counts.family.has_noise_sd:
        return
    amounts = rows.column(rows.roles.layout.roles[0]).heading
    if "orders" in rows.values and counts.totals.reward.min() < 0.0:
        raise OgiError(
            f"'{amounts}' has a total below 0, so its sd cannot be guessed from the orders; "
            f"add a column sd, or use {option('noise_sd')}"
        )
    if counts.sds is None or not (counts.sds >= limits.SMALLEST_SD).any():
        raise OgiError(
            f"'{amounts}' was taken as an amount, so ogi needs the sd of one reward: add a column "
            f"sd, or use {option('orders_column')} or {option('noise_sd')}. "
            f"For a rate, use {option('successes_column')}"
        )


def _account_of(rows: Rows, unused: list[Column], are_running_totals: bool) -> str:
    """Name the family, the sheet, the column of each role, and the columns that have none."""
    roles = [role for role in rows.roles.positions if not is_grouping(role)]
    if not rows.has_periods and "period" in roles:
        roles.remove("period")
        unused = [rows.column("period"), *unused]
    used = [f"{role} from '{rows.column(role).heading}'" for role in roles]
    used += [f"a test for each '{rows.column(role).heading}'" for role in rows.roles.by]
    used += [f"segments from '{rows.column(role).heading}'" for role in rows.roles.segments]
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
