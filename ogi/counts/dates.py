"""Put a column's dates, days or weeks in order, however people have written them."""

import calendar
import datetime
import math
import re
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from dateutil import parser as date_parser

from ogi.common import limits
from ogi.common.types import Floats
from ogi.counts.refusal import Refusal
from ogi.counts.sheet import Column

_TIME_OF_DAY = r"(?i)(T|,?\s+(at\s+)?)\d{1,2}:\d\d.*$"
_NUMERIC_DATE = re.compile(r"(\d{1,2})([/.-]) ?(\d{1,2})(?:\2 ?(\d{2}|\d{4})|\.)?")
_NO_YEAR = datetime.datetime(2000, 1, 1)  # A leap year, so it has every day.
_SECONDS_IN_A_DAY = 86_400
DATE_ORDERS = ("dmy", "mdy", "ymd")


def times_of(column: Column, date_order: str | None) -> tuple[Floats, Column]:
    """Return each row's place in time, and the column without its times of day.

    Labels that are not dates stand in the order of their numbers, or else of the file.
    """
    days = Column(column.heading, pc.replace_substring_regex(column.cells, _TIME_OF_DAY, ""))
    if days.matches(r"\d+(\.\d+)?").all() and not days.matches(r"0\d\.\d\d").any():
        return _from_numbers(np.asarray(days.cells.cast("float64"))), days
    texts, codes = days.distinct()
    if len(texts) > 4 * limits.PERIODS:  # There are too many to be worth reading.
        return codes.astype(float), days
    times = _from_dates(texts, date_order, column.heading) or _from_labels(texts)
    return np.array(times, float)[codes], days


def _from_numbers(numbers: Floats) -> Floats:
    """Read numbers of periods, dates such as 20260301, or the seconds or less since 1970."""
    if numbers.min() >= 1e9:
        digits_below_seconds = 3 * (math.floor(math.log10(numbers.min())) // 3 - 3)
        return numbers / 10.0**digits_below_seconds // _SECONDS_IN_A_DAY
    numbers = np.floor(numbers)
    if numbers.min() >= 19_000_101:
        digits = numbers.astype(np.int64).astype(str)
        dates = pd.to_datetime(digits, format="%Y%m%d", errors="coerce")
        if not dates.hasnans:
            return np.asarray((dates - dates.min()).days, float)
    return numbers


def _from_dates(texts: list[str], date_order: str | None, heading: str) -> list[int] | None:
    """Return the day of each text, or None if they are not all dates."""
    readings = {}
    for order in [date_order] if date_order else DATE_ORDERS:
        with suppress(ValueError, OverflowError):
            dates = [_date(text, order, is_guess=not date_order) for text in texts]
            readings[order] = [date.toordinal() for date in dates]
    if not readings and all(_NUMERIC_DATE.fullmatch(text) for text in texts):
        raise Refusal(
            f"the dates in '{heading}' cannot all be read as "
            f"{date_order or 'day first, or all as month first'}",
            [{"date_order": order} for order in DATE_ORDERS] + [{"no_periods": True}],
        )
    if not readings:
        return None
    first, *others = readings.values()
    for other in others:
        if other != first and len(set(first)) > 1:
            text = texts[np.not_equal(first, other).argmax()]
            raise Refusal(
                f"the date '{text}' in '{heading}' could have its day or its month first",
                [{"date_order": order} for order in readings],
            )
    return _across_new_year(first)


def _date(text: str, order: str, is_guess: bool) -> datetime.date:
    match = _NUMERIC_DATE.fullmatch(text)
    if not match:
        if not re.search(r"\d", text) and text[:3].title() not in calendar.month_abbr:
            raise ValueError("a weekday alone is no date")
        return date_parser.parse(text, default=_NO_YEAR, ignoretz=True)
    first, separator, second, third = match.groups()
    is_unusual = (separator == "." and order != "dmy") or (separator == "/" and order == "ymd")
    if is_guess and is_unusual:
        raise ValueError("nobody writes this order with this separator")
    if third is None:
        parts = dict(zip(order.replace("y", ""), (first, second), strict=True))
    else:
        parts = dict(zip(order, (first, second, third), strict=True))
    year = int(parts.get("y", 0))
    return datetime.date(year + 2000 * (year < 100), int(parts["m"]), int(parts["d"]))


def _across_new_year(days: list[int]) -> list[int]:
    """If dates have no year and most of a year lies between two of them, a new year has begun."""
    ordered = np.unique(days)
    gaps = np.diff(ordered)
    has_no_year = datetime.date.fromordinal(ordered[-1]).year == _NO_YEAR.year
    if not has_no_year or gaps.max(initial=0) < 183:
        return days
    last_of_new_year = ordered[gaps.argmax()]
    return [day + 366 * (day <= last_of_new_year) for day in days]


def _from_labels(texts: list[str]) -> list[int]:
    numbers = [tuple(map(int, re.findall(r"\d{1,9}", text))) for text in texts]
    patterns = {re.sub(r"\d+", "0", text.casefold()) for text in texts}
    if len(patterns) > 1 or not numbers[0]:
        return list(range(len(texts)))
    if all(len(own) == 1 for own in numbers):
        return [number for (number,) in numbers]
    ranks = {own: rank for rank, own in enumerate(sorted(set(numbers)))}
    return [ranks[own] for own in numbers]
