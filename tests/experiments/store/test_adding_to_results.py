import errno
import json
import os
import shutil
from pathlib import Path

import pandas as pd
import pytest

import ogi
from ogi.experiments.runner.tasks import Task
from ogi.experiments.store.files import locked
from tests.support import same_tables, tables, write_spec

SMALL = Path("results/small")


@pytest.fixture
def simulate(cli):
    return lambda *flags, **changes: cli("simulate", write_spec(**changes), *flags)


def snapshot():
    return {
        path: (path.stat().st_mtime_ns, path.read_bytes())
        for path in Path("results").rglob("*.parquet")
    }


def edit_manifest(change):
    content = json.loads((SMALL / "manifest.json").read_bytes())
    change(content)
    (SMALL / "manifest.json").write_text(json.dumps(content))


def test_the_layout(simulate):
    simulate()
    regret, arms = tables(SMALL)
    assert list(regret.columns) == ["policy", "run", "t", "regret"]
    assert list(arms.columns) == ["policy", "run", "arm", "mean", "pulls", "reward"]
    assert (len(regret), len(arms), regret.run.min()) == (2 * 40 * 50, 2 * 40 * 3, 0)
    columns = "policy,runs,mean,se,q25,q50,q75,sample_mean,sample_se,estimate"
    assert list(pd.read_csv(SMALL / "summary.csv").columns) == columns.split(",")
    assert json.loads((SMALL / "manifest.json").read_bytes())["format_version"] == 5


def test_the_stored_summary_has_ten_digits(simulate):
    simulate()
    stored = pd.read_csv(SMALL / "summary.csv", dtype=str)["mean"]
    assert stored.str.len().max() == 11
    assert stored.astype(float).tolist() == pytest.approx(ogi.load(SMALL).summary()["mean"], 1e-9)


def test_more_runs_and_policies_compute_only_what_is_new(simulate):
    simulate()
    before, larger = (
        snapshot(),
        {"runs": 100, "policies": ["greedy", "ogi", "thompson"], "title": "A new title"},
    )
    assert simulate(**larger).status == 0
    assert before.items() < snapshot().items()
    simulate("--out", "fresh", **larger)
    assert same_tables(SMALL, "fresh/small")
    assert (SMALL / "summary.csv").read_text() == Path("fresh/small/summary.csv").read_text()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"prior": {"alpha": 2}}, "prior was Beta(1, 1) and is now Beta(2, 1)"),
        ({"prior": {"alpha": 1.0000001}}, "1.0000001"),
        ({"horizon": 60}, "horizon was 50 and is now 60"),
        ({"seed": 1}, "seed was 0 and is now 1"),
        ({"batch": 2}, "batch was 1"),
        ({"checkpoints": 5}, "checkpoints was"),
        ({"means": [0.1, 0.2, 0.3]}, "means was not set"),
        ({"policies": [{"name": "ogi", "offset": 5}, "thompson"]}, "offset was 100 and is now 5"),
        (
            {"policies": [{"name": "greedy", "label": "Thompson"}]},
            "the policy was thompson and is now greedy",
        ),
        (
            {"policies": [{"name": "ogi", "label": "OGI(1)", "forgetting": 0.1}]},
            "forgetting was not set",
        ),
        (
            {"policies": [{"name": "ogi", "label": "OGI(1)", "prior": {"alpha": 2}}]},
            "prior was not set",
        ),
        ({"sweep": {"seed": [0, 1]}}, "this is a sweep"),
    ],
    ids=str,
)
def test_a_change_is_refused_until_overwritten(simulate, changes, cause):
    simulate()
    before = snapshot()
    assert simulate(**changes).refused(cause, "--overwrite", "another name")
    assert snapshot() == before
    assert (
        simulate("--overwrite", **changes).status
        == simulate("--out", "fresh", **changes).status
        == 0
    )
    written = [
        {path.relative_to(out): path.read_bytes() for path in Path(out).rglob("*.parquet")}
        for out in ("results", "fresh")
    ]
    assert written[0] == written[1]


def test_asking_for_less_loses_nothing(cli, simulate):
    simulate()
    before, outcome = snapshot(), simulate(runs=10, policies=["ogi"])
    assert "keeps more runs" in outcome.err
    assert "also keeps 'Thompson'" in outcome.err
    assert [row["policy"] for row in cli("summary", SMALL, "--format", "json").records] == [
        "OGI(1)"
    ]
    assert (
        cli("summary", SMALL, "--policy", "Thompson", "--format", "json").records[0]["runs"] == 40
    )
    simulate()
    assert snapshot() == before


def test_an_edit_that_changes_no_revision_is_only_noted(simulate):
    simulate()
    edit_manifest(lambda content: content["versions"].update(numerics="older"))
    assert "the stored runs used numerics older" in simulate(runs=50).err


def test_another_revision_of_a_policy_blocks_only_that_policy(simulate):
    simulate()
    edit_manifest(lambda content: content["series"][1]["revisions"].update(policy=0))
    assert "came from revision 0" in simulate(policies=["ogi", "thompson", "greedy"]).err
    assert simulate(runs=50).refused("revision 0 of the policy's", "--redo Thompson to")
    assert simulate("--redo", "Thompson", runs=50).status == 0


def test_another_revision_of_the_engine_takes_nothing_new(simulate):
    simulate()
    edit_manifest(lambda content: content["series"][1]["revisions"].update(engine=0))
    assert simulate().status == 0
    assert simulate(policies=["ogi", "thompson", "greedy"]).refused("revision 0 of the engine's")


def test_a_parameter_that_a_policy_gained_later_refuses_nothing(simulate):
    simulate()
    edit_manifest(lambda content: content["series"][0]["parameters"].pop("offset"))
    assert simulate(runs=50).status == 0


