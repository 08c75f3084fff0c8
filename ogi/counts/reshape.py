"""Give a row to each arm, in files that give each arm a column or a sheet."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from ogi.common.errors import OgiError
from ogi.common.option_groups import FileOptions
from ogi.common.types import Floats
from ogi.common.words import canonical, listed, option
from ogi.counts.columns import (
    candidates,
    has_layout,
    is_grouping,
    is_id,
    recognised,
    with_index_named,
)
from ogi.counts.layouts import SCHEMAS
from ogi.counts.numerals import is_numeric
from ogi.counts.sheet import TOP_ROWS, Column, Sheet, folded

ColumnsByArm = dict[str, list[Column]]
_MOST_HEADINGS = 12


def one_sheet(sheets: list[Sheet], named: Mapping[str, str], options: FileOptions) -> Sheet:
    """Return the sheet to read, with a column that names the arms if the file has such a thing."""
    sheets = [sheet for sheet in sheets if options.sheet in (None, sheet.name) or not sheet.name]
    sheets = [with_index_named(sheet, named, options.wide) for sheet in sheets]
    usable = [sheet for sheet in sheets if recognised(sheet.header, named)[0]]
    if not usable:
        usable = [sheet for sheet in sheets if has_layout(candidates(sheet.header, named))]
        if len(usable) > 1 and (options.wide or all(_is_one_arm(sheet, named) for sheet in usable)):
            return _sheets_as_arms(usable)
    if len(usable) > 1:
        names = " and ".join(repr(sheet.name) for sheet in usable)
        raise OgiError(f"the sheets {names} could each be meant; choose with {option('sheet')}")
    sheet = likeliest(usable or sheets, named)
    return _columns_as_arms(sheet, named, options) if options.wide else sheet


def likeliest(sheets: list[Sheet], named: Mapping[str, str]) -> Sheet:
    """Return the sheet whose header looks most like that of a file of arms."""
    return max(
        sheets,
        key=lambda sheet: (recognised(sheet.header, named), sum(map(is_numeric, sheet.columns))),
    )


def _shared_positions(sheet: Sheet, named: Mapping[str, str]) -> list[int]:
    """Return the columns that describe a row, whichever arm it is about."""
    roles = candidates(sheet.header, named)
    return [at for role in roles if role == "period" or is_grouping(role) for at in roles[role]]


def _is_one_arm(sheet: Sheet, named: Mapping[str, str]) -> bool:
    """Tell whether the sheet has no column of words that might name several arms."""
    shared = _shared_positions(sheet, named)
    return all(
        position in shared or is_numeric(column) or is_id(column) or len(column.cells.unique()) < 2
        for position, column in enumerate(sheet.columns)
    )


def _sheets_as_arms(sheets: list[Sheet]) -> Sheet:
    by_arm = {str(sheet.name): sheet.columns for sheet in sheets}
    rows = np.concatenate([sheet.rows for sheet in sheets])
    return sheets[0]._replace(columns=_stacked(by_arm), rows=rows, name="' and '".join(by_arm))


def _stacked(by_arm: ColumnsByArm) -> list[Column]:
    """Put the arms' columns one below another, after a column of the arms' names."""
    by_heading: dict[str, list[Column]] = defaultdict(list)
    for columns in by_arm.values():
        for column in columns:
            by_heading[folded(column.heading)].append(column)
    names = np.repeat(list(by_arm), [len(columns[0].cells) for columns in by_arm.values()])
    stacked = [Column("arm", pa.array(names, pa.string()))]
    for pieces in by_heading.values():
        heading = pieces[0].heading
        if not heading:
            continue
        if len(pieces) != len(by_arm):
            raise OgiError(
                f"the arms {listed(list(map(repr, by_arm)))} do not each have one column "
                f"'{heading}'"
            )
        cells = pa.concat_arrays([piece.cells for piece in pieces])
        stored = np.concatenate([_stored_numbers(piece) for piece in pieces])
        stacked.append(Column(heading, cells, stored))
    return stacked


def _stored_numbers(column: Column) -> Floats:
    if column.stored_numbers is None:
        return np.full(len(column.cells), np.nan)
    return column.stored_numbers


def _columns_as_arms(sheet: Sheet, named: Mapping[str, str], options: FileOptions) -> Sheet:
    columns = [column for column in sheet.columns if column.filled().any()]
    if len(columns) > 1 and has_layout(candidates(columns[0].cells[:TOP_ROWS].to_pylist(), named)):
        return _transposed(sheet, columns)

    shared = [sheet.columns[position] for position in _shared_positions(sheet, named)]
    others = [one for one in columns if one.heading and not any(one is other for other in shared)]
    of_arms = [column for column in others if not is_id(column)]
    by_arm = _by_name_in_heading(of_arms, named) or _by_outcome(of_arms, options)
    used = [piece.cells for own in by_arm.values() for piece in own]
    for column in others:
        if not (
            any(column.cells is cells for cells in used) or candidates([column.heading], named)
        ):
            shared.append(column)  # So that it is listed as unused.
    stacked = _stacked({arm: [*own, *shared] for arm, own in by_arm.items()})
    long = sheet._replace(columns=stacked, rows=np.tile(sheet.rows, len(by_arm)))
    # Arms need not have as many rows as each other, so an empty cell is no pull.
    outcomes = stacked[1 : len(stacked) - len(shared)]
    return long.where(np.any([column.filled() for column in outcomes], axis=0))


def _transposed(sheet: Sheet, columns: list[Column]) -> Sheet:
    """Turn a table whose first column holds the headings, such as clicks and visitors."""
    headings, *arms = columns
    by_arm = {
        arm.heading: [
            arm.taken(np.array([row]))._replace(heading=headings.at(row))
            for row in range(len(sheet.rows))
        ]
        for arm in arms
    }
    return sheet._replace(columns=_stacked(by_arm), rows=np.full(len(by_arm), sheet.header_row))


def _by_name_in_heading(columns: list[Column], named: Mapping[str, str]) -> ColumnsByArm:
    """Group columns such as 'A clicks' and 'A visitors'. Other columns give no arms."""
    by_arm: ColumnsByArm = defaultdict(list)
    for column in filter(is_numeric, columns):
        words = re.split(r"[\s_:()/-]+", column.heading.strip("()"))
        for cut in range(1, len(words)):
            start = " ".join(words[:cut])
            end = " ".join(words[cut:])
            arm, heading = (start, end) if _is_count_heading(end, named) else (end, start)
            if _is_count_heading(heading, named):
                by_arm[arm].append(column._replace(heading=heading))
                break
    # A lone column such as 'p value' is no arm, if no other arm has a column of that kind.
    kinds = Counter(folded(column.heading) for own in by_arm.values() for column in own)
    arms = {
        arm: own for arm, own in by_arm.items() if len(own) > 1 or kinds[folded(own[0].heading)] > 1
    }
    return arms if len(arms) > 1 else {}


def _is_count_heading(heading: str, named: Mapping[str, str]) -> bool:
    roles = candidates([heading], named).keys() - {"arm", "period"}
    return not all(map(is_grouping, roles))


def _by_outcome(columns: list[Column], options: FileOptions) -> ColumnsByArm:
    """Take each column as one arm, with the outcome of one pull in each cell."""
    headings = [column.heading for column in columns]
    are_arms = len(set(headings)) == len(columns) > 1 and all(map(is_numeric, columns))
    if not are_arms or any(_is_count_heading(heading, {}) for heading in headings):
        raise OgiError(
            f"{option('wide', True)} needs a column of outcomes for each arm, "
            "with the arm's name above it, or headings such as 'A clicks' and 'A visitors'. "
            f"It cannot tell what {listed(list(map(repr, headings)), _MOST_HEADINGS)} hold; "
            f"name the word that the arms' columns share with {option('successes_column')} "
            f"and {option('trials_column')}"
        )
    if options.family is not None:
        role = SCHEMAS[canonical(options.family)].layouts[-1].roles[0]
    elif all(column.matches(r"[01]([.,]0+)?|[a-z/#]*").all() for column in columns):
        role = "successes"
    else:
        role = "value"
    return {column.heading: [column._replace(heading=role)] for column in columns}
