"""An --overwrite or a --redo that is cut short never leaves old results to be mixed with
new ones.
"""

import errno
import json
import shutil
from pathlib import Path

import pytest

import ogi
from ogi.experiments.runner import execution
from tests.support import spec, write_spec


@pytest.fixture
def specs(cli):
    """Two specs with stored results, which are marked as old by their CPU time."""
    Path("a.yaml").write_text(json.dumps(spec(name="a", runs=3, sweep={"seed": [0, 1]})))
    Path("b.yaml").write_text(json.dumps(spec(name="b", runs=3)))
    cli("simulate", "a.yaml", "b.yaml")
    for path in Path("results").rglob("manifest.json"):
        content = json.loads(path.read_text())
        for part in (part for series in content.get("series", []) for part in series["parts"]):
            part["cpu_seconds"] = 1000
        path.write_text(json.dumps(content))
    return "a.yaml", "b.yaml"


def still_old():
    return [
        row.policy
        for name in "ab"
        for row in ogi.load(f"results/{name}").summary().itertuples()
        if row.cpu_seconds >= 1000
    ]


def interrupt(*arguments, **keywords):
    raise KeyboardInterrupt


def test_an_overwrite_interrupted_in_the_first_spec_still_covers_the_second(
    cli, specs, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr(execution, "_play_missing_runs", interrupt)
        assert cli("simulate", *specs, "--overwrite").status == 130
    assert cli("simulate", *specs).status == 0
    assert still_old() == []


@pytest.mark.slow
@pytest.mark.parametrize("steps", [1, 2, 3, 6, 9, 14])
@pytest.mark.parametrize(
    ("flags", "kept"), [(["--overwrite"], []), (["--redo", "Thompson"], ["OGI(1)"] * 3)]
)
def test_a_kill_while_clearing(cli, specs, monkeypatch, flags, kept, steps):
    left, unlink = iter(range(steps - 1)), Path.unlink

    def counted(path, **options):
        return interrupt() if next(left, None) is None else unlink(path, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "unlink", counted)
        assert cli("simulate", *specs, *flags).status == 130
    assert "1000" not in cli("summary", "results/a", "--policy", "Thompson", "--format", "csv").out
    assert cli("simulate", *specs).status == 0
    assert still_old() == kept


def test_a_redo_that_is_interrupted_while_checking_must_be_asked_for_again(cli, specs, monkeypatch):
    monkeypatch.setattr(execution, "check_room", interrupt)
    outcome = cli("simulate", *specs, "--redo", "Thompson")
    assert (outcome.status, "with the same flags" in outcome.err) == (130, True)


def test_an_overwrite_removes_a_report_of_the_old_numbers(cli, specs):
    cli("report", "results/b")
    shutil.copy("results/b/README.md", "results/README.md")
    Path("results/a/README.md").write_text("Mine.")
    cli("simulate", *specs, "--overwrite")
    assert list(Path("results").rglob("README.md")) == [Path("results/a/README.md")]


def test_redo_takes_a_policys_name_for_every_series_of_its_grid(cli):
    def simulate(offsets, *flags):
        policies = [{"name": "ogi", "offset": offsets}, "thompson"]
        return cli("simulate", write_spec(policies=policies), *flags)

    simulate([1, 2])
    before = ogi.load("results").summary()
    assert simulate([3, 4]).refused("offset was 1 and is now 3")
    assert simulate([1, 2], "--redo", "ogo").refused("did you mean 'ogi'")
    assert simulate([3, 4], "--redo", "ogi").status == 0
    after = ogi.load("results")
    assert not after.notes
    assert after.summary().iloc[2].equals(before.iloc[2])  # Its CPU time too.


@pytest.mark.parametrize("folder", ["results/a", "results/a/seed=0", "results/b"])
def test_results_that_are_being_discarded_are_not_shown(cli, specs, monkeypatch, folder):
    assert cli("summary", folder).status == 0
    monkeypatch.setattr("ogi.experiments.store.files.remove_results", interrupt)
    cli("simulate", *specs, "--overwrite")
    assert cli("summary", folder).refused("were being discarded")


@pytest.mark.parametrize("flags", [["--overwrite"], ["--redo", "Thompson"]])
@pytest.mark.parametrize("step", ["part", "summary"])
def test_a_full_disk_says_to_leave_the_flag_out(cli, specs, monkeypatch, flags, step):
    def fill_up(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    if step == "summary":
        monkeypatch.setattr("ogi.experiments.analysis.study_analysis._save", fill_up)
    else:
        monkeypatch.setattr("ogi.experiments.store.writer.Writer.add", fill_up)
    assert cli("simulate", *specs, *flags).refused("No space", f"carries on without {flags[0]}")
