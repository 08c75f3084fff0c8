"""Results written by a released ogi open, whole, in every later version.

Never regenerate these files.
"""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import ogi
from tests.support import DATA

FOLDER = DATA / "format_1"
OPENED = {
    "format_1/tiny": (3 * 6 * 4, 3 * 6 * 2),
    "format_1/tiny_sweep": (2 * 6 * 4, 6 * (2 + 3)),
    "format_2/tiny": (2 * 4 * 3, 2 * 4 * 2),
    "format_3/tiny": (2 * 4 * 3, 2 * 4 * 3),
    "format_4/tiny": (2 * 4 * 3, 2 * 4 * 3),
    "format_4/own": (2 * 2 * 3 * 2, 2 * 3 * (2 + 15)),
}


@pytest.mark.parametrize(("name", "rows"), OPENED.items())
def test_it_opens_whole(name, rows):
    results, stored = ogi.load(DATA / name), pd.read_csv(DATA / name / "summary.csv")
    assert not results.notes
    assert (len(results.regret), len(results.arms)) == rows
    pd.testing.assert_frame_equal(results.summary()[stored.columns], stored)


def test_it_is_drawn(cli):
    assert cli("plot", FOLDER, "--out", "figures", "--bound").out.count(".png") == 4


def test_format_2_has_its_metrics():
    assert ogi.load(DATA / "format_2").curve("pulls").groupby("t")["mean"].sum().tolist() == [
        8,
        16,
        24,
    ]


def test_results_of_0_1_0_take_more_runs_and_a_new_policy(tmp_path):
    shutil.copytree(FOLDER / "tiny", tmp_path / "grown" / "tiny")
    larger = {
        "name": "tiny",
        "family": "bernoulli",
        "horizon": 20,
        "checkpoints": 4,
        "runs": 9,
        "means": [0.6, 0.4],
    }
    larger |= {
        "prior": [{}, {"alpha": 2, "beta": 0.5}],
        "policies": ["ogi", "thompson", "finite_horizon"],
    }
    with pytest.warns(ogi.OgiWarning):
        grown = ogi.simulate(larger, tmp_path / "grown")
    assert grown.regret.equals(ogi.simulate(larger).regret)
    assert {path.name for path in (FOLDER / "tiny" / "arms").iterdir()} < {
        path.name for path in (grown.folder / "arms").iterdir()
    }


def test_results_of_0_2_0_take_more_runs_and_a_new_policy(tmp_path):
    shutil.copytree(DATA / "format_2" / "tiny", tmp_path / "tiny")
    larger = {
        "name": "tiny",
        "family": "poisson",
        "arms": 2,
        "horizon": 12,
        "checkpoints": 3,
        "runs": 7,
    }
    larger |= {"truth": {"low": 1, "high": 3}, "delay": 1, "metrics": ["best_arm", "pulls"]}
    larger |= {"policies": [{"name": "thompson", "forgetting": 0.1}, "ogi"]}
    with pytest.warns(ogi.OgiWarning):
        grown = ogi.simulate(larger, tmp_path)
    fresh = ogi.simulate(larger)
    assert grown.regret.equals(fresh.regret)
    assert grown.curve("pulls").equals(fresh.curve("pulls"))
    assert json.loads((tmp_path / "tiny" / "manifest.json").read_bytes())["format_version"] == 5


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::ogi.OgiWarning")
def test_results_of_0_3_0_take_more_runs(tmp_path):
    shutil.copytree(DATA / "format_3" / "tiny", tmp_path / "tiny")
    larger = {"name": "tiny", "family": "gaussian", "arms": 3, "horizon": 12, "checkpoints": 3}
    larger |= {"metrics": ["p_best", "wrong"], "policies": ["empirical_bayes", "top_two"]}
    grown = ogi.simulate(larger, tmp_path, runs=7)
    assert grown.regret.equals(ogi.simulate(larger, runs=7).regret)
    assert len(list((tmp_path / "tiny" / "arms").iterdir())) == 4


@pytest.mark.filterwarnings("ignore::ogi.OgiWarning")
def test_a_users_sweep_of_0_5_0_is_checked_and_takes_more_runs_in_its_own_folders(cli):
    shutil.copytree(DATA / "format_4" / "own", "results/own")
    shutil.copytree(DATA / "format_4_spec", ".", dirs_exist_ok=True)
    folders = {one.folder for one in ogi.load("results").experiments}
    grown = ogi.simulate("own.yaml", "results", runs=5)
    assert {one.folder for one in grown.experiments} == folders
    assert grown.regret.equals(ogi.simulate("own.yaml", runs=5).regret)
    Path("width.txt").write_text("0")
    assert cli("simulate", "own.yaml").refused("has changed")
