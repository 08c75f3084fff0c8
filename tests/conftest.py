import os
import re
import sys
from concurrent.futures import wait

import pytest
from hypothesis import HealthCheck, settings

from ogi.cli import main
from ogi.common.words import as_flag, options_spelt
from ogi.core.policies.registry import POLICIES
from ogi.experiments.runner.local import LocalWorkers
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


@pytest.fixture(autouse=True)
def close_figures():
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


@pytest.fixture
def flags():
    """Messages spell their options as the terminal does."""
    with options_spelt(as_flag):
        yield


@pytest.fixture
def with_helpers(monkeypatch):
    """Users' code gets processes at once, and waits for them, however short the job."""
    begin = LocalWorkers._begin_users_code

    def begin_with_helpers(workers, waiting):
        begin(workers, waiting)
        if workers._helpers:
            workers._helpers.launch()
            wait(filter(None, [workers._helpers._theirs]))

    monkeypatch.setattr(LocalWorkers, "_begin_users_code", begin_with_helpers)


# Each pair of a family and a policy takes seconds to compile. The quick tests play every policy
# on Bernoulli arms, and these on the others.
QUICK_POLICIES = {
    "gaussian": {"ogi", "ogi_scaled", "thompson", "bayes_ucb"},
    "poisson": {"ogi", "ogi_scaled", "thompson"},
}
DEEP_LOOKAHEADS = re.compile(r"ogi\((3|inf)\)|lookahead")
SIMULATOR_TESTS = re.compile(r"tests/core/(agent|engine|environment|golden|policies)/")


def is_rare_pair(item):
    """Judge by the names of families and policies in the test's parameters."""
    parameters = item.name.partition("[")[2]
    words = set(re.findall(r"\w+", parameters))
    return any(
        (words & POLICIES.keys()) - QUICK_POLICIES[family] or DEEP_LOOKAHEADS.search(parameters)
        for family in words & QUICK_POLICIES.keys()
    )


def turn_of(item):
    """While one worker compiles the simulator's loops, the others run tests that need none."""
    if SIMULATOR_TESTS.match(item.nodeid):
        return 0
    return 1 if item.nodeid.startswith(("tests/counts/", "tests/inference/")) else 2


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if is_rare_pair(item):
            item.add_marker(pytest.mark.slow)
        # Tests that compile the same loops share a worker, so that each loop is compiled once.
        file = item.nodeid.partition("::")[0]
        is_shared = SIMULATOR_TESTS.match(file) and not item.get_closest_marker("slow")
        item.add_marker(pytest.mark.xdist_group("simulator" if is_shared else file))
    items.sort(key=turn_of)
