"""Each of these small files stands for a kind of fault that real exports have."""

import csv
import io
import shlex

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

from ogi.common.errors import OgiError
from ogi.common.option_groups import FileOptions
from ogi.counts.reader import read_counts
from tests.support import DATA

EXPORTS = DATA / "exports"
pytestmark = pytest.mark.usefixtures("flags")


def totals(source, by=None, **options):
    file = read_counts(source, FileOptions(**options), by=by and [by])
    return {
        " ".join([*test, name]): (reward, pulls)
        for test, counts in file.tests.items()
        for name, pulls, reward in zip(counts.names, *counts.totals, strict=True)
    }


def written(tmp_path, text):
    (tmp_path / "a.csv").write_text(text, "utf-8")
    return tmp_path / "a.csv"


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("merged_cells.xlsx", {}, {"A": (100, 2000), "B": (40, 2000)}),
        (
            "merged_cells.xlsx",
            {"by": "variant", "arm_column": "device"},
            {"A desktop": (90, 1000), "B desktop": (20, 1000)},
        ),
        ("most_rows_unnamed.csv", {"arm_column": "Headline 1"}, {"Copper pans": (300, 3000)}),
        ("word_total.csv", {}, {"Plums": (80, 1000)}),
        (
            "percent_as_count.csv",
            {"arm_column": "Clip", "successes_column": "Thumbnail click rate (%)"},
            {"Meadow": (700, 5000)},
        ),
        ("carriage_returns.csv", {}, {"A": (1, 10), "B": (2, 20), "C": (2, 20)}),
        ("late_conversions.csv", {}, {"A": (61, 2000), "B": (49, 1000)}),
        ("clicks_over_impressions.csv", {"skip_bad_rows": True}, {"red kites": (40, 1250)}),
        ("clicks_over_impressions.csv", {"family": "poisson"}, {"red kites": (40, 1250)}),
        ("missing_outcome.csv", {"skip_bad_rows": True}, {"drug": (13, 3), "dummy": (35, 3)}),
        (
            "unknown_trials.csv",
            {"arm_column": "Subject", "trials_column": "Total Recipients"},
            {"Spring seeds": (80, 200)},
        ),
        ("many_clicks_each.csv", {"family": "poisson"}, {"A": (4, 3), "B": (11, 3)}),
        ("zero_revenue.csv", {"successes_column": "Key events"}, {"Mail": (8, 120)}),
        ("empty_arm_column.csv", {"arm_column": "Asset type"}, {"Link": (45, 700)}),
        ("row_like_a_header.csv", {}, {"Fox": (12, 400), "Owl": (20, 380)}),
        ("column_per_arm.csv", {"wide": True}, {"Ad 1": (4, 8), "Ad 2": (1, 8), "Ad 3": (2, 8)}),
        ("sheet_per_arm.xlsx", {}, {"Control": (106, 3000), "Test": (150, 3000)}),
        ("hidden_sheet.xlsx", {"sheet": "Old"}, {"A": (90, 1000)}),
    ],
)
def test_the_right_counts(name, options, expected):
    assert totals(EXPORTS / name, **options).items() >= expected.items()


@pytest.mark.parametrize(
    ("name", "phrases"),
    [
        ("unused_column.csv", ["not used: Vendas"]),
        ("late_conversions.csv", ["taken as late ones", "row 5"]),
        ("merged_cells.xlsx", ["in the sheet 'Report'"]),
    ],
)
def test_what_is_said(name, phrases):
    file = read_counts(EXPORTS / name, FileOptions())
    said = " ".join([file.account, *file.warnings])
    assert all(phrase in said for phrase in phrases)


@pytest.mark.parametrize(
    ("name", "phrases", "flags"),
    [
        ("most_rows_unnamed.csv", ["99% of the pulls"], "--arm-column 'Headline 1'"),
        ("clicks_over_impressions.csv", ["'kite string'"], "--skip-bad-rows"),
        ("clicks_over_impressions.csv", [], "--family poisson"),
        ("missing_outcome.csv", [], "--skip-bad-rows"),
        ("many_clicks_each.csv", [], "--family poisson"),
        ("zero_revenue.csv", ["'Total revenue' was taken"], "--successes-column 'Key events'"),
        ("empty_arm_column.csv", ["'Ad group'"], "--arm-column 'Asset type'"),
        ("error_cells.xlsx", ["an error or a formula"], "--blank-is-zero"),
        ("column_per_arm.csv", [], "--wide"),
    ],
)
def test_a_refusal_names_the_flags_that_settle_it(cli, name, phrases, flags):
    words = shlex.split(flags)
    named = [word for word in words if word.startswith("--")]
    assert cli("verdict", EXPORTS / name).refused("The header is row", *phrases, *named)
    assert cli("verdict", EXPORTS / name, *words).status == 0


