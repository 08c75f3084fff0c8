import os

import pytest

from ogi.experiments.runner import compiling
from ogi.experiments.runner.local import LocalWorkers
from ogi.experiments.runner.plan import plan_in_memory
from ogi.experiments.runner.warm_up import pieces_of, warm_up
from ogi.experiments.spec.study import read_study
from tests.support import run_ogi, spec, write_spec


def plans(**changes):
    return [plan_in_memory(read_study(spec(**changes)))]


def test_each_kind_of_loop_is_listed_once_with_the_dearest_first():
    pieces = pieces_of(plans(policies=["thompson", {"name": "ogi", "offset": [1, 2]}, "ids"]))
    assert [piece.policy and piece.policy.title for piece in pieces] == [
        "IDS",
        None,
        "OGI",
        "Thompson",
    ]


def test_nothing_is_compiled_twice(tmp_path, monkeypatch):
    compiled = []
    monkeypatch.setattr(compiling, "compile_loop", lambda _, policy: compiled.append(type(policy)))
    pieces = pieces_of(plans(family="gaussian", policies=["ogi", "bayes_ucb", "thompson"]))
    assert compiling.compile_unclaimed(pieces[:2], tmp_path) == 2
    assert compiling.compile_unclaimed(pieces, tmp_path) == 2
    assert [kind.__name__ for kind in compiled] == ["FewArms", "Scoreboard"]


def test_warm_up_hides_no_error(monkeypatch):
    def fail(simulation, policy):
        raise RuntimeError("no loop")

    monkeypatch.setattr(compiling, "compile_loop", fail)
    with pytest.raises(RuntimeError, match="no loop"):
        warm_up(plans(), LocalWorkers(2, print), print)


@pytest.mark.slow
def test_two_processes_fill_an_empty_cache(tmp_path):
    cache = tmp_path / "cache"
    options = {"cwd": tmp_path, "env": os.environ | {"NUMBA_CACHE_DIR": str(cache)}}
    path = write_spec(tmp_path, policies=["uniform", "thompson"])
    done = run_ogi("simulate", path, "--jobs", 2, "--quiet", **options)
    assert (done.status, done.err) == (0, "")
    assert len(list(cache.rglob("_play_slice_*.seal"))) == 2
