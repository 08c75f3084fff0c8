"""A file of arms, as each arm's pulls and summed reward."""

import math
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import numpy as np

from ogi import limits
from ogi.checks import Strict
from ogi.errors import OgiError, suggestion
from ogi.families.family import Family, Layout
from ogi.families.registry import FAMILIES
from ogi.numerics.compilation import Floats
from ogi.sheets.columns import HEADINGS, choose_columns, folded, option, recognised
from ogi.sheets.numerals import decimal_mark, reading
from ogi.sheets.rows import checked_numbers, listed, without_totals
from ogi.sheets.sheet import Column, Sheet, read_sheet


class Reading(Strict):
    """What a file cannot say for itself."""

    columns: dict[str, str] = {}  # noqa: RUF012 (pydantic copies defaults)
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    sheet: str | None = None
    blank_is_zero: bool = False


@dataclass(frozen=True)
class Counts:
    """The arms of one test."""

    family: Family
    names: list[str]
    totals: Floats  # A row of pulls, and one of summed rewards.
    posteriors: Floats | None  # If the file gives their parameters in place of counts.
    sds: Floats | None  # Of one reward, if the file tells. It is 0 for an arm that has no spread to go by.


@dataclass(frozen=True)
class CountsFile:
    name: str
    tests: dict[str, Counts]  # By their value in the column `by`. Without one there is a single test.
    account: str  # What was read, in words.
    warnings: list[str]  # What was left out, or looks wrong.


def read_counts(
    source: Any, how: Reading, families: list[Family] | None = None, by: str | None = None, skip: tuple[str, ...] = ()
) -> CountsFile:
    """`source` is a path or a DataFrame."""
    for role in how.columns.keys() - HEADINGS.keys():
        raise OgiError(f"no column has the role '{role}'; {suggestion(role, HEADINGS)}")
    source = Path(source).expanduser() if isinstance(source, str | PathLike) else source
    name, named = str(source) if isinstance(source, Path) else "the table", how.columns | ({"by": by} if by else {})
    try:
        sheet = read_sheet(source, partial(recognised, named=named), how.encoding, how.sheet)
        found = choose_columns([column.heading for column in sheet.columns], named, families or list(FAMILIES.values()))
        return _read(name, sheet, *found, how, skip)
    except OgiError as error:
        raise OgiError(
            "\n".join(line if name in line else f"{name}: {line}" for line in str(error).split("\n"))
        ) from None


def _read(
    name: str,
    sheet: Sheet,
    family: Family,
    layouts: list[Layout],
    positions: dict[str, int],
    how: Reading,
    skip: tuple[str, ...],
) -> CountsFile:
    arm = sheet.columns[positions["arm"]]
    for unknown in set(skip) - set(arm.texts):
        raise OgiError(f"there is no arm '{unknown}' to skip; {suggestion(unknown, arm.texts[:50])}")
    sheet = sheet.where(arm.map(lambda text: text not in skip)) if skip else sheet
    sheet, warnings = without_totals(sheet, sheet.columns[positions["arm"]]) if len(sheet.rows) else (sheet, [])
    if not len(sheet.rows):
        raise OgiError("there are no arms under the header")
    columns = {role: sheet.columns[position] for role, position in positions.items()}
    unused = [column for position, column in enumerate(sheet.columns) if position not in positions.values()]
    said = ", ".join(f"{role} from '{column.heading}'" for role, column in columns.items() if role != "by")
    arm, by, layout = columns.pop("arm"), columns.pop("by", None), layouts[0]
    if "arm" not in how.columns:
        _check_is_no_id(arm, unused, layout)
    decimal, values = _numbers(sheet, columns, family, layouts, how)
    groups = (
        np.split(order := np.argsort(by.codes, kind="stable"), np.flatnonzero(np.diff(by.codes[order])) + 1)
        if by
        else [np.arange(len(sheet.rows))]
    )
    tests = {by.at(own[0]) if by else "": _summed(family, layout, arm, own, values) for own in groups}
    arms = sum(len(test.names) for test in tests.values())
    account = f"{family.title} arms, with {said}" + (
        f"; {len(sheet.rows):,} rows were summed into {arms:,} arms" * (arms < len(sheet.rows))
    )
    if numeric := [column.heading for column in unused if column.heading and _is_numeric(column, decimal)]:
        account += f"; these columns of numbers were not used: {listed(numeric, 10)}"
    return CountsFile(name, tests, account, warnings + [doubt for test in tests.values() for doubt in _doubts(test)])


