"""Results written by ogi 0.1.0 open, whole, in every later version. Never regenerate these files."""

import pandas as pd
import pytest

import ogi
from tests.support import DATA

FOLDER = DATA / "format_1"


@pytest.mark.parametrize(("name", "rows"), [("tiny", (3 * 6 * 4, 3 * 6 * 2)), ("tiny_sweep", (2 * 6 * 4, 6 * (2 + 3)))])
def test_it_opens_whole(name, rows):
    results, stored = ogi.load(FOLDER / name), pd.read_csv(FOLDER / name / "summary.csv")
    assert not results.notes
    assert (len(results.regret), len(results.arms)) == rows
    pd.testing.assert_frame_equal(results.summary()[stored.columns], stored)


def test_it_is_drawn(cli):
    assert cli("plot", FOLDER, "--out", "figures", "--bound").out.count(".png") == 4