def test_another_numpy_is_noted_and_recorded(simulate):
    simulate()
    edit_manifest(lambda content: content["versions"].update(numpy="1.0"))
    assert "the stored runs used numpy 1.0" in simulate(runs=50).err
    assert '"numpy": "1.0, ' in (SMALL / "manifest.json").read_text()


def test_overwrite_removes_only_ogis_files(cli, simulate):
    simulate()
    cli("plot", SMALL)
    shutil.copytree(SMALL, "copy")
    shutil.move("copy", SMALL / "kept=yes")
    mine = [
        SMALL / name
        for name in ("notes.txt", "regret.pdf", "regret/mine.parquet", "a=b/manifest.json")
    ]
    for path in mine:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    for changes in ({"sweep": {"seed": [0, 1]}}, {}):
        assert simulate("--overwrite", **changes).status == 0
    assert [path.read_text() for path in mine] == ["mine"] * 4
    assert not (SMALL / "regret.png").exists()
    assert not (SMALL / "seed=0").exists()
    assert len(ogi.load(SMALL / "kept=yes").arms) == 2 * 40 * 3


def test_a_label_leads_nowhere(simulate):
    simulate(policies=[{"name": "ogi", "label": "../../../outside"}])
    assert {path.parent for path in Path().rglob("*.parquet")} == {
        SMALL / table for table in ("regret", "posterior_regret", "arms")
    }


@pytest.mark.parametrize(
    ("manifest", "cause", "replaceable"),
    [
        (None, "parts but no manifest.json", True),
        ("{", "is damaged", True),
        ('{"name": "a web app"}', "not written by ogi", False),
    ],
)
def test_a_folder_that_cannot_be_accounted_for(simulate, manifest, cause, replaceable):
    simulate()
    before = snapshot()
    (SMALL / "manifest.json").unlink()
    if manifest:
        (SMALL / "manifest.json").write_text(manifest)
    assert simulate().refused(cause)
    assert snapshot() == before
    assert (simulate("--overwrite").status == 0) == replaceable


def test_a_newer_format(cli, simulate):
    simulate()
    edit_manifest(lambda content: content.update(format_version=6))
    assert all(
        outcome.refused("format version 6", "upgrade ogi")
        for outcome in (simulate(), cli("summary", SMALL))
    )


def test_a_folder_in_use_is_refused(simulate):
    with locked(SMALL):
        assert simulate().refused("in use")
    assert simulate().status == 0


@pytest.mark.parametrize(
    "damage",
    [
        Path.unlink,
        lambda path: path.write_bytes(path.read_bytes()[:200] + b"!" + path.read_bytes()[201:]),
    ],
)
@pytest.mark.parametrize("table", ["regret", "arms"])
def test_a_damaged_part_is_named_and_recomputed(cli, simulate, table, damage):
    simulate()
    simulate(runs=100)
    shutil.copytree(SMALL, "sound")
    victim = next((SMALL / table).glob("*-00000000-*"))
    damage(victim)
    summary = cli("summary", SMALL, "--format", "json")
    assert [row["runs"] for row in summary.records] == [60, 60]
    assert summary.records[0]["sample_mean"] == pytest.approx(
        tables("sound")[0].query("policy == 'OGI(1)' and t == 50 and run >= 40").regret.mean()
    )
    assert all(
        victim.name in outcome.err and "unfinished" in outcome.err
        for outcome in (summary, cli("plot", SMALL))
    )
    with pytest.warns(ogi.OgiWarning) as told:
        ogi.load(SMALL)
    assert victim.name in str(told[0].message)
    assert victim.name in simulate(runs=100).err
    assert same_tables(SMALL, "sound")


@pytest.mark.parametrize("room", range(7))
def test_a_disk_that_fills_at_any_write(simulate, monkeypatch, room):
    writes = iter(range(room))

    def fill_up(descriptor):
        if next(writes, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fill_up)
        assert simulate().refused("No space left")
    assert simulate().status == simulate("--out", "fresh").status == 0
    assert same_tables(SMALL, "fresh/small")


def test_output_larger_than_the_disk_is_refused_at_once(simulate):
    assert simulate(arms=100_000, runs=10**7, horizon=1).refused("MB free")
    assert not snapshot()


def test_every_spec_is_checked_before_the_first_runs(cli, simulate):
    simulate()
    assert cli("simulate", "gaussian_short", write_spec(seed=3)).refused("seed was 0")
    assert not Path("results/gaussian_short/manifest.json").exists()


def test_a_new_label_computes_nothing(simulate, monkeypatch):
    policies = ["ogi", {"name": "thompson", "label": "TS"}]
    simulate("--out", "fresh", policies=policies)
    simulate()
    monkeypatch.setattr(Task, "play", None)
    assert "'Thompson' are now labelled 'TS'" in simulate(policies=policies).err
    assert same_tables(SMALL, "fresh/small")


def test_a_metric_that_leaves_the_spec_is_kept(simulate):
    simulate(metrics=["best_arm"])
    before = ogi.load(SMALL).curve("best_arm")
    assert "also keeps best_arm" in simulate("--set", "metrics=[reward]").err
    assert ogi.load(SMALL).curve("best_arm").equals(before)
    assert len(ogi.load(SMALL).curve("reward")) == len(before)


def test_one_value_of_a_stored_sweep_is_not_told_to_overwrite_it(simulate):
    simulate(sweep={"batch": [1, 2]})
    refusal = simulate("--set", "batch=2", sweep={"batch": [1, 2]})
    assert refusal.refused("a sweep over batch", "--set name=NEW")
    assert "--overwrite" not in refusal.err
