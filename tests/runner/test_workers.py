from pathlib import Path

import pytest

import ogi
from tests.support import same_tables, spec, write_spec


def test_any_number_of_jobs_gives_identical_tables(cli):
    path = write_spec(runs=6000, horizon=100, policies=["ogi", "thompson", "ids"])
    for jobs in (1, 2, 3):
        assert cli("simulate", path, "--jobs", jobs, "--out", jobs, "--quiet") == (0, "", "")
    assert len(list(Path("1/small/regret").iterdir())) > 6
    assert same_tables("1/small", "2/small")
    assert same_tables("1/small", "3/small")
    assert Path("1/small/summary.csv").read_bytes() == Path("3/small/summary.csv").read_bytes()


def test_jobs_are_checked():
    with pytest.raises(ogi.OgiError, match="jobs must be from 1"):
        ogi.simulate(spec(), jobs=0)