def test_refusals_that_no_flag_can_settle(cli):
    assert cli("next", EXPORTS / "mean_per_order.csv", "--batch", 9).refused(
        "a mean for each order"
    )
    assert cli("next", EXPORTS / "time_or_blank.csv", "--batch", 9).refused("'clicked_at'")


def test_reading_blanks_as_zero_does_not_hide_errors():
    file = read_counts(EXPORTS / "error_cells.xlsx", FileOptions(blank_is_zero=True))
    assert "an error or a formula" in file.warnings[0]


@pytest.mark.parametrize(
    "text",
    [
        '"Two\nlines"\narm,clicks,views\nA,3,10\nB,4,20',
        "arm,clicks,views\nA,1,4\nB,4,20\narm,clicks,views\nA,2,6",
        "arm,device,clicks,views\nA,All,3,10\nA,x,1,4\nA,y,2,6\nB,All,4,20\nB,x,4,20",
        "arm,clicks,views\nA,1,4\nA,2,6\nSubtotal,3,10\nB,4,20\nTotal,7,29",
    ],
)
def test_rows_that_are_no_arms(tmp_path, text):
    assert totals(written(tmp_path, text)) == {"A": (3, 10), "B": (4, 20)}


def test_an_arm_that_is_called_total_but_is_no_sum_stays(tmp_path):
    assert "Total" in totals(
        written(tmp_path, "arm,clicks,views\nShell,3,100\nTotal,4,90\nEsso,1,80")
    )


@pytest.mark.parametrize(
    "text",
    [
        "metric,A,B\nclicks,3,4\nviews,10,20",
        "date,A clicks,A views,B clicks,B views\n2026-01-01,1,4,,\n2026-01-02,2,6,4,20",
        "clicks_A,views_A,clicks_B,views_B\n3,10,4,20",
    ],
)
def test_wide_layouts(tmp_path, text):
    with pytest.raises(OgiError, match="use --wide"):
        totals(written(tmp_path, text))
    assert totals(written(tmp_path, text), wide=True) == {"A": (3, 10), "B": (4, 20)}


def test_a_far_cell_is_refused_before_the_sheet_is_built(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["arm", "clicks", "views"])
    book.active["ALL50000"] = "stray"
    book.create_sheet("Clean").append(["arm", "clicks", "views"])
    book["Clean"].append([0.125, 1, 2])
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(OgiError, match="row 50000 and column 1000"):
        totals(tmp_path / "a.xlsx")
    assert totals(tmp_path / "a.xlsx", sheet="Clean") == {"0.125": (1, 2)}


def test_tables_keep_their_own_types():
    ids = pd.array([120210000000000123, 120210000000000124, None], "Int64")
    frame = pd.DataFrame(
        {"arm": ids, "clicks": [1.125, 2, 0], "views": [50, 60, 1], "tags": [[1], [], [2]]}
    )
    assert totals(frame) == {"120210000000000123": (1.125, 50), "120210000000000124": (2, 60)}
    columns = {
        "arm": [0.125, 0.25],
        "on": pd.to_datetime(["2026-03-01"] * 2),
        "clicks": [1, 2],
        "views": [5, 6],
    }
    for table in (columns, pd.DataFrame(columns).to_dict("records"), pa.table(columns)):
        assert totals(table, by="on") == {"2026-03-01 0.125": (1, 5), "2026-03-01 0.25": (2, 6)}


@pytest.mark.parametrize(
    "table", [None, 3, {"arm": "A"}, [1, 2], {"a": [1], "b": [1, 2]}, np.ones((2, 2, 2)), {}]
)
def test_what_is_no_table_is_refused(table):
    with pytest.raises(OgiError):
        totals(table)


@pytest.mark.parametrize("keys", ["arm", ["arm", "shop"]])
def test_a_sum_and_a_count_are_not_taken_for_events(keys):
    rows = pd.DataFrame(
        {"arm": list("AAAABB"), "shop": list("xyxyxy"), "converted": [1, 0, 0, 0, 1, 1]}
    )
    table = rows.groupby(keys).converted.agg(["sum", "count"])
    with pytest.raises(OgiError, match="--successes-column and --trials-column"):
        totals(table)
    assert totals(table, successes_column="sum", trials_column="count") == {
        "A": (1, 4),
        "B": (2, 2),
    }


