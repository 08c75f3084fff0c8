"""Trends and lost visitors, which can hold back a "stop" but never change the leader."""

import numpy as np
import pandas as pd
import pytest

import ogi
from tests.benchmarks import doubts
from tests.support import DATA

FAMILIES = ["bernoulli", "poisson", "gaussian"]


def table_in(name):
    return pd.read_csv(DATA / "exports" / f"{name}.csv")


def lift_in(table):
    control, new = table.groupby("variant").conversions.sum()
    return f"{new / control - 1:+.1%}"


def test_a_novelty_that_reverses():
    table = table_in("novelty_reverses")
    attrs = ogi.verdict(table).attrs
    assert (attrs["decision"], attrs["leader"]) == ("continue", "New")
    assert f"{lift_in(table[:28])} from 2026-03-02 to 2026-03-15" in attrs["sentences"]
    assert f"{lift_in(table[28:])} from 2026-03-16" in attrs["sentences"]
    assert "a novelty" in attrs["sentences"]
    assert "come later for one arm" in attrs["sentences"]
    assert ogi.verdict(table, lower_is_better=True).attrs["decision"] == "continue"


def test_a_novelty_that_fades_is_no_lasting_win():
    table = table_in("novelty_fades")
    sentences = ogi.verdict(table).attrs["sentences"]
    assert lift_in(table[:28]) in sentences
    assert lift_in(table[28:]) in sentences
    assert "Continue" in sentences or "not shown to last" in sentences


@pytest.mark.parametrize("family", FAMILIES)
def test_a_lift_that_halves_still_stops_and_one_that_reverses_does_not(family):
    assert doubts.measure("40% falling to 20%", family, 4, 3)["stops on the last"] == 1
    assert doubts.measure("a novelty that reverses", family, 4, 3)["held back"] == 1


def test_arms_that_share_a_novelty_are_not_held_back_by_their_tie():
    rates = 0.04 * np.array([np.ones(12), *[np.linspace(1.4, 1.2, 12)] * 3])
    for seed in range(5):
        table = doubts.table_of(np.random.default_rng(seed), "bernoulli", "day", 50_000, rates)
        verdict = doubts.judged(table)
        assert (len(verdict.trends), verdict.obstacles) == (1, [])


@pytest.mark.slow
@pytest.mark.parametrize("name", ["steady lift, noisy days", "steady lift, equally late"])
def test_a_steady_lift_is_seldom_held_back(name):
    assert doubts.measure(name, "bernoulli", 2, 200)["held back"] <= 0.03


@pytest.mark.slow
@pytest.mark.parametrize("family", FAMILIES)
def test_columns_are_calibrated(family):
    """The bounds allow for the error of 200 tests."""
    assert doubts.measure("3 randomised values", family, 2, 200)["asked"] <= 0.02
    assert doubts.measure("7 noisy values", family, 2, 200)["sure"] <= 0.09
    assert doubts.measure("an uneven mix", family, 4, 200)["sure"] <= 0.05
