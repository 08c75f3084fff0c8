"""Give each column of a file of arms its role."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cache
from itertools import combinations, filterfalse
from typing import NamedTuple

from ogi.common.errors import OgiError, suggestion
from ogi.common.words import listed, option
from ogi.core.families.family import Family
from ogi.counts.layouts import SCHEMAS, Layout, Schema
from ogi.counts.numerals import is_numeric
from ogi.counts.sheet import TOP_ROWS, Column, Sheet, folded, words_of

_ARM = (
    "arm; arms; variant; variation; option; version; treatment; item; ad; creative; group; "
    "name; label; variant name; variation name; variant id; variation id; ad name; creative name; "
    "headline; subject line; bucket; test group; experiment group; cell; search term; keyword; "
    "ad group; ad set name; campaign; campaign name; id; row names"
)
_PERIOD = (
    "date; day; timestamp; datetime; date time; event date; event time; event timestamp; "
    "visit date; report date; reporting starts; created at; ds; dt; datum; fecha; period; week; "
    "week start; week starting; month; row dates"
)
HEADINGS = {"arm": _ARM, "period": _PERIOD}
for _schema in SCHEMAS.values():
    HEADINGS |= _schema.headings

OUTCOMES = "an outcome is 0 or 1, yes or no, true or false, or an amount"
RESHAPING = "'Reshaping a file' in docs/files.md"
_NAMED = -1  # The tier of a column that the user has named.
_EXTRA_ROLES = {"arm", "period", "sd", "orders"}  # No layout lists these.
_MOST_SHOWN_COLUMNS = 40
_PERSON = "user|visitor|customer|client|session|member|person|patient|participant|cookie"
_ID = re.compile(rf"({_PERSON}) ?(id|no|number)?|(.* )?(u?u?id|guid)")
_TIME = r".*\d:\d\d.*|\d+[/.-]\d+[/.-]\d+|\d+[ -][a-z]{3}([ -]\d+)?"


class Roles(NamedTuple):
    family: Family
    layouts: list[Layout]  # These all fit, and must agree.
    positions: dict[str, int]  # By role.

    @property
    def schema(self) -> Schema:
        return SCHEMAS[self.family.name]

    @property
    def layout(self) -> Layout:
        return self.layouts[0]

    @property
    def of_numbers(self) -> list[str]:
        return [role for role in self.positions if role in self.schema.headings]

    @property
    def by(self) -> list[str]:
        """The roles of the columns that tell tests apart."""
        return list(filter(is_by, self.positions))

    @property
    def segments(self) -> list[str]:
        """The roles of the columns that the user has named as segments."""
        return [role for role in self.positions if role.startswith("segment ")]

    def unused(self, sheet: Sheet) -> list[Column]:
        """Return the columns that have a heading, but no role."""
        taken = self.positions.values()
        return [one for at, one in enumerate(sheet.columns) if one.heading and at not in taken]


def is_by(role: str) -> bool:
    """Such a role is "by", and then the column's heading."""
    return role.startswith("by ")


def is_grouping(role: str) -> bool:
    """Tell whether a role is that of a column of tests or of segments."""
    return role.startswith(("by ", "segment "))


def is_id(column: Column) -> bool:
    return bool(_ID.fullmatch(" ".join(words_of(column.heading))))


@cache
def _tiers() -> dict[str, dict[str, int]]:
    """For each known heading, return its tier in each role that it may have."""
    tiers: dict[str, dict[str, int]] = defaultdict(dict)
    for role, names in HEADINGS.items():
        for tier, group in enumerate(names.split(";")):
            for name in group.split(","):
                tiers[name.strip()].setdefault(role, tier)
    return dict(tiers)


