"""The docs' commands and code run, and print what the docs show."""

import re
import shlex
from pathlib import Path

import pytest

import ogi
from ogi.core.policies.registry import POLICIES
from ogi.counts.columns import HEADINGS
from tests.support import BLOCK, ROOT, page


@pytest.mark.parametrize(
    "name", ["own-policy.md", "next-arm.md", "bandit.md", "indices.md", "figures.md", "python.md"]
)
def test_following_a_page(cli, name):
    outcome = None
    for file, language, text in BLOCK.findall(page(name)):
        if file:
            Path(file).write_text(text, "utf-8")
        elif language == "python":
            exec(text, {"__name__": "__main__"})
        elif language == "text":
            assert outcome.out == text
        else:
            for line in text.splitlines():
                outcome = cli(*shlex.split(line)[1:])
                assert outcome.status == 0, (line, outcome.err)
    assert BLOCK.search(page(name))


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
        for target in re.findall(r"\]\((?!https:)([^)#]+)", path.read_text("utf-8")):
            assert (path.parent / target).exists(), f"{path.name}: {target}"
