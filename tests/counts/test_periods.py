import datetime
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from ogi.common.errors import OgiError
from ogi.common.option_groups import FileOptions
from ogi.counts.reader import read_counts
from tests.support import DATA

pytestmark = pytest.mark.usefixtures("flags")


def periods_of(days, **options):
    table = {"date": days, "arm": "A", "clicks": range(len(days)), "views": 10}
    return read_counts(pd.DataFrame(table), FileOptions(**options)).tests[()].periods


@pytest.mark.parametrize(
    "days",
    [
        ["2026-03-01", "2026-02-27", "2026-02-28"],
        ["2026-03-01T09:00:00Z", "2026-02-27 23:59", "2026-02-28"],
        ["1/3/2026", "27/2/2026", "28/02/2026"],
        ["3/1/26 9:05 AM", "2/27/26 1:00 PM", "2/28/26 0:00"],
        ["01.03.2026", "27.02.2026", "28.02.2026"],
        ["Mar 1, 2026", "Feb 27th, 2026", "Sat, February 28 2026"],
        ["1 Jan", "30 Dec", "31 Dec"],
        [
            "Sun Mar 01 10:00:00 UTC 2026",
            "Fri Feb 27 23:00:00 UTC 2026",
            "Sat Feb 28 01:00:00 UTC 2026",
        ],
        ["10:00 01/03/2026", "9:30 27/02/2026", "23:00 28/02/2026"],
        [46082.5, 46080.9, 46081.0],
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
    with pytest.raises(OgiError, match="--date-order"):
        periods_of(days)
    assert periods_of(days, date_order="dmy").labels == days[::-1]
    assert periods_of(days, date_order="mdy").labels == days
    assert periods_of(days, no_periods=True) is None


def test_running_totals_are_noticed_and_read():
    path = DATA / "exports" / "running_totals.csv"
    with pytest.raises(OgiError, match="--cumulative"):
        read_counts(path, FileOptions())
    for table in (
        path,
        pd.read_csv(path)[::-1].sort_values("variant"),
        pd.read_csv(path).drop(columns="date"),
    ):
        file = read_counts(table, FileOptions(cumulative=True))
        assert np.array(file.tests[()].totals).tolist() == [[3000, 3000], [90, 120]]
        assert not file.warnings
    with_a_gap = read_counts(pd.read_csv(path).drop(index=2), FileOptions(cumulative=True))
    assert with_a_gap.tests[()].periods.totals.reward.tolist() == [[30, 40], [0, 39], [60, 41]]


def test_totals_that_fall_are_not_running():
    with pytest.raises(OgiError, match="not running totals"):
        read_counts(
            pd.DataFrame({"day": [1, 2], "arm": "A", "clicks": 1, "views": [9, 8]}),
            FileOptions(cumulative=True),
        )


def test_late_conversions_move_to_an_earlier_period():
    counts = read_counts(DATA / "exports" / "late_conversions.csv", FileOptions()).tests[()]
    assert counts.periods.totals.reward.tolist() == [[30, 49], [31, 0]]


def test_too_many_periods_are_refused():
    with pytest.raises(OgiError, match=r"(?s)1,001 periods.*--no-periods"):
        read_counts(
            pd.DataFrame({"day": range(1001), "arm": "A", "clicks": 1, "views": 9}), FileOptions()
        )


SPELLINGS = [
    *("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%Y%m%d12", "%Y-%m-%dT09:30:00+02:00", "%y-%m-%d"),
    *("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m/%d/%y 9:05 PM", "%a %d/%m/%Y", "%d-%m-%Y"),
    *("%d %b %Y", "%B %d, %Y", "%d-%b-%y", "%a %b %d 10:00:00 UTC %Y", "%Y day %j", "%G-W%V-%u"),
    *("%d/%m", "%m/%d", "%d.%m", "%d %B", "%b %d", "%d-%b", "D%j", "%j"),
]


@pytest.mark.slow
@given(
    st.sampled_from(SPELLINGS),
    st.sampled_from([None, "dmy", "mdy", "ymd"]),
    st.lists(st.integers(0, 800), min_size=2, max_size=9, unique=True),
)
@settings(max_examples=200)
def test_distinct_days_stay_distinct_under_every_spelling(spelling, date_order, offsets):
    days = [datetime.date(2025, 11, 20) + datetime.timedelta(offset) for offset in offsets]
    labels = list(dict.fromkeys(day.strftime(spelling) for day in days))
    try:
        periods = periods_of(labels, date_order=date_order)
    except OgiError:
        if not date_order and "%Y-%m" in spelling:  # Nothing is in doubt there.
            raise
        reject()  # Hypothesis fails a test that rejects every example.
    assert len(labels) == (len(periods.labels) if periods else 1)


@pytest.mark.parametrize(
    "labels",
    [
        ["M1", "M2", "M10"],
        ["W1", "W01", "w1"],
        ["1.1", "1.2", "1.10"],
        ["0.25", "0.5", "0.75"],
        ["Hour 10:00", "Hour 11:00", "Hour 12:00"],
        ["1-7", "8-14", "15-21"],
        ["Dec-25", "Jan-26", "Feb-26"],
        ["13/01/2026", "01/14/2026", "15/01/2026"],
        ["spring", "summer", "autumn"],
    ],
    ids=str,
)
def test_other_labels_each_keep_their_own_period_in_order(labels):
    assert periods_of(labels).labels == labels


def test_an_index_of_dates_is_the_period_whatever_its_name(tmp_path):
    dates = pd.to_datetime(["2026-03-01", "2026-03-02"]).repeat(2)
    table = pd.DataFrame({"arm": list("ABAB"), "clicks": 3, "views": 9}, index=dates)
    table.to_csv(tmp_path / "a.csv")
    for source in (table, table.rename_axis("when"), table.to_period("D"), tmp_path / "a.csv"):
        labels = read_counts(source, FileOptions()).tests[()].periods.labels
        assert labels == ["2026-03-01", "2026-03-02"]


def test_running_totals_are_kept_apart_by_segment_and_never_added_in_time():
    rows = [
        {
            "date": f"2026-03-0{day} {hour}:00",
            "arm": "A",
            "device": device,
            "clicks": count,
            "views": 10 * count,
        }
        for count, (day, hour) in enumerate([(1, 9), (1, 18), (2, 9), (2, 18)], 1)
        for device in ("phone", "desk")
    ]
    for table in (rows, rows[::-1]):
        counts = read_counts(table, FileOptions(cumulative=True)).tests[()]
        assert counts.periods.totals.pulls.ravel().tolist() == [40, 40]
        assert counts.totals.reward.tolist() == [8]


def test_ordinary_days_are_not_taken_for_running_totals():
    rng = np.random.default_rng(0)
    for days in [2, 3, 4, 5] * 25:
        views = rng.poisson(1000 * np.linspace(0.7, 1.2, days).repeat(2))
        table = {"day": np.arange(days).repeat(2), "arm": ["A", "B"] * days, "views": views}
        assert not read_counts(
            table | {"clicks": rng.binomial(views, 0.05)}, FileOptions()
        ).warnings


def test_a_leader_that_takes_all_the_pulls_is_no_running_total():
    table = {
        "day": [1, 1, 1, 2, 3],
        "arm": list("ABCAA"),
        "views": [1000, 1000, 1000, 3000, 3000],
        "clicks": [50, 20, 21, 140, 150],
    }
    assert read_counts(table, FileOptions()).tests[()].totals.pulls[0] == 7000


@pytest.mark.parametrize("name", ["running_totals_last_week", "running_totals_one_refund"])
def test_running_totals_that_never_double_or_that_fall_once(cli, name):
    path = DATA / "exports" / f"{name}.csv"
    assert cli("verdict", path).refused("--cumulative", "--no-cumulative")
    records = cli("verdict", path, "--cumulative", "--format", "json").records
    assert max(record["p_best"] for record in records) < 0.9


def test_traffic_that_grows_every_day_is_seldom_taken_for_running_totals():
    rng = np.random.default_rng(0)
    views = np.linspace(10_000, 15_000, 7).round().repeat(2).astype(int)
    table = {"day": np.arange(7).repeat(2), "arm": ["A", "B"] * 7, "views": views}
    read = 0
    for _ in range(50):
        with suppress(OgiError):
            read_counts(table | {"clicks": rng.binomial(views, 0.05)}, FileOptions())
            read += 1
    assert read >= 49
