"""The docs' commands and code run, and print what the docs show."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

import ogi
from ogi.cli import app
from ogi.core.policies.registry import POLICIES
from ogi.counts.columns import HEADINGS
from tests.support import BLOCK, ROOT, page, saved_by_page

GUIDES = ["next-arm.md", "figures.md", "files.md", "method.md", "python.md"]
LONG = ["../README.md", "bandit.md", "indices.md", "gallery.md", "paper.md"]  # Given fewer runs.


def run_line(cli, line, is_shortened):
    program, *arguments = shlex.split(line)
    if program == "make":  # These take minutes, so only their plans are made here.
        if shutil.which("make"):  # Windows has none.
            plan = ["make", "--dry-run", *arguments]
            subprocess.run(plan, cwd=ROOT, check=True, capture_output=True)
        return None
    if is_shortened and arguments[0] == "simulate":
        arguments += ["--runs", "40"]
    outcome = cli(*arguments)
    assert outcome.status == 0, (line, outcome.err)
    return outcome


@pytest.mark.parametrize(
    "name",
    [*GUIDES, *(pytest.param(name, marks=pytest.mark.slow) for name in ["own-policy.md", *LONG])],
)
def test_following_a_page(cli, name):
    shutil.copytree(ROOT / "configs", "configs")
    Path("counts.csv").write_text(saved_by_page("next-arm.md", "counts.csv"))
    outcome = None
    for file, language, text in BLOCK.findall(page(name)):
        if file:
            Path(file).write_text(text, "utf-8")
        elif language == "python":
            exec(text, {"__name__": "__main__"})
        elif language == "text":
            assert outcome.out == text or (name in LONG and outcome.out.startswith(text))
        elif language == "sh":
            for line in text.splitlines():
                outcome = run_line(cli, line, name in LONG)
    assert BLOCK.search(page(name))


@pytest.mark.slow
def test_adding_a_policy_as_the_architecture_page_says(cli, monkeypatch):
    (_, _, code), module = BLOCK.findall(page("architecture.md"))[0], {"__name__": __name__}
    exec(code, module)
    monkeypatch.setitem(POLICIES, "optimist", module["Optimist"])
    cli(
        "simulate",
        "two_arms",
        "--runs",
        50,
        "--set",
        "policies=[{name: optimist, width: 0}, greedy]",
    )
    assert (
        cli("summary", "results", "--baseline", "Greedy", "--format", "json").records[0][
            "difference"
        ]
        == 0
    )


def test_every_policy_is_documented():
    assert all(f"| `{name}` |" in page("policies.md") for name in POLICIES)


def test_every_heading_and_public_name_is_documented():
    headings = {name.strip() for names in HEADINGS.values() for name in re.split("[,;]", names)}
    assert headings <= set(re.split(r" *[,;|\n] *", page("files.md").partition("## Headings")[2]))
    assert all(f"`{name}" in page("python.md") for name in ogi.__all__)


def test_links_lead_somewhere():
    for path in [ROOT / "README.md", ROOT / "results" / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target, anchor in re.findall(
            r"\]\((?!https:)([^)#]*)#?([^)]*)", path.read_text("utf-8")
        ):
            linked = path.parent / target if target else path
            assert linked.exists(), f"{path.name}: {target}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8").lower(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]
                assert anchor in anchors, f"{path.name}: {target}#{anchor}"


def test_the_front_page_lists_every_page():
    pages = {path.name for path in (ROOT / "docs").glob("*.md")} - {"README.md"}
    assert all(f"({name})" in page("README.md") for name in pages)


def test_every_command_has_a_summary_in_its_help():
    assert all(command.callback.__doc__ for command in app.registered_commands)
