import os

import pytest
from hypothesis import HealthCheck, settings

from ogi.cli import main
from ogi.common.words import as_flag, options_spelt
from tests.support import Outcome

os.environ["MPLBACKEND"] = "Agg"
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs `ogi` in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as ending:
            main([str(argument) for argument in arguments])
        return Outcome(ending.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def flags():
    """Messages spell their options as the terminal does."""
    with options_spelt(as_flag):
        yield
