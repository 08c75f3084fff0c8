import csv
import os
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

import ogi
from tests.support import run_ogi, spec, write_spec

LABELS = ["$5_off & 10%", "[red]", "_control", "=1+1", "$a^b$ {x} #~\\", "ε-greedy | <∞>", "*--"]


@pytest.fixture
def awkward(cli):
    policies = [
        {"name": "ogi", "offset": number, "label": label} for number, label in enumerate(LABELS)
    ]
    return cli("simulate", write_spec(title="$1 & $2 [bold]", name="[b]old", policies=policies))


def test_labels_appear_as_typed(cli, awkward):
    assert "[b]old" in awkward.out
    for shown in (awkward.out, cli("summary", "results").out):
        assert all(text in shown for text in [*LABELS, "$1 & $2 [bold]"])
    assert [
        row["policy"] for row in cli("summary", "results", "--format", "json").records
    ] == LABELS
    cli("plot", "results", "--format", "svg", "--baseline", LABELS[4])
    texts = list(ElementTree.parse("results/[b]old/difference.svg").getroot().itertext())
    assert all(any(text.startswith(f"{label}:") for text in texts) for label in LABELS)
    assert "$1 & $2 [bold]" in texts
    assert r"| \$5\_off \& 10% |" in cli("summary", "results", "--format", "markdown").out


def test_labels_stay_text_in_csv(cli, awkward):
    expected = [label.replace("=1", "'=1") for label in LABELS]
    for text in (
        cli("summary", "results", "--format", "csv").out,
        Path("results/[b]old/summary.csv").read_text("utf-8"),
    ):
        assert [row["policy"] for row in csv.DictReader(text.splitlines())] == expected


def test_latex_is_escaped(cli, awkward):
    rows = cli("summary", "results/[b]old", "--format", "latex").out.splitlines()
    assert [row.split(" & ")[0] for row in rows[3:7]] == [
        r"\midrule",
        r"\$5\_off \& 10\%",
        "{[}red{]}",
        r"\_control",
    ]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(cli, awkward):
    table = cli("summary", "results", "--format", "latex", "--baseline", "[red]").out
    Path("paper.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{table}\end{{document}}",
        "utf-8",
    )
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"], capture_output=True
    )
    assert done.returncode == 0, done.stdout


def test_a_folder_of_experiments_as_in_a_fresh_clone(cli):
    Path("results/committed").mkdir(parents=True)
    Path("results/committed/regret.png").write_text("a figure without its parquet")
    assert cli("plot", "results").refused("run ogi simulate first")
    cli("simulate", write_spec())
    cli("simulate", write_spec(name="swept", policies=["greedy"], sweep={"arms": [2, 4]}))
    drawn = ["small/regret", "swept/arms=2/regret", "swept/arms=4/regret", "swept/sweep"]
    assert [Path(line) for line in cli("plot", "results/").out.split()] == [
        Path(f"results/{name}.png") for name in drawn
    ]
    assert cli("plot", "results", "--policy", "Thompson", "--out", "paper").out.split() == [
        str(Path("paper/small/regret.png"))
    ]
    outcome = cli("summary", "results", "--format", "json", "--baseline", "Thompson")
    assert [
        (row["experiment"], row.get("arms"), "difference" in row) for row in outcome.records
    ] == [
        *[("small", None, True)] * 2,
        ("swept", 2, False),
        ("swept", 4, False),
    ]
    assert "has no policy 'Thompson'" in outcome.err
    assert cli("summary", "results", "--baseline", "Tompson").refused("did you mean 'Thompson'")
    for flag in ("--baseline", "--policy"):
        assert cli("summary", "results", flag, "").refused("has no policy labelled ''")


def test_one_run_has_no_standard_error(cli):
    cli("simulate", write_spec(runs=1))
    assert cli("summary", "results", "--format", "json").records[0]["se"] is None


def test_the_report_shows_a_disagreement_as_one(cli):
    cli("simulate", write_spec(arms=2, horizon=20, runs=4000))
    cli("plot", "results")
    Path("theirs.csv").write_text(
        "family,arms,horizon,policy,regret,se\nbernoulli,2,20,thompson,1.4,0.01\n"
        "bernoulli,2,20,ogi,2,0.01\n"
    )
    assert cli("report", "results", "--published", "theirs.csv").status == 0
    page = Path("results/README.md").read_text("utf-8")
    verdicts = {
        line.split(" | ")[1]: line.split(" | ")[-1]
        for line in page.splitlines()
        if line.startswith("| small")
    }
    assert verdicts == {"OGI(1)": "DISAGREES |", "Thompson": "agrees |"}
    assert "(small/regret.png)" in page
    Path("results/README.md").write_text("My notes")
    assert cli("report", "results").refused("not written by ogi")


