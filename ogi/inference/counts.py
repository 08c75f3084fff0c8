"""What is known of one test's arms."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ogi.common.types import Floats, Integers
from ogi.core.families.distribution import Parameters
from ogi.core.families.family import Family
from ogi.core.posteriors import Totals


class Periods(NamedTuple):
    labels: list[str]
    times: Floats  # They rise, and their gaps are in proportion to the time that passed.
    totals: Totals


class Units(NamedTuple):
    """A file's rows. Each is numbered by its arm, its period and so on, from 0."""

    totals: Totals
    arms: Integers
    periods: Integers
    segments: Integers
    peers: Integers  # Rows of one arm, time and segment, which should differ by chance alone.
    clusters: Integers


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
    segment_headings: Sequence[str] = ()
    cluster_heading: str | None = None  # Without one, each row is a cluster.
    measure: str = "the mean"
    lower_is_better: bool = False  # As the heading suggests.
