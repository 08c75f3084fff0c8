"""Segments, clusters, first days and guessed sds, and the sentences that report them."""

import numpy as np
import pandas as pd
import pytest
from scipy import special

import ogi
from ogi.common.option_groups import FileOptions
from ogi.counts.reader import read_counts
from ogi.inference.clusters import design_effects
from tests.benchmarks import units
from tests.support import DATA

EXPORTS = DATA / "exports"
FAMILIES = ["bernoulli", "poisson", "gaussian"]


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("device_mix", "within each device"),
        ("device_mix_by_day", "within each device"),
        ("six_posts_each", "the 12 rows are the units"),
        ("returning_visitors", "the 80 values of 'distinct_id' are the units"),
        ("first_day", "only 2026-04-06"),
        ("three_visitors", "Prior"),
    ],
)
def test_files_that_show_no_winner(name, note):
    verdict = ogi.verdict(EXPORTS / f"{name}.csv", segment="device" if "mix" in name else None)
    assert verdict.p_best.max() < 0.9
    assert verdict.attrs["decision"] == "continue"
    assert note in " ".join(verdict.attrs["notes"])
    assert verdict.pulls.dtype.kind == "i"


def test_segments_may_be_pooled():
    assert ogi.verdict(EXPORTS / "device_mix.csv", segment="device").lift[1] == pytest.approx(
        0, abs=1e-3
    )
    assert ogi.verdict(EXPORTS / "device_mix.csv", no_segments=True).lift[1] > 0.8


def test_segments_give_the_error_of_a_stratified_odds_ratio():
    table = pd.read_csv(EXPORTS / "device_mix.csv").set_index(["variant", "device"]) * 100
    table.loc["B", "conversions"] = [10_950, 43_600]
    by_arm = table.conversions * (1 - table.conversions / table.visitors)
    error = (1 / (1 / by_arm["A"] + 1 / by_arm["B"])).sum() ** -0.5
    odds_ratios = np.diff(special.logit(table.conversions / table.visitors).unstack(0)).ravel()
    row = ogi.verdict(table, segment=["device"]).iloc[1]
    assert np.log1p(row.lift) == pytest.approx(0.95 * odds_ratios.mean(), rel=0.03)
    width = np.log1p(row.lift_high) - np.log1p(row.lift_low)
    assert width == pytest.approx(0.95 * 3.92 * error, rel=0.06)


def test_text_in_a_row_for_each_visitor_is_no_segment():
    visits = units.visitors(np.random.default_rng(0), "bernoulli", np.ones(2))
    with_page = visits.assign(last_page=np.where(visits.converted, "thanks", "home"))
    assert ogi.verdict(with_page).equals(ogi.verdict(visits))


@pytest.mark.parametrize("family", FAMILIES)
def test_copying_every_visit_tells_nothing_new(family):
    rng = np.random.default_rng(0)
    once = units.visitors(rng, family, np.ones(2), sd=0).assign(user_id=lambda rows: rows.index)
    counts = read_counts(pd.concat([once] * 5), FileOptions()).tests[()]
    sds = np.ones(2) if counts.sds is None else counts.sds
    assert design_effects(counts.family, counts.units, sds) == pytest.approx([5, 5], rel=0.05)


def test_a_shop_is_one_cluster_over_all_its_days():
    shops = units.clusters(np.random.default_rng(0), "bernoulli", np.ones(2), 8, 0.5)
    shops["shop"] = [f"shop {number}" for number in shops.index]
    days = pd.concat([shops.assign(day=day) for day in range(10)])
    widths = [
        np.diff(ogi.verdict(table)[["lift_low", "lift_high"]])[1, 0] for table in (shops, days)
    ]
    assert widths[1] == pytest.approx(widths[0], rel=0.25)


def test_a_guessed_sd_allows_for_very_unequal_orders():
    table = pd.DataFrame({"arm": ["A", "B"], "n": 10**5, "orders": 3000, "value": 150_000})
    true_sd = 50 * np.sqrt(0.03 * np.exp(1.6**2))
    known = ogi.verdict(table.drop(columns="orders").assign(sd=true_sd))
    assert ogi.verdict(table, value_column="value").lift_high[1] == pytest.approx(
        known.lift_high[1], rel=0.15
    )


@pytest.mark.parametrize(
    ("name", "start"),
    [
        (
            "defects",
            "Old line leads in defects per hour, where less is better: 0.044 against 0.116",
        ),
        ("cheap_and_dear", "Cheap leads in orders per visitor, where more is better"),
        (
            "old_and_new",
            "new leads in conversions per visitor, where more is better: 5.73% against",
        ),
    ],
)
def test_the_first_sentence(name, start):
    assert ogi.verdict(EXPORTS / f"{name}.csv").attrs["sentences"].startswith(start)


def test_the_lift_in_words_is_the_leaders(cli):
    assert "a lift of +13.6%" in cli("verdict", EXPORTS / "old_and_new.csv").out
    assert "a lift of +13.6%" in cli("verdict", EXPORTS / "old_and_new.csv", "--control", "NEW").out
    assert "New line leads" in cli("verdict", EXPORTS / "defects.csv", "--higher-is-better").out


@pytest.mark.parametrize(
    "names",
    [
        ["B", "A"],
        ["new", "Old"],
        ["pest control", "placebo"],
        ["bold", "old page"],
        ["A", "holdout"],
    ],
)
def test_the_second_is_the_control(names):
    verdict = ogi.verdict({"arm": names, "clicks": [5, 9], "views": [99, 99]})
    assert verdict.p_beats_control.isna().tolist() == [False, True]


def test_an_index_ranks_the_posteriors_of_the_split(cli):
    def ranked(name, *flags):
        return cli("index", "arms", EXPORTS / f"{name}.csv", *flags, "--format", "json").records

    assert [row["mean"] for row in ranked("means_near_50")] == pytest.approx([60, 50], abs=1)
    assert [row["p_best"] for row in ranked("device_mix", "--segment", "device")] == pytest.approx(
        [0.5, 0.5], abs=0.02
    )
    best, _ = ranked("defects")
    assert (best["arm"], best["index"] < best["mean"]) == ("Old line", True)