def test_the_report_draws_its_own_figures_from_the_runs_that_it_tabulates(cli):
    cli("simulate", write_spec(runs=10))
    cli("report", "results")
    before = Path("results/small/regret.png").read_bytes()
    cli("simulate", write_spec(runs=200))
    cli("report", "results")
    assert Path("results/small/regret.png").read_bytes() != before


def test_a_published_value_is_matched_by_the_policys_parameters_too(cli):
    cli(
        "simulate",
        write_spec(arms=2, horizon=20, policies=[{"name": "ogi", "offset": [0, 50, 100]}]),
    )
    Path("theirs.csv").write_text(
        "family,arms,horizon,policy,regret,se,offset,delay\n"
        + "".join(f"bernoulli,2,20,ogi,1,9,{rest}\n" for rest in (",", "50.0,0", "0,3"))
    )
    cli("report", "results", "--published", "theirs.csv")
    page = Path("results/README.md").read_text("utf-8")
    assert [line.split(" | ")[1] for line in page.splitlines() if line.startswith("| small")] == [
        "OGI(1), offset 100",
        "OGI(1), offset 50",
    ]
    assert "2 agree with ours, 0 disagree and 1 have no experiment" in page


def test_a_published_value_names_its_point_of_a_sweep(cli):
    cli("simulate", write_spec(horizon=20, sweep={"arms": [2, 9]}, policies=["greedy"]))
    Path("theirs.csv").write_text(
        "family,arms,horizon,policy,regret,se\nbernoulli,9,20,greedy,1,9\n"
    )
    cli("report", "results", "--published", "theirs.csv")
    assert "| small, arms 9 | Greedy |" in Path("results/README.md").read_text("utf-8")


def test_narrow_tables(cli):
    cli("simulate", write_spec(sweep={"arms": [2, 9]}, policies=["greedy", "uniform"]))
    assert list(
        cli("summary", "results/small", "--columns", "mean, median", "--format", "json").records[0]
    ) == [
        "arms",
        "policy",
        "mean",
        "q50",
    ]
    assert cli("summary", "results", "--columns", "maen").refused("did you mean 'mean'")
    _, _, heading, _, best, other, *_ = cli(
        "summary", "results/small", "--compact", "--format", "latex"
    ).out.splitlines()
    assert heading == r"posterior regret \ensuremath{\pm} 1 se & arms 2 & arms 9 \\"
    assert (best.count(r"\textbf"), other.count(r"\textbf"), other.count(r"\pm")) == (2, 0, 2)
    assert cli("summary", "results", "--compact", "--format", "markdown").out.count("**") == 4


@pytest.mark.slow
def test_redirected_output_is_utf_8_whatever_the_code_page(cli):
    cli("simulate", write_spec(policies=[{"name": "ogi", "label": "OGI(∞)"}]))
    assert (
        "OGI(∞)"
        in run_ogi(
            "summary", "results", env=os.environ | {"PYTHONIOENCODING": "cp1252"}, encoding="utf-8"
        ).out
    )


def test_a_compact_table_of_any_metric_marks_all_that_may_be_best(cli):
    policies = ["uniform", {"name": "ogi", "offset": [100, 101]}]
    cli("simulate", write_spec(policies=policies, runs=300, metrics=["reward", "pulls"]))
    rewards = ogi.load("results").curve("reward").query("t == 50")
    flags = ["summary", "results", "--compact", "--format", "markdown", "--metric"]
    heading, _, row = cli(*flags, "reward", "--transpose").out.splitlines()
    assert heading == "| reward ± 1 se | Uniform | OGI(1), offset 100 | OGI(1), offset 101 |"
    cells = row.strip("| ").split(" | ")[1:]
    assert [cell.startswith("**") for cell in cells] == [False, True, True]
    assert cells[0] == f"{rewards['mean'].iloc[0]:.2f} ± {rewards.se.iloc[0]:.2f}"
    assert "small, arm 2" in cli(*flags, "pulls").out
    assert cli(*flags, "wrong").refused("add `metrics: [wrong]`")


def test_a_trials_reward_has_its_standard_error():
    results = ogi.simulate(spec(policies=["ogi"]))
    totals = results.arms.groupby("run").reward.sum()
    assert results.summary(control=0).reward_se[0] == pytest.approx(totals.sem())
