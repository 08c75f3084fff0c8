import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

import ogi
from ogi.common.latex import latex_text
from ogi.common.tables import Table
from tests.support import spec

NAMES = ["ά ΐ Ά ς ο Ω", "x₁ y² zₙ", "é ü ß", "a & b_c 5% $x$ \\ ~ ^ # {}", "µ ≠ ϕ", "[1] -- ``q''"]


def test_greek_accents_and_subscripts_become_commands():
    assert latex_text("άx₁") == r"\ensuremath{\acute\alpha}x\ensuremath{_1}"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdfLaTeX is not installed")
def test_pdflatex_sets_a_table_of_awkward_names(tmp_path):
    table = Table([{"arm": name, "mean": -0.5} for name in [*NAMES, "bell\a"]]).latex()
    start = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    document = start + table + r"\end{document}"
    (tmp_path / "a.tex").write_text(document, "utf-8")
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "a.tex"],
        cwd=tmp_path,
        capture_output=True,
        stdin=subprocess.DEVNULL,
    )
    assert done.returncode == 0, done.stdout


def test_control_characters_reach_neither_the_terminal_nor_a_figure(cli):
    Path("a.csv").write_text("=page,arm,clicks,views\nx,A\x1b[2J,1,9\nx,B\x07,2,9\n")
    for command in (["next", "--batch", 9], ["verdict"]):
        for form in ("table", "markdown", "latex", "json", "csv"):
            outcome = cli(*command, "a.csv", "--by", "=page", "--format", form)
            assert outcome.status == 0
            assert not {"\x1b", "\x07"} & set(outcome.out + outcome.err)
        assert cli(
            *command, "a.csv", "--by", "=page", "--format", "csv", "--plot", "a.svg"
        ).out.startswith("'=page,")
        assert "x1b" in "".join(ElementTree.parse("a.svg").getroot().itertext())


def test_a_sweeps_tick_labels_get_a_font_that_has_their_letters(monkeypatch):
    monkeypatch.setattr(
        "ogi.common.plots.text._FALLBACK_FAMILIES", ["DejaVu Serif", "Not installed"]
    )
    world = {"name": lambda rng, arms, horizon, city: rng.random(arms)}
    axes = ogi.simulate(spec(world=world, sweep={"world.city": ["東京", "北京"]})).plot()
    assert all("DejaVu Serif" in label.get_fontfamily() for label in axes.get_xticklabels())


@pytest.mark.parametrize("name", [*"ąęþÐđŋ«„", "é ü ß ł \\k the"])
def test_a_comment_says_when_letters_need_t1(name):
    first_line = Table([{"arm": name}]).latex().splitlines()[0]
    assert (first_line[0] == "%" and "[T1]{fontenc}" in first_line) == (len(name) == 1)
