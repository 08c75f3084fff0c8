import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ogi import OgiError, OgiWarning
from ogi.families.setting import NormalLaw
from ogi.sheets.arms_file import ArmsFormat, read_arms

CLEAN = {
    "007": {"successes": 12, "failures": 1222},
    "NA": {"successes": 0, "failures": 40},
    "Größe": {"successes": 5, "failures": 5},
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("arms") / "arms.csv"

    def read_text(text, family=None, **options):
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_arms(path, ArmsFormat(**options), family)

    return read_text


@pytest.mark.parametrize(
    "text",
    [
        "arm,successes,failures\n007,12,1222\nNA,0,40\nGröße,5,5\n",
        "\ufeffARM,Successes,TRIALS\r\n007,12,1234\r\nNA,0,40\r\nGröße,5,10",
        "Variant\tClicks\tImpressions\r007\t12\t1234\rNA\t0\t40\rGro\u0308ße\t5\t10\r",
        "sep=;\nvariant;conversions;visitors;rate\n007;12,0;1.234,0;0,01\nNA;0,0;40,0;0\nGröße;5,0;10,0;0,5\n",
        "Clicks, by variant,,\nMarch\n\n,name , wins , losses,note\n"
        ',007 , 12 ,"1,222","a, b\nc"\n,,,\n,NA,0,40\n\n,Größe,5,5\n',
        "arm;successes;trials\n007;12;1\u00a0234\nNA;0;40\nGröße;5;10\n",
        "trials,id,arm,successes,failures,clicks\n1.234e3,1,007,12.0,1222,99\n40,2,NA,0,40,99\n10,3,Größe,5,5,99\n",
    ],
)
def test_files_as_spreadsheets_save_them(read, text):
    assert read(text).arms == CLEAN


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("A,11,10", r"row 2: successes \(11\) is above trials \(10\)"),
        ("A,1,10\n\nB,-1,10", "row 4: successes is '-1', but a count"),
        ("A,,10", "row 2: successes is empty"),
        ("A,1", "row 2: trials is empty"),
        ("A,1,10\nA ,2,10", "row 3: the arm 'A' is repeated; it is also in row 2"),
        (",1,10", "row 2: the arm has no name"),
        ("A,1,1.234", "row 2: trials is '1.234', but a count is a whole number"),
        ("A,1,1,234", "row 2 has more cells than the header"),
        ("A,5%,10", "'5%', which is not a number"),
        ("A,nan,inf", "'nan', which is not a number"),
        ("A,1,1e99", "the limit is"),
        ('A,"1,0",10.5', "use one decimal mark"),
        ("A,1,10\nB,2,10\nTotal,3,21", "row 4: 'Total' looks like a total"),
        ('"A,1,10\nB,2,10\nC,3,10', "line 2: a quote is never closed"),
        ('A,1,10\n"B,2,10\n"C,3,10', "line 3: a quote is never closed"),
        ("", "no arms under the header"),
        ("\n".join(f"{number},1,2" for number in range(10_001)), "more rows than the limit of 10,000"),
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
        ('arm,wins,losses,note\nA,1,9,"big\nB,2,9,"small\nC,3,3,', "line 2: a quote is never closed"),
        ("A,1,2\nB,3,4", "ogi needs successes and failures"),
        ("arm;successes;trials\nA;1;1,234", "row 2: '1,234' could be 1234 or 1.234"),
        ("arm\tsuccesses\ttrials\nA\t1\t2.000", "row 2: '2.000' could be 2 or 2000"),
        ('arm,n,mean\nA,4,"1,234"', "could be 1234 or 1.234"),
        ("arm,successes,trials,\nA,1,1,234\nB,1,5,", "more cells than the header"),
        ("arm,successes,trials,note\nA,1,1,234,\nB,1,5,", "more cells than the header"),
        ("arm,clicks,conversions,visitors\nA,5,1,9", "'clicks' and 'conversions' could each be the successes"),
        ("arm,wins,losses,games\nA,5,1,9", "do not add up"),
        ("arm,wins,losses,alpha,beta\nA,5,1,9,9", "both counts and alpha and beta"),
        ("what,wins,losses\nA,5,1", "no column names the arms"),
        ("arm,alpha,beta\nA,0,1", "must be at least 0.001"),
        ("arm,wins,losses\nGröße,1,1".encode("cp1252"), "not UTF-8 text.*--encoding"),
        (b"PK\x03\x04\0\0", "not a text file"),
    ],
)
def test_bad_files(read, text, cause):
    with pytest.raises(OgiError, match=cause):
        read(text)


def test_options_settle_what_a_file_cannot(read):
    assert read("arm;wins;losses\nA;1;1.234", decimal=",").arms["A"]["failures"] == 1234
    assert list(read("arm,wins,losses\nGröße,1,1".encode("utf-16"), encoding="utf-16").arms) == ["Größe"]
    named = read("Page,clicks,conversions\nA,50,1", columns={"arm": "page", "trials": "Clicks"})
    assert named.arms == {"A": {"successes": 1, "failures": 49}}
    with pytest.raises(OgiError, match="no column 'click'; did you mean 'clicks'"):
        read("arm,clicks,conversions\nA,50,1", columns={"trials": "click"})


def test_a_total_row_is_left_out(read):
    with pytest.warns(OgiWarning, match="sum of the others"):
        assert list(read("arm,wins,losses\nA,1,2\nB,3,4\nTotal,4,6").arms) == ["A", "B"]


def test_gaussian_arms(read):
    arms = read("arm;n;mean\nA;4;1,000\nB;0;\n")
    assert arms.total_pulls() == 4
    seen, unseen = arms.posteriors(NormalLaw(sd=2), [3.0])
    assert (seen.mean, seen.sd, unseen.mean, unseen.sd) == pytest.approx((0.64, 1.2, 0, 2))
    with pytest.warns(OgiWarning, match="far outside the prior"):
        read("arm,n,mean\nA,100,55.5").posteriors(None, [30.0])


names = st.text(st.characters(categories=["Lu", "Nd", "Po", "Sc"], max_codepoint=0x17F), min_size=1, max_size=6)
counts = st.tuples(st.integers(0, 10**7), st.integers(0, 10**7))


@given(
    st.dictionaries(names, counts, min_size=1, max_size=4),
    st.sampled_from(",;\t"),
    st.sampled_from(["", ",", ".", " ", "'"]),
)
def test_counts_are_read_rightly_or_refused(read, arms, delimiter, thousands):
    text = io.StringIO()
    rows = [[f"_{name}", *(f"{count:,}".replace(",", thousands) for count in pair)] for name, pair in arms.items()]
    csv.writer(text, delimiter=delimiter).writerows([["arm", "wins", "losses"], *rows])
    try:
        found = {name[1:]: (arm["successes"], arm["failures"]) for name, arm in read(text.getvalue()).arms.items()}
    except OgiError as error:
        found = arms if thousands in (",", ".") and "row" in str(error) else error
    assert found == arms
