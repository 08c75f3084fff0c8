import csv
import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ogi import OgiError
from ogi.common.option_groups import FileOptions
from ogi.counts.reader import read_counts

pytestmark = pytest.mark.usefixtures("flags")
CLEAN = {"007": (1234, 12), "NA": (40, 0), "Größe": (10, 5)}


def totals(file):
    """Each arm's pulls and summed reward."""
    (counts,) = file.tests.values()
    return dict(zip(counts.names, map(tuple, np.transpose(counts.totals).tolist()), strict=True))


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("arms") / "arms.csv"

    def read_text(text, by=None, **options):
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_counts(path, FileOptions(**options), by=by)

    return read_text


@pytest.mark.parametrize(
    "text",
    [
        "arm,successes,failures\n007,12,1222\nNA,0,40\nGröße,5,5\n",
        "\ufeffARM,Successes,TRIALS\r\n007,12,1234\r\nNA,0,40\r\nGröße,5,10",
        "Variant\tClicks\tImpressions\r007\t12\t1234\rNA\t0\t40\rGro\u0308ße\t5\t10\r",
        "sep=;\nvariant;conversions;visitors;rate\n007;12,0;1.234,0;0,01\nNA;0,0;40,0;0\n"
        "Größe;5,0;10,0;0,5\n",
        "Clicks, by variant,,\nMarch\n\n,name , wins , losses,note\n"
        ',007 , 12 ,"1,222","a, b\nc"\n,,,\n,NA,0,40\n\n,Größe,5,5\n',
        "arm,successes,trials\n007,１２．０,١٢٣٤\nNA,0,40\nGröße,5,10\n",
        "arm,successes,trials\n007,12,1.234E+03\nNA,0,4.000E+01\nGröße,5,1.000E+01\n",
        "arm;successes;trials\n007;12;1\u00a0234\nNA;0;40\nGröße;5;10\n",
        "trials,id,arm,successes,failures,clicks\n1.234e3,1,007,12.0,1222,99\n40,2,NA,0,40,99\n"
        "10,3,Größe,5,5,99\n",
    ],
)
def test_files_as_spreadsheets_save_them(read, text):
    assert totals(read(text)) == totals(read(text.encode("utf-16"))) == CLEAN


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("A,11,10", r"row 2: successes \(11\) is too much for trials \(10\)"),
        ("A,1,10\n\nB,-1,10", r"row 4: successes \(-1\) must be from 0"),
        ("A,,10\nB,1,10", r"row 2: successes is empty[\s\S]*--blank-is-zero"),
        ("A,1", "row 2: trials is empty"),
        ("A,1,10.5", r"row 2: trials \(10.5\) must be a whole number"),
        ("A,1.234,12345", "'1.234' could be 1.234 or 1234"),
        ("A,1,1,234", "row 2 has more cells than the header"),
        ("A,1,2\n" * 90 + "A,1,1,234", "row 92 has more cells than the header"),
        ("A,5%,10", r"\(5%\) is not a number"),
        ("A,nan,inf", r"\(nan\) is not a number"),
        ("A,1,1e99", "must be from 0 to 1e"),
        ('A,"1,0",10.5', "use one decimal mark"),
        ('"A,1,10\nB,2,10\nC,3,10', "a quote is never closed"),
        ('A,1,10\n"B,2,10\n"C,3,10', "a quote is never closed"),
        ("", "no arms under the header"),
        (
            "\n".join(f"{number},1,2" for number in range(10_001)),
            "10,001 arms, and the limit is 10,000",
        ),
    ],
    ids=lambda text: text[:25],
)
def test_bad_rows(read, rows, cause):
    with pytest.raises(OgiError, match=f"arms.csv: .*{cause}"):
        read(f"arm,successes,trials\n{rows}")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "the file is empty"),
        ('arm,wins,losses,note\nA,1,9,"big\nB,2,9,"small\nC,3,3,', "a quote is never closed"),
        ("A,1,2\nB,3,4", "ogi needs successes and trials"),
        ("arm;wins;losses\nA;1;1,234", "row 2: '1,234' could be 1234 or 1.234"),
        ("arm\tsuccesses\ttrials\nA\t1\t2.000", "row 2: '2.000' could be 2 or 2000"),
        ('arm,n,mean\nA,4,"1,234"', "could be 1234 or 1.234"),
        ("arm,successes,trials,\nA,1,1,234\nB,1,5,", "more cells than the header"),
        ("arm,successes,trials,note\nA,1,1,234,\nB,1,5,", "more cells than the header"),
        (
            "arm,clicks,conversions,visitors\nA,5,1,9",
            "'clicks' and 'conversions' could each be the successes",
        ),
        ("arm,wins,losses,games\nA,5,1,9", "do not add up"),
        ("arm,wins,losses,alpha,beta\nA,5,1,9,9", "either wins and losses, or alpha and beta"),
        ("arm,converted,revenue\nA,1,9", "either converted, or revenue"),
        ("arm,clicks\nA,120\nB,141", r"clicks \(120\) cannot be its outcome"),
        (
            "id,colour,converted\n1,red,0\n2,blue,1\n3,red,1",
            "'id' differs in every row.*--arm-column",
        ),
        ("what,wins,losses\nA,5,1", "no column names the arms"),
        ("arm,alpha,beta\nA,0,1", "must be from 0.001"),
        ("arm,alpha,beta\nA,1,1\nA,2,2", "posteriors cannot be summed"),
        ("arm,wins,losses\nGröße,1,1".encode("cp1252"), "not UTF-8 text.*--encoding"),
        (b"PK\x03\x04\0\0", "not a text file"),
    ],
)
def test_bad_files(read, text, cause):
    with pytest.raises(OgiError, match=cause):
        read(text)


