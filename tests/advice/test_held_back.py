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
        table = doubts.table_of(np.random.default_rng(seed), "bernoulli", "day", 500_000, rates)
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


def test_lost_visitors_who_could_undo_the_lead():
    table = table_in("lost_visitors")
    for source in (table, table.groupby("variant")[["visitors", "conversions"]].sum()):
        attrs = ogi.verdict(source).attrs
        assert (attrs["decision"], attrs["leader"]) == ("continue", "New")
        assert "sample ratio mismatch" in attrs["sentences"]
    meant = ogi.verdict(table, uneven_split=True).attrs
    assert (meant["decision"], "mismatch" in meant["sentences"]) == ("stop", False)


def test_a_lead_that_survives_the_lost_visitors_still_stops():
    attrs = ogi.verdict(
        {"arm": ["A", "B"], "users": [50_000, 47_000], "orders": [2000, 2400]}
    ).attrs
    assert (attrs["decision"], "6.0% fewer" in attrs["sentences"]) == ("stop", True)


def test_a_row_for_each_visitor_shows_a_mismatch_too():
    visits = pd.DataFrame({"user_id": range(3700), "arm": ["A"] * 2000 + ["B"] * 1700})
    visits["converted"] = visits.user_id % 10 == 0
    assert "mismatch" in ogi.verdict(visits).attrs["sentences"]


@pytest.mark.parametrize(
    "table",
    [
        {"arm": ["A", "B"], "sessions": [50_000, 47_000], "orders": 2000},
        {"arm": ["A", "B"], "visitors": [60_000, 40_000], "orders": 2000},
        {
            "arm": list("ABAB"),
            "day": [1, 1, 2, 2],
            "users": [9000, 9000, 8000, 10_000],
            "orders": 400,
        },
        {"arm": list("AABB"), "visitors": [9000, 7000, 8000, 10_000], "orders": 400},
    ],
    ids=["sessions", "far from even", "adaptive", "shops"],
)
def test_splits_that_are_no_mismatch(table):
    assert "mismatch" not in ogi.verdict(table).attrs["sentences"]
