"""Give each column of a file of arms its role."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cache
from typing import NamedTuple

from ogi.common.errors import suggestion
from ogi.common.words import listed, option
from ogi.core.families.family import Family
from ogi.counts.evidence import hints_for, hints_to_name, looks_like
from ogi.counts.layouts import SCHEMAS, Layout, Schema
from ogi.counts.numerals import is_numeric
from ogi.counts.refusal import Hint, Refusal
from ogi.counts.sheet import Column, Sheet, folded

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
_NAMED = -1  # The tier of a column that the user has named.
_EXTRA_ROLES = {"arm", "by", "period", "sd", "orders"}  # No layout lists these.
_MOST_SHOWN_COLUMNS = 40


class Roles(NamedTuple):
    """How a sheet is understood."""

    family: Family
    layouts: list[Layout]  # These all fit, and must agree.
    positions: dict[str, int]  # By role.

    @property
    def schema(self) -> Schema:
        """How the family's arms are written."""
        return SCHEMAS[self.family.name]

    @property
    def layout(self) -> Layout:
        """The counts are read by this layout."""
        return self.layouts[0]

    @property
    def of_numbers(self) -> list[str]:
        """The roles whose cells are numbers."""
        return [role for role in self.positions if role in self.schema.headings]

    def unused(self, sheet: Sheet) -> list[Column]:
        """Return the columns that have a heading or cells, but no role."""
        return _others(sheet, self.positions.values())

    def without(self, role: str) -> "Roles":
        positions = {name: at for name, at in self.positions.items() if name != role}
        return self._replace(positions=positions)


def _others(sheet: Sheet, taken: Collection[int]) -> list[Column]:
    return [
        column
        for position, column in enumerate(sheet.columns)
        if position not in taken and (column.heading or column.filled().any())
    ]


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
        kind = looks_like(column._replace(heading=""))
        if "period" not in found and (kind == "times" or position == sheet.date_index):
            columns[position] = column._replace(heading="row dates")
        elif "arm" not in found and kind == "text" and not is_wide:
            columns[position] = column._replace(heading="row names")
    return sheet._replace(columns=columns)


def choose_roles(sheet: Sheet, named: Mapping[str, str], families: list[Family]) -> Roles:
    """Choose the family and the layout, and the column for each of their roles."""
    columns = candidates(sheet.header, named)
    for role, heading in named.items():
        if role not in columns:
            raise Refusal(
                f"there is no column '{heading}'; {suggestion(heading, filter(None, sheet.header))}"
            )
    family, layouts = _fitting_layouts(sheet, columns, named, families)
    roles = [role for layout in layouts for role in layout.roles]
    if family.has_noise_sd and not layouts[0].is_raw:
        roles += [role for role in ("sd", "orders") if role in columns][:1]
    if "arm" not in columns:
        others = _others(sheet, [columns[role][0] for role in roles])
        raise Refusal(
            f"no column names the arms, so {option('arm_column')} is needed",
            hints_for("arm", others),
        )

    roles = ["arm", *roles, *(role for role in ("period", "by") if role in columns)]
    for role in roles:
        rivals = [sheet.header[position] for position in columns[role]]
        if len(rivals) > 1 and role != "period":
            raise Refusal(
                f"{' and '.join(map(repr, rivals))} could each be the {role}; "
                "choose one, or rename the other",
                hints_to_name(
                    role,
                    [sheet.header[at] for at in columns[role] if sheet.columns[at].filled().any()],
                ),
            )
    return Roles(family, layouts, {role: columns[role][0] for role in roles})


def _fitting_layouts(
    sheet: Sheet, columns: dict[str, list[int]], named: Mapping[str, str], families: list[Family]
) -> tuple[Family, list[Layout]]:
    fitting = [
        (layout, family)
        for family in families
        for layout in SCHEMAS[family.name].layouts
        if named.keys() - _EXTRA_ROLES <= set(layout.roles) <= columns.keys()
        and (family.has_noise_sd or "orders" not in named)
    ]
    if not fitting:
        raise _without_layout(sheet, columns, families)
    first, family = min(fitting, key=lambda pair: pair[0].rank)
    # Summed rows go to the first family that fits, but one outcome in a row says too little.
    layouts = [
        layout
        for layout, owner in fitting
        if layout.rank == first.rank and (owner is family or layout.is_raw)
    ]
    if len(layouts) > 1 and any(layout.is_raw or not layout.totals for layout in layouts):
        rivals = [
            {role: sheet.header[columns[role][0]] for role in layout.roles}
            for layout in (first, layouts[-1])
        ]
        one, other = (" and ".join(rival.values()) for rival in rivals)
        hints = [{f"{role}_column": heading for role, heading in rival.items()} for rival in rivals]
        raise Refusal(f"either {one}, or {other}, could be meant", hints)
    return family, layouts


def _without_layout(sheet: Sheet, columns: dict[str, list[int]], families: list[Family]) -> Refusal:
    """Return the refusal, with hints that fill the roles which the family's usual layout lacks."""
    roles = SCHEMAS[families[0].name].usual_roles
    others = _others(sheet, [positions[0] for positions in columns.values()])
    no_change: list[Hint] = [{}]
    outcomes, pulls = (no_change if role in columns else hints_for(role, others) for role in roles)
    hints = [one | other for one in outcomes for other in pulls or no_change]
    if not hints and not any(looks_like(column) == "numbers" for column in others):
        hints = hints_for("value", others)  # Beside a count, the amounts may be sums.
    flags = " and ".join(option(f"{role}_column") for role in roles)
    return Refusal(
        f"ogi needs {' and '.join(roles)}, or a row for each pull. Name their columns with "
        f"{flags}, or a column of amounts with {option('value_column')}",
        [{"wide": True}, *filter(None, hints)],
    )


def numeric_headings(columns: list[Column]) -> list[str]:
    """Return the headings of those columns that hold numbers."""
    return [column.heading for column in columns if column.heading and is_numeric(column)]


def what_was_understood(sheet: Sheet, named: Mapping[str, str], families: list[Family]) -> str:
    """Show the header, with each column's role, or else what it looks like."""
    try:
        positions = choose_roles(sheet, named, families).positions
    except Refusal:
        positions = {role: found[0] for role, found in candidates(sheet.header, named).items()}
    roles = {position: role for role, position in reversed(positions.items())}
    described = [
        f"'{column.heading}' ({roles.get(position) or looks_like(column)})"
        for position, column in enumerate(sheet.columns)
        if column.heading
    ]
    place = f"row {sheet.header_row}"
    if sheet.name:
        place += f" of the sheet '{sheet.name}'"
    return f"The header is {place}, and its columns are {listed(described, _MOST_SHOWN_COLUMNS)}."