def test_options_settle_what_a_file_cannot(read):
    assert totals(read("arm;wins;losses\nA;1;1.234", decimal=",")) == {"A": (1235, 1)}
    assert list(totals(read("arm,wins,losses\nGröße,1,1".encode("cp1252"), encoding="cp1252"))) == [
        "Größe"
    ]
    assert totals(
        read("Page,clicks,conversions\nA,50,1", arm_column="page", trials_column="Clicks")
    ) == {"A": (50, 1)}
    with pytest.raises(OgiError, match="no column 'click'; did you mean 'clicks'"):
        read("arm,clicks,conversions\nA,50,1", trials_column="click")


@pytest.mark.parametrize(
    "row", ["all,Total,4,6", "all,,4,6", "Total: Account, --,4,6", "Total,A,1,2", "x,A Total,1,2"]
)
def test_a_total_is_left_out_with_a_word(read, row):
    file = read(f"day,arm,wins,losses\n1,A,1,2\n1,B,3,4\n{row}")
    assert totals(file) == {"A": (3, 1), "B": (7, 3)}
    assert "row 4" in file.warnings[0]


def test_an_unmarked_total_is_refused_and_a_name_with_total_in_it_is_an_arm(read):
    text = "arm,wins,losses\nTotal Recall,1,2\nColgate Total,3,4\nEverything,4,6"
    with pytest.raises(OgiError, match="'Everything' equals the sum"):
        read(text)
    assert len(totals(read(text, skip=["Everything"]))) == 2
    assert len(totals(read(text, arm_column="arm"))) == 3


def test_rows_are_summed_within_each_test(read):
    file = read("test,arm,converted\nx,A,yes\ny,A,No\nx,B,FALSE\nx,A,1\ny,C,True", by=["test"])
    assert {
        name: (test.names, np.array(test.totals).tolist()) for name, test in file.tests.items()
    } == {
        ("x",): (["A", "B"], [[2, 1], [2, 0]]),
        ("y",): (["A", "C"], [[1, 1], [0, 1]]),
    }


