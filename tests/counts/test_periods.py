import numpy as np
import pandas as pd
import pytest

from ogi.common.errors import OgiError
from ogi.common.option_groups import FileOptions
from ogi.counts.reader import read_counts
from tests.support import DATA

pytestmark = pytest.mark.usefixtures("flags")


def periods_of(days, **options):
    table = {"date": days, "arm": "A", "clicks": range(len(days)), "views": 10}
    return read_counts(pd.DataFrame(table), FileOptions(**options)).tests[""].periods


@pytest.mark.parametrize(
    "days",
    [
        ["2026-03-01", "2026-02-27", "2026-02-28"],
        ["2026-03-01T09:00:00Z", "2026-02-27 23:59", "2026-02-28"],
        ["1/3/2026", "27/2/2026", "28/02/2026"],
        ["3/1/26 9:05 AM", "2/27/26 1:00 PM", "2/28/26 0:00"],
        ["01.03.2026", "27.02.2026", "28.02.2026"],
        ["Mar 1, 2026", "Feb 27, 2026", "Sat, 28 February 2026"],
        ["1 Jan", "30 Dec", "31 Dec"],
        [20260301, 20260227, 20260228],
        [1772360000, 1772160000, 1772260000],
        [1772360000000, 1772160000000, 1772260000000],
        ["Day 11", "Day 9", "Day 10"],
        ["2027-W01", "2026-W52", "2026-W53"],
        pd.to_datetime(["2026-03-01 10:00", "2026-02-27 00:00", "2026-02-28 23:00"]),
    ],
    ids=lambda days: str(days[0]),
)
def test_dates_as_people_write_them(days):
    periods = periods_of(days)
    assert periods.totals.reward.ravel().tolist() == [1, 2, 0]
    assert np.diff(periods.times).tolist() == [1, 1]


def test_an_order_in_doubt_is_refused_with_the_way_to_settle_it():
    days = ["03/04/2026", "04/03/2026"]
    with pytest.raises(OgiError, match="--date-order dmy, or with --date-order mdy"):
        periods_of(days)
    assert periods_of(days, date_order="dmy").labels == days[::-1]
    assert periods_of(days, date_order="mdy").labels == days
    assert periods_of(days, no_periods=True) is None


def test_running_totals_are_noticed_and_read():
    path = DATA / "exports" / "running_totals.csv"
    assert "--cumulative" in read_counts(path, FileOptions()).warnings[0]
    for table in (
        path,
        pd.read_csv(path)[::-1].sort_values("variant"),
        pd.read_csv(path).drop(columns="date"),
    ):
        file = read_counts(table, FileOptions(cumulative=True))
        assert np.array(file.tests[""].totals).tolist() == [[3000, 3000], [90, 120]]
        assert not file.warnings
    with_a_gap = read_counts(pd.read_csv(path).drop(index=2), FileOptions(cumulative=True))
    assert with_a_gap.tests[""].periods.totals.reward.tolist() == [[30, 40], [0, 39], [60, 41]]


def test_totals_that_fall_are_not_running():
    with pytest.raises(OgiError, match="not running totals"):
        read_counts(
            pd.DataFrame({"day": [1, 2], "arm": "A", "clicks": 1, "views": [9, 8]}),
            FileOptions(cumulative=True),
        )


def test_late_conversions_move_to_an_earlier_period():
    counts = read_counts(DATA / "exports" / "late_conversions.csv", FileOptions()).tests[""]
    assert counts.periods.totals.reward.tolist() == [[30, 49], [31, 0]]


def test_too_many_periods_are_refused():
    with pytest.raises(OgiError, match=r"(?s)1,001 periods.*--no-periods"):
        read_counts(
            pd.DataFrame({"day": range(1001), "arm": "A", "clicks": 1, "views": 9}), FileOptions()
        )
