"""Files that an earlier reader misread, or refused with a misleading hint."""

import io
import shlex

import numpy as np
import pandas as pd
import pytest

from ogi import OgiError
from ogi.common.option_groups import FileOptions
from ogi.counts.reader import read_counts
from tests.support import DATA

EXPORTS = DATA / "exports"
pytestmark = pytest.mark.usefixtures("flags")


def read(source, **options):
    return read_counts(source, FileOptions(**options), needs_sd=True)


def totals(counts):
    return dict(zip(counts.names, map(tuple, np.transpose(counts.totals).tolist()), strict=True))


def refusal_of(source, **options):
    with pytest.raises(OgiError) as refusal:
        read(source, **options)
    return str(refusal.value)


def hints_in(message):
    return list(filter(None, message.partition("can be read with ")[2].split(", or with ")))


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("twice_daily.csv", {"cumulative": True}, {"control": (4000, 200), "B": (4000, 232)}),
        (
            "pivot_grand_total.csv",
            {"wide": True, "family": "poisson", "period_column": "Row Labels"},
            {"old": (4, 175), "new": (4, 186)},
        ),
        (
            "blank_first_heading.csv",
            {},
            {"heron": (100, 61), "otter": (100, 48), "finch": (100, 39)},
        ),
        (
            "total_in_an_extra_cell.csv",
            {"arm_column": "Channel", "successes_column": "Key events"},
            {"Email": (500, 35), "Search": (400, 17)},
        ),
    ],
)
def test_the_right_counts(name, options, expected):
    assert totals(read(EXPORTS / name, **options).tests[""]) == expected


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("months_numbered.csv", {}),
        ("dates_with_hours.csv", {}),
        ("week_ranges.csv", {}),
        ("weekday_then_date.csv", {"date_order": "dmy"}),
    ],
)
def test_five_periods_in_the_files_order(name, options):
    periods = read(EXPORTS / name, **options).tests[""].periods
    assert periods.labels == pd.read_csv(EXPORTS / name, dtype=str).iloc[::2, 0].tolist()
    assert np.diff(periods.times).tolist() == [1] * 4


def test_what_else_is_read():
    assert read(EXPORTS / "variance_column.csv").tests[""].sds.tolist() == [20, 21]
    assert read(EXPORTS / "by_outcome_hint.csv", value_column="revenue").warnings == []
    assert "--cumulative" in read(EXPORTS / "twice_daily.csv").warnings[0]
    with (EXPORTS / "merged_cells.xlsx").open("rb") as file:
        assert read(file).tests[""].totals.pulls.tolist() == [2000, 2000]


@pytest.mark.parametrize(
    ("name", "options", "phrase", "hints"),
    [
        ("merged_count.xls", {}, "visitors (1000) is merged", []),
        ("merged_text_count.xlsx", {}, "visitors (1000) is merged", []),
        ("merged_arm.ods", {}, "every row needs its own name", []),
        ("weekday_then_date.csv", {"date_order": "mdy"}, "cannot all be read as mdy", []),
        ("click_time_or_blank.csv", {"successes_column": "click_time"}, "not a number", []),
        ("empty_purchases.csv", {}, "Purchases is empty", ["--successes-column 'Link clicks'"]),
        (
            "hints_pick_ids.csv",
            {},
            "'loaded_at' (times)",
            ["--arm-column creative_id --trials-column imps"],
        ),
        ("hints_miss_outcome.csv", {}, "'dose' (numbers)", ["--successes-column improved"]),
        ("event_log.csv", {}, "Reshaping a file", []),
        ("outcome_and_count.csv", {}, "Reshaping a file", []),
        ("yes_and_no_in_french.csv", {}, "Reshaping a file", []),
    ],
)
def test_a_refusal_is_short_and_hints_only_on_evidence(name, options, phrase, hints):
    message = refusal_of(EXPORTS / name, **options)
    assert phrase in message
    assert hints_in(message) == hints
    assert len(message.splitlines()) <= 6


def test_a_long_cell_is_not_called_an_open_quote():
    text = f"arm,clicks,views,note\nA,1,2,{'x' * 140_000}\n"
    assert "over 131,072 characters" in refusal_of(io.StringIO(text))


def random_table(rng):
    """Return a table whose headings are often unknown, among distracting columns."""
    rows = rng.integers(6, 30)
    arms = np.resize(["red", "green", "blue"], rows)
    trials = rng.integers(200, 900, rows)
    successes = rng.binomial(trials, 0.05)
    columns = {
        rng.choice(["variant", "Colour", "Creative title", "adName"]): arms,
        rng.choice(["visitors", "imps", "Emails sent", "Denominator"]): trials,
        rng.choice(["clicks", "Items bought", "numConversions", "Numerator"]): successes,
    }
    distractions = {
        "account_id": rng.integers(10**4, 10**5, rows),
        "loaded_at": [f"2026-06-0{row % 3 + 1} 08:00:00" for row in range(rows)],
        "Amount spent": rng.integers(1, 90, rows),
        "Time on page": rng.integers(1000, 9000, rows),
        "Cost per click": rng.integers(1, 5, rows),
        "Leads": "",
        "score": rng.integers(0, 9, rows),
        "position": np.arange(rows),
    }
    columns |= {name: values for name, values in distractions.items() if rng.random() < 0.4}
    table = pd.DataFrame(columns)
    truth = {arm: (trials[arms == arm].sum(), successes[arms == arm].sum()) for arm in arms}
    return table[rng.permutation(table.columns)], truth


@pytest.mark.slow
def test_every_hint_keeps_the_true_totals():
    rng = np.random.default_rng(0)
    offered = 0
    for _ in range(300):
        table, truth = random_table(rng)
        text = table.to_csv(index=False)
        try:
            tried = [read(io.StringIO(text))]
        except OgiError as error:
            hints = [shlex.split(hint) for hint in hints_in(str(error))]
            offered += len(hints)
            options = [
                {
                    flag[2:].replace("-", "_"): value
                    for flag, value in zip(hint[::2], [*hint[1::2], True], strict=False)
                }
                for hint in hints
            ]
            tried = [read(io.StringIO(text), **one) for one in options]
        assert all(totals(file.tests[""]) == truth for file in tried), text
    assert offered > 100