def candidates(header: list[str], named: Mapping[str, str]) -> dict[str, list[int]]:
    """For each role, return the columns that are named for it, or else those of its best tier."""
    by_tier: dict[str, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for position, heading in enumerate(map(folded, header)):
        tiers = {role: _NAMED for role, name in named.items() if folded(name) == heading}
        if not tiers:
            tiers = {
                role: tier for role, tier in _tiers().get(heading, {}).items() if role not in named
            }
        for role, tier in tiers.items():
            by_tier[role][tier].append(position)
    return {role: tiers[min(tiers)] for role, tiers in by_tier.items()}


def has_layout(roles: Collection[str]) -> bool:
    """Tell whether these roles are enough to describe an arm of some family."""
    return any(
        set(layout.roles) <= set(roles) for schema in SCHEMAS.values() for layout in schema.layouts
    )


def recognised(header: list[str], named: Mapping[str, str]) -> tuple[bool, int]:
    """Say whether a row has the arm and a layout, and how many of its headings are known."""
    columns = candidates(header, named)
    known = {position for positions in columns.values() for position in positions}
    return "arm" in columns and has_layout(columns), len(known)


def with_index_named(sheet: Sheet, named: Mapping[str, str], is_wide: bool) -> Sheet:
    """Give a heading to a DataFrame's index, or to the unnamed first column that pandas writes."""
    columns = list(sheet.columns)
    found = candidates(sheet.header, named)
    is_taken = {position for positions in found.values() for position in positions}
    for position, column in enumerate(columns):
        is_index = position == 0 and folded(column.heading) in ("", "index", "unnamed: 0")
        if position in is_taken or not (is_index or position == sheet.date_index):
            continue
        top = Column("", column.cells[:TOP_ROWS])
        has_dates = position == sheet.date_index or 2 * top.matches(_TIME).sum() > len(top.cells)
        if has_dates and "period" not in found:
            columns[position] = column._replace(heading="row dates")
        elif (
            "arm" not in found
            and top.filled().any()
            and not (has_dates or is_wide or is_numeric(top))
        ):
            columns[position] = column._replace(heading="row names")
    return sheet._replace(columns=columns)


def choose_roles(sheet: Sheet, named: Mapping[str, str], families: list[Family]) -> Roles:
    columns = candidates(sheet.header, named)
    for role, heading in named.items():
        if role not in columns:
            raise OgiError(
                f"there is no column '{heading}'; {suggestion(heading, filter(None, sheet.header))}"
            )
    family, layouts = _fitting_layouts(sheet, columns, named, families)
    roles = [role for layout in layouts for role in layout.roles]
    if family.has_noise_sd and not layouts[0].is_raw:
        roles += [role for role in ("sd", "orders") if role in columns][:1]
    if "arm" not in columns:
        raise OgiError(f"no column names the arms, so {option('arm_column')} is needed")

    roles = ["arm", *roles, *(role for role in columns if role == "period" or is_grouping(role))]
    for role in roles:
        rivals = [sheet.header[position] for position in columns[role]]
        if len(rivals) > 1 and role != "period":
            flag = option(role.split()[0] if is_grouping(role) else f"{role}_column")
            raise OgiError(
                f"{' and '.join(map(repr, rivals))} could each be the {role}; "
                f"choose one with {flag}, or rename the other"
            )
    positions = {role: columns[role][0] for role in roles}
    for one, other in combinations(positions, 2):
        if positions[one] == positions[other]:
            raise OgiError(
                f"'{sheet.header[positions[one]]}' cannot be both the {one} and the {other}"
            )
    return Roles(family, layouts, positions)


def _fitting_layouts(
    sheet: Sheet, columns: dict[str, list[int]], named: Mapping[str, str], families: list[Family]
) -> tuple[Family, list[Layout]]:
    wanted = set(filterfalse(is_grouping, named)) - _EXTRA_ROLES
    fitting = [
        (layout, family)
        for family in families
        for layout in SCHEMAS[family.name].layouts
        if wanted <= set(layout.roles) <= columns.keys()
        and (family.has_noise_sd or "orders" not in named)
    ]
    if not fitting:
        roles = SCHEMAS[families[0].name].usual_roles
        flags = " and ".join(option(f"{role}_column") for role in roles)
        raise OgiError(
            f"ogi needs {' and '.join(roles)}, or a row for each pull. Name their columns with "
            f"{flags}, or a column of amounts with {option('value_column')}. If each arm has its "
            f"own columns, use {option('wide', True)}. For an event log, see {RESHAPING}"
        )
    first, family = min(fitting, key=lambda pair: pair[0].rank)
    # Summed rows go to the first family that fits, but one outcome in a row says too little.
    layouts = [
        layout
        for layout, owner in fitting
        if layout.rank == first.rank and (owner is family or layout.is_raw)
    ]
    if len(layouts) > 1 and any(layout.is_raw or not layout.totals for layout in layouts):
        both = first, layouts[-1]
        one, other = (
            " and ".join(sheet.header[columns[role][0]] for role in layout.roles) for layout in both
        )
        flags = " or ".join(option(f"{layout.roles[0]}_column") for layout in both)
        raise OgiError(f"either {one}, or {other}, could be meant; choose with {flags}")
    return family, layouts


def header_words(sheet: Sheet) -> str:
    headings = [repr(heading) for heading in sheet.header if heading]
    place = f" of the sheet '{sheet.name}'" if sheet.name else ""
    return (
        f"The header is row {sheet.header_row}{place}, "
        f"and its columns are {listed(headings, _MOST_SHOWN_COLUMNS)}."
    )