def _numbers(
    sheet: Sheet, columns: dict[str, Column], family: Family, layouts: list[Layout], how: Reading
) -> tuple[str, dict[str, Floats]]:
    """The decimal mark, and by role a number for each row."""
    read = partial(checked_numbers, sheet, columns, family, layouts, blank_is_zero=how.blank_is_zero)

    def fits(mark: str) -> bool:
        with suppress(OgiError):
            return bool(read(mark))
        return False

    advice = "remove the thousands separators, or give the decimal mark with --decimal . or --decimal ,"
    kinds = [(column, role not in family.measured_roles) for role, column in columns.items()]
    decimal = how.decimal or decimal_mark(sheet, kinds, advice, fits)
    return decimal, read(decimal)


def _is_numeric(column: Column, decimal: str) -> bool:
    cells = [cell.removesuffix("%") for cell in column.texts[:20] if cell]
    return bool(cells) and not any(math.isnan(reading(cell, decimal)) for cell in cells)


def _check_is_no_id(arm: Column, unused: list[Column], layout: Layout) -> None:
    rows, grouping = len(arm.codes), [column.heading for column in unused if 1 < len(column.texts) < len(arm.codes)]
    if len(arm.texts) == rows > 1 and grouping and (layout.is_raw or folded(arm.heading) == "id"):
        raise OgiError(
            f"'{arm.heading}' differs in every row while '{grouping[0]}' groups them; choose with {option('arm')}"
        )


def _summed(family: Family, layout: Layout, arm: Column, rows: Any, values: dict[str, Floats]) -> Counts:
    codes, arms = np.unique(arm.codes[rows], return_inverse=True)
    names, own = [arm.texts[code] for code in codes], {role: column[rows] for role, column in values.items()}
    if len(names) > limits.ARMS_IN_A_FILE:
        raise OgiError(f"there are {len(names):,} arms, and the limit is {limits.ARMS_IN_A_FILE:,}")
    if not layout.totals:
        if len(names) < len(rows):
            raise OgiError(
                f"the arm {names[np.bincount(arms).argmax()]!r} is repeated, but posteriors cannot be summed"
            )
        return Counts(
            family,
            names,
            np.zeros((2, len(names))),
            np.array([own[role][np.argsort(arms)] for role in layout.roles]),
            None,
        )
    pulls, reward = layout.totals_from(own)
    totals, sds = np.array([np.bincount(arms, pulls), np.bincount(arms, reward)], float), None
    if family.has_noise_sd and (layout.is_raw or "sd" in own):
        gaps = reward / np.maximum(pulls, 1.0) - (totals[1] / np.maximum(totals[0], 1.0))[arms]
        squares = np.maximum(pulls - 1.0, 0.0) * own.get("sd", 0.0) ** 2 + pulls * gaps**2
        sds = np.sqrt(np.bincount(arms, squares) / np.maximum(totals[0] - 1.0, 1.0))
    return Counts(family, names, totals, None, sds)


def _doubts(test: Counts) -> list[str]:
    (pulls, reward), spellings = test.totals, dict[str, list[str]]()
    is_sum = (
        (2.0 * pulls == pulls.sum())
        & (abs(2.0 * reward - reward.sum()) <= 1e-3 * abs(reward))
        & (np.count_nonzero(pulls) > 2)
    )
    for name in test.names:
        spellings.setdefault(name.casefold(), []).append(name)
    return [
        f"{test.names[arm]!r} equals the sum of the other arms; if it is a total, leave it out with --skip"
        for arm in np.flatnonzero(is_sum)
    ] + [
        f"{' and '.join(map(repr, alike))} are counted as different arms"
        for alike in spellings.values()
        if len(alike) > 1
    ][:3]
