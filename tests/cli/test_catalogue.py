from pathlib import Path

import pytest

import ogi
from ogi.core.policies.registry import POLICIES
from ogi.experiments.spec.shipped import shipped_configs
from ogi.experiments.spec.study import read_study
from tests.support import run_ogi

COMMANDS = ["", "simulate", "plot", "summary", "report", "list", "copy", "index", "next"]


@pytest.mark.parametrize(
    "command",
    COMMANDS
    + [
        f"index {name}"
        for name in ("bernoulli", "gaussian", "poisson", "table", "arms", "convergence")
    ],
)
def test_help_has_an_example(cli, command):
    assert f"Example: ogi {command}" in cli(*command.split(), "--help").out


@pytest.mark.parametrize(
    "command", ["simulate", "plot", "summary", "report", "copy", "next", "index arms"]
)
def test_a_missing_argument_is_named(cli, command):
    assert cli(*command.split()).refused("Missing argument")


def test_version(cli):
    assert cli("--version").out == f"ogi {ogi.__version__}\n"


def test_completion(monkeypatch):
    for name, value in {
        "_OGI_COMPLETE": "complete_bash",
        "COMP_WORDS": "ogi copy gaussian_l",
        "COMP_CWORD": "2",
    }.items():
        monkeypatch.setenv(name, value)
    assert run_ogi().out.split() == ["gaussian_long"]


def test_list(cli):
    assert {"gaussian_long", *POLICIES} <= {
        line.split()[0] for line in cli("list").out.splitlines() if line
    }


def test_copy_brings_the_data_and_keeps_edits(cli):
    assert cli("copy", "open_bandit", "lab/mine.yaml").status == 0
    assert read_study("lab/mine.yaml").experiments[0].setting.arms == 80
    assert Path("lab/open_bandit_priors.NOTICE").exists()
    Path("lab/mine.yaml").write_text("edited")
    assert cli("copy", "open_bandit", "lab/mine.yaml").refused("already exists")
    assert cli("simulate", "gausian_long").refused("did you mean 'gaussian_long'")


@pytest.mark.parametrize("name", shipped_configs())
def test_every_shipped_spec_is_read_from_its_copy(cli, name):
    assert cli("copy", name, "lab").status == 0
    assert read_study(f"lab/{name}.yaml").name == name


@pytest.mark.slow
@pytest.mark.parametrize("name", shipped_configs())
def test_every_shipped_spec_runs_from_its_copy(cli, name):
    cli("copy", name, "lab")
    first = read_study(f"lab/{name}.yaml").experiments[0]
    shorter = ["--horizon", min(first.setting.horizon, 20), "--set", "checkpoints=2"]
    outcome = cli("simulate", f"lab/{name}.yaml", "--runs", 2, *shorter)
    assert outcome.status == 0, outcome.err