def test_an_arms_sd_is_the_same_from_raw_rows_and_from_daily_ones(read):
    amounts = np.random.default_rng(0).gamma(2, 9, (3, 5))
    raw = read("arm,revenue\n" + "\n".join(f"A,${amount}" for amount in amounts.ravel()))
    daily = read(
        "arm,n,mean,sd\n" + "\n".join(f"A,5,{day.mean()},{day.std(ddof=1)}" for day in amounts)
    )
    for file in (raw, daily):
        assert (*totals(file)["A"], *file.tests[()].sds) == pytest.approx(
            (15, amounts.sum(), amounts.std(ddof=1))
        )


def test_workbooks_and_dataframes(tmp_path):
    frame = pd.DataFrame(
        {"Ad name": ["007", "NA", 3], "Conversions": [1.234, 0, 5], "Impr.": [1234, 40, "1,000"]}
    )
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"About": ["An export"]}).to_excel(book, sheet_name="Cover")
        frame.to_excel(book, sheet_name="Ads", startrow=3, startcol=1, index=False)
    for source in (tmp_path / "book.xlsx", frame, frame.set_index("Ad name")):
        assert totals(read_counts(source, FileOptions())) == {
            "007": (1234, 1.234),
            "NA": (40, 0),
            "3": (1000, 5),
        }
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        frame.to_excel(book, sheet_name="May")
        frame.head(1).to_excel(book, sheet_name="June")
    with pytest.raises(OgiError, match="--sheet"):
        read_counts(tmp_path / "book.xlsx", FileOptions())
    assert list(totals(read_counts(tmp_path / "book.xlsx", FileOptions(sheet="June")))) == ["007"]


names = st.text(
    st.characters(categories=["Lu", "Nd", "Po", "Sc"], max_codepoint=0x17F), min_size=1, max_size=6
)
counts = st.tuples(st.integers(0, 10**7), st.integers(0, 10**7))


@given(
    st.dictionaries(names, counts, min_size=1, max_size=4),
    st.sampled_from(",;\t"),
    st.sampled_from(["", ",", ".", " ", "'"]),
)
def test_counts_are_read_rightly_or_refused(read, arms, delimiter, thousands):
    text = io.StringIO()
    rows = [
        [f"_{name}", *(f"{count:,}".replace(",", thousands) for count in pair)]
        for name, pair in arms.items()
    ]
    csv.writer(text, delimiter=delimiter).writerows([["arm", "wins", "losses"], *rows])
    try:
        found = {
            name[1:]: (wins, pulls - wins)
            for name, (pulls, wins) in totals(read(text.getvalue())).items()
        }
    except OgiError as error:
        # Only a lone mark, as in 1,234, can be in doubt. A number with two marks proves theirs.
        numbers = [count for pair in arms.values() for count in pair]
        may_be_in_doubt = thousands in (",", ".") and 1000 <= max(numbers) < 10**6
        found = arms if may_be_in_doubt and "--decimal" in str(error) else error
    assert found == arms


@pytest.mark.parametrize("other", ["new", "New.", "Ｎｅｗ"])
def test_an_arm_keeps_its_first_spelling(read, other):
    file = read(f"arm,successes,trials\nNew,1,10\n{other},2,10\n")
    assert file.warnings == [f"read '{other}' as 'New'"]
    assert list(totals(file)) == ["New"]


def test_an_open_document_spreadsheet(tmp_path):
    rows = [["arm", "visitors", "orders"], ["A", 1000, 30], ["B", 900, 41]]

    def cell(value):
        kind = "string" if isinstance(value, str) else f'float" office:value="{value}'
        text = f"<text:p>{value}</text:p>"
        return f'<table:table-cell office:value-type="{kind}">{text}</table:table-cell>'

    table = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    with zipfile.ZipFile(tmp_path / "book.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<table:table table:name="One">{table}</table:table>')
    counts = read_counts(tmp_path / "book.ods", FileOptions()).tests[()]
    assert (counts.totals.reward.tolist(), counts.totals.pulls.tolist()) == ([30, 41], [1000, 900])
