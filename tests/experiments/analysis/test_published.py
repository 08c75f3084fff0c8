import pytest

from ogi import OgiError
from ogi.experiments.analysis.published_file import read_published

HEADER = "family,arms,horizon,policy,regret,se\n"


def read(folder, text):
    (folder / "theirs.csv").write_bytes(text.encode())
    return read_published(folder / "theirs.csv")


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "bernoulli,10,1000,bayes_ucb,22.8,0.3",
        "\ufeffTable 1\r\n\r\nPolicy;Family;Arms;Horizon;Regret;SE;note\r\n"
        "Bayes-UCB;Bernoulli;10;1.000;22,8;0,3;\r\n",
        HEADER.replace(",", " \t") + "\nBERNOULLI\t10.0\t1,000\tbayes ucb\t22.8\t.3\n\t\t\n",
    ],
)
def test_files_as_spreadsheets_save_them(tmp_path, text):
    (row,) = read(tmp_path, text).values()
    assert list(dict(row).values()) == ["bernoulli", 10, 1000, "bayes_ucb", 22.8, 0.3]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "the file is empty"),
        (HEADER, "no values"),
        (HEADER.replace("se", "error"), "one column 'se', not 0"),
        (HEADER + "bernouli,2,9,ogi,1,1", "row 2: .* did you mean 'bernoulli'"),
        (HEADER + "bernoulli,2,9,,,1", "row 2: policy is missing; regret is missing"),
        (HEADER + "bernoulli,2,9,,1,1", "row 2: policy is missing"),
        (HEADER + "bernoulli,2.5,9,ogi,1,1", "row 2: arms must be a whole number, not 2.5"),
        (HEADER + "bernoulli,2,9,ogi,NaN,1", "row 2: regret must be a finite number, not NaN"),
        (HEADER + "bernoulli,2,9,ogi,1,0", "row 2: se must be above 0"),
        (HEADER + "bernoulli,2,9,ogi,1,1\nbernoulli,2,9,OGI,2,1", "row 3 repeats"),
    ],
)
def test_bad_files(tmp_path, text, cause):
    with pytest.raises(OgiError, match=f"theirs.csv: .*{cause}"):
        read(tmp_path, text)
