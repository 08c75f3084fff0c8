"""A sheet's rows with their numbers, and the ways to group and name them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ogi.common.types import Floats, Integers, Mask
from ogi.common.words import listed
from ogi.core.posteriors import Totals
from ogi.counts.columns import Roles
from ogi.counts.sheet import Column, Sheet

MOST_SHOWN = 3


@dataclass(frozen=True)
class Rows:
    sheet: Sheet
    roles: Roles
    values: dict[str, Floats]  # By role. A cell that holds no number is NaN.
    has_periods: bool = False  # Not if they are pooled.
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
        return replace(self, sheet=self.sheet.taken(positions), values=values, times=times)

    @cached_property
    def totals(self) -> Totals:
        """Each row's pulls and reward. They are NaN if the rows are posteriors."""
        if not self.roles.layout.totals:
            return Totals(*np.full((2, len(self)), np.nan))
        return Totals(*self.roles.layout.totals_from(self.values))

    @cached_property
    def arms(self) -> Integers:
        """Rows have the same number here if they belong to the same arm of the same test."""
        return self.groups("arm")

    def groups(self, *roles: str) -> Integers:
        """Number the rows by their test and their cells in these roles, if they have columns."""
        present = [role for role in (*roles, *self.roles.by) if role in self.roles.positions]
        return combined(
            np.zeros(len(self), np.int64), *(self.column(role).codes() for role in present)
        )

    def named(self, wanted: Mask) -> str:
        """Name some rows for a message, by their numbers and their arms."""
        positions = np.flatnonzero(wanted)
        names = []
        for position in positions[:MOST_SHOWN]:
            arm = self.column("arm").at(position)
            number = self.sheet.rows[position]
            names.append(f"{number} ({arm!r})" if arm else number)
        shown = listed([*names, *positions[MOST_SHOWN:]], MOST_SHOWN)
        return f"rows {shown}" if len(positions) > 1 else f"row {shown}"

    def share_of(self, wanted: Mask) -> float:
        """Return these rows' share of the pulls, or of the rows if no pulls are known."""
        pulls = np.nan_to_num(self.totals.pulls, posinf=0.0).clip(0.0)
        if not pulls.any():
            return float(wanted.mean())
        return float(pulls[wanted].sum() / pulls.sum())


def combined(codes: Integers, *others: Integers) -> Integers:
    """Number the combinations of some codes, in the order in which they first appear."""
    for other in others:
        codes, _ = pd.factorize(codes * (other.max(initial=0) + 1) + other)
    return codes


def sum_by(groups: Integers, totals: Totals, size: int = 0) -> Totals:
    """Sum the rows of each group, counting a number that is missing as 0."""
    pulls = np.bincount(groups, np.nan_to_num(totals.pulls), size)
    reward = np.bincount(groups, np.nan_to_num(totals.reward), size)
    return Totals(pulls.astype(float), reward.astype(float))
