import doctest
import inspect

import numpy as np
import pandas as pd
import pytest

import ogi
from tests.support import spec, tables


def test_nothing_is_written_unless_out_is_given(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    in_memory = ogi.simulate(spec())
    assert in_memory.plot().get_xlabel() == "Step"
    assert "Thompson" in repr(in_memory)
    assert ">Thompson</td>" in in_memory._repr_html_()
    assert not list(tmp_path.iterdir())
    ogi.simulate(spec(), out="out")
    loaded = ogi.load("out/small")
    assert loaded.regret.equals(in_memory.regret)
    assert loaded.arms.equals(in_memory.arms)
    assert (
        tables("out/small")[0]
        .sort_values(["policy", "run", "t"], ignore_index=True)
        .equals(loaded.regret)
    )


def test_a_spec_may_hold_numpy_values():
    results = ogi.simulate(
        spec(means=np.linspace(0, 1, 3), runs=np.int64(2), checkpoints=range(10, 50, 20)),
        set={"seed": 3},
    )
    assert sorted(set(results.regret.t)) == [10, 30, 50]


def test_each_point_of_a_sweep_is_an_experiment(tmp_path):
    ogi.simulate(spec(sweep={"arms": [2, 4]}), tmp_path)
    swept, alone = ogi.load(tmp_path), ogi.simulate(spec(arms=4))
    assert swept.experiments[1].regret.equals(alone.regret)
    assert (
        swept.arms.query("arms == 4").drop(columns="arms").reset_index(drop=True).equals(alone.arms)
    )


def test_too_much_for_memory_is_refused():
    with pytest.raises(ogi.OgiError, match="give a folder"):
        ogi.simulate(spec(runs=10**7))


@pytest.mark.parametrize("name", [name for name in ogi.__all__ if name.islower()])
def test_each_function_has_an_example_that_holds(name):
    function = getattr(ogi, name)
    assert "Example:" in function.__doc__
    for example in doctest.DocTestFinder().find(
        function, name, globs=vars(inspect.getmodule(function))
    ):
        assert doctest.DocTestRunner().run(example).failed == 0


def test_the_seed_argument_replaces_the_specs():
    by_argument = ogi.simulate(spec(seed=1), seed=2).arms
    assert by_argument.equals(ogi.simulate(spec(seed=2)).arms)
    assert not by_argument.equals(ogi.simulate(spec(seed=1)).arms)


def test_redo_discards_the_runs_of_one_policy(tmp_path):
    ogi.simulate(spec(runs=40), tmp_path)
    with pytest.warns(ogi.OgiWarning, match="keeps more runs"):
        ogi.simulate(spec(runs=10), tmp_path, redo=["Thompson"])
    stored = pd.read_parquet(tmp_path / "small" / "arms")
    assert stored.groupby("policy").run.nunique().to_dict() == {"OGI(1)": 40, "Thompson": 10}


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ogi.simulate(None), "spec must be text or a path or a dict, not None"),
        (lambda: ogi.simulate(spec(), out=5), "out must be text or a path or None, not 5"),
        (lambda: ogi.simulate(spec(), set=["runs=5"]), "set must be a dict"),
        (lambda: ogi.simulate(spec(), overwrite="nope"), "overwrite must be True or False"),
        (lambda: ogi.simulate(spec(), redo=5), "redo must be a list"),
        (lambda: ogi.simulate(spec(), set={1: 2}), "unknown key '1'"),
        (lambda: ogi.load(None), "folder must be text or a path"),
        (lambda: ogi.trace(spec(), "ogi", plot=True), "plot must be text or a path"),
        (lambda: ogi.simulate(spec()).summary(5), "baseline must be text"),
        (lambda: ogi.simulate(spec()).plot("regret"), "ax must be Matplotlib axes"),
        (lambda: ogi.verdict(None), "None"),
        (lambda: ogi.verdict({"arm": ["A"], "clicks": [1], "views": [9]}, plot=5), "plot must be"),
    ],
)
def test_an_argument_of_the_wrong_kind_is_named(call, cause):
    with pytest.raises(ogi.OgiError, match=cause):
        call()


def test_arguments_as_scripts_give_them(tmp_path):
    results = ogi.simulate(
        spec(), tmp_path, np.int64(1), runs="20", seed=1.0, overwrite=1, redo="ogi"
    )
    assert results.summary(control=np.int64(0)).runs[0] == 20