def random_export(rng):
    """Return the rows of a file in one of the known layouts, and its true counts."""
    names = rng.choice(
        ["A", "b 2", "Total Recall", "007", "NA", "Größe", "x,y", "ad"],
        rng.integers(2, 5),
        replace=False,
    )
    layout = rng.choice(["trials", "failures", "raw", "events"])
    days = rng.integers(1, 4)
    pulls = rng.integers(1, 6 if layout == "raw" else 5000, (len(names), days))
    wins = rng.binomial(pulls, 0.3)
    extra = rng.choice(["", "Daily", "Total", "Link clicks", "3,5", "17"])
    headings = {
        "trials": ["Clicks", "Impr."],
        "failures": ["wins", "losses"],
        "raw": ["converted"],
        "events": ["defects", "hours"],
    }

    def row(name, day, won, made):
        return [name, day, won, *{"failures": [made - won], "raw": []}.get(layout, [made]), extra]

    body = []
    for (arm, day), made in np.ndenumerate(pulls):
        if layout == "raw":
            body += [row(names[arm], day, int(pull < wins[arm, day]), 1) for pull in range(made)]
        else:
            body.append(row(names[arm], day, wins[arm, day], made))
    if layout != "raw" and rng.random() < 0.5:
        total = row(rng.choice(["Total", "", "Total: Account", "All"]), "", wins.sum(), pulls.sum())
        body.insert(rng.choice([0, len(body)]), total)
    order = rng.permutation(len(body[0]))
    table = [
        [cells[place] for place in order]
        for cells in [["Variant", "Day", *headings[layout], "Kind"], *body]
    ]
    titles = [[], [["Report"], []], [["Campaign", "May\n2026"]], [["Rows", 12]]][rng.integers(4)]
    return titles + table, dict(
        zip(names, zip(wins.sum(axis=1), pulls.sum(axis=1), strict=True), strict=True)
    )


@pytest.mark.slow
def test_random_exports_give_their_true_counts_or_are_refused():
    rng = np.random.default_rng(0)
    refused = 0
    for _ in range(300):
        rows, truth = random_export(rng)
        text = io.StringIO(newline="")
        ending = rng.choice(["\n", "\r\n"])
        csv.writer(text, delimiter=rng.choice(list(",;\t")), lineterminator=ending).writerows(rows)
        try:
            counts = totals(io.BytesIO(text.getvalue().encode()))
        except OgiError:
            refused += 1
        else:
            assert counts == truth, text.getvalue()
    assert refused < 30


def test_dates_are_never_taken_for_arms(tmp_path):
    with pytest.raises(OgiError, match="no column names the arms"):
        totals(written(tmp_path, "date,clicks,views\n2026-01-01,1,9\n2026-01-02,2,9"))


def test_a_refusal_lists_the_columns_of_the_visible_sheet(cli):
    assert cli("verdict", EXPORTS / "hidden_sheet.xlsx").refused("sheet 'Now'", "'Design'")


@pytest.mark.parametrize(
    ("name", "flags", "cause", "remedy", "pulls"),
    [
        ("many_unassigned", "", "--skip '$multiple'", "--skip $multiple", [4000, 4000]),
        (
            "wide_stray_pair",
            "--wide",
            "'numerator_test', 'denominator_test'",
            "--wide --successes-column numerator --trials-column denominator",
            [10_000, 10_000],
        ),
    ],
)
def test_a_refusal_whose_advice_helps(cli, name, flags, cause, remedy, pulls):
    path = EXPORTS / f"{name}.csv"
    assert cli("verdict", path, *flags.split()).refused(cause)
    records = cli("verdict", path, *remedy.split(), "--format", "json").records
    assert [record["pulls"] for record in records] == pulls


def test_row_names_without_a_heading(cli):
    assert cli("verdict", EXPORTS / "r_row_names.csv").refused("a heading is missing")


def test_rows_that_are_equal_by_chance_are_read_unless_whole_days_repeat(tmp_path):
    text = (EXPORTS / "same_rows_by_chance.csv").read_text()
    assert totals(written(tmp_path, text)) == {"Control": (42, 1000), "New": (77, 1000)}
    with pytest.raises(OgiError, match="repeat earlier rows"):
        totals(written(tmp_path, text + text.partition("\n")[2]))


def test_a_wide_file_keeps_its_column_of_tests():
    assert totals(EXPORTS / "wide_one_id.csv", wide=True) == {
        "E1 control": (400, 10_000),
        "E1 variant": (600, 10_000),
        "E2 control": (500, 10_000),
        "E2 variant": (400, 10_000),
    }
