"""What is known of one test's arms."""

from dataclasses import dataclass
from typing import NamedTuple

from ogi.common.types import Floats
from ogi.core.families.distribution import Parameters
from ogi.core.families.family import Family
from ogi.core.posteriors import Totals


class Periods(NamedTuple):
    """The counts of one test, by period and then by arm."""

    labels: list[str]
    times: Floats  # They rise, and their gaps are in proportion to the time that passed.
    totals: Totals


@dataclass(frozen=True, kw_only=True)
class Counts:
    """The arms of one test."""

    family: Family
    names: list[str]
    totals: Totals
    posteriors: Parameters | None = None  # A file may give these in place of counts.
    sds: Floats | None = None  # Each is of one reward, or 0 if the arm has no spread to go by.
    days: int | None = None  # From the first date to the last, if the periods are days.
    periods: Periods | None = None  # There are none unless there are at least two.
