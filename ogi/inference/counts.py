"""What is known of one test's arms."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ogi.common.types import Floats, Integers, Mask
from ogi.core.families.distribution import Parameters
from ogi.core.families.family import Family
from ogi.core.posteriors import Totals


class Periods(NamedTuple):
    labels: list[str]
    times: Floats  # They rise, and their gaps are in proportion to the time that passed.
    totals: Totals


class Breakdown(NamedTuple):
    """A column whose values the arms share, such as the device or the kind of session."""

    labels: list[str]
    values: Integers  # Each row's place among the labels.


class Units(NamedTuple):
    """A file's rows. Each is numbered by its arm, its period and so on, from 0."""

    totals: Totals
    arms: Integers
    periods: Integers
    peers: Integers  # Rows of one arm, time and breakdown, which should differ by chance alone.
    clusters: Integers
    breakdowns: Mapping[str, Breakdown]  # By heading.
    sds: Floats | None = None  # Of one amount in each row, if the file shows them.

    def strata(self, headings: tuple[str, ...]) -> Integers:
        """Number the rows by their values in these breakdowns."""
        return crossed(0 * self.arms, *(self.breakdowns[heading].values for heading in headings))


def crossed(codes: Integers, *others: Integers) -> Integers:
    """Number the combinations of some codes, from 0."""
    for other in others:
        codes = np.unique(codes * (other.max() + 1) + other, return_inverse=True)[1]
    return codes


class Reading(NamedTuple):
    """What the user has said that a file's breakdowns and rows mean."""

    segments: tuple[str, ...] = ()  # The arms are compared within these breakdowns.
    pools_plainly: bool = False  # If so, the breakdowns widen no interval.
    has_clusters: bool = True

    @property
    def is_settled(self) -> bool:
        return bool(self.segments) or self.pools_plainly


@dataclass(frozen=True, kw_only=True)
class Counts:
    family: Family
    names: list[str]
    totals: Totals
    posteriors: Parameters | None = None  # A file may give these in place of counts.
    sds: Floats | None = None  # Each is of one reward, or 0 if the arm has no spread to go by.
    sd_degrees_of_freedom: float = math.inf  # It is finite if the sds are guessed.
    days: int | None = None  # From the first date to the last, if the periods are days.
    periods: Periods | None = None
    units: Units | None = None  # If the rows may be segments or clusters.
    reading: Reading = Reading()  # noqa: RUF009 (it is immutable)
    cluster_heading: str | None = None  # Without one, each row is a cluster.
    measure: str = "the mean"
    lower_is_better: bool = False  # As the heading suggests.
    counts_people: bool = False  # Whether each pull is a visitor or a user, assigned alone.

    def of_rows(self, wanted: Mask) -> "Counts":
        """Return the counts of some of the units, summed over the periods."""
        assert self.units
        arms = self.units.arms[wanted]
        sums = (np.bincount(arms, values[wanted], len(self.names)) for values in self.units.totals)
        pulls, reward = sums
        low, high = self.family.reward_range  # Late outcomes may stand in other rows.
        totals = Totals(pulls.astype(float), np.clip(reward, low * pulls, high * pulls))
        return replace(self, totals=totals, periods=None, units=None, reading=Reading())
