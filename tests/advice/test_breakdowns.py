"""Columns that ogi was not told about, and placeholders among ids."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest

import ogi
from tests.benchmarks import units
from tests.support import DATA

EXPORTS = DATA / "exports"


def verdict_on(name, **options):
    return ogi.verdict(EXPORTS / f"{name}.csv", **options)


@pytest.mark.parametrize(
    ("name", "column", "pooled"),
    [
        ("post_treatment_bounce", "session_type", 0.22),
        ("post_treatment_daily", "session_type", 0.29),
        ("result_type", "result type", 0.55),
        ("outcome_text", "plan_chosen", 0.38),
        ("yes_no_outcome", "added_to_cart", 0.43),
        ("ad_rating", "engagement_ranking", 0.39),
        ("device_mix", "device", 0.90),
        ("device_mix_by_day", "device", 1.0),
        ("kpi_rows", "kpi", 0.13),
        ("experiment_key", "experiment_key", 0.0),
    ],
)
def test_it_asks_and_each_flag_settles_it(cli, name, column, pooled):
    path = EXPORTS / f"{name}.csv"
    asked = cli("verdict", path)
    assert asked.refused(f"the column '{column}'", f"{pooled:+.0%} if it came after")
    assert cli("index", "arms", path).err == asked.err
    assert verdict_on(name, no_segments=True).lift[1] == pytest.approx(pooled, abs=0.006)
    flags = re.findall(r"use (--.*)", asked.err)
    assert [flag.split()[0] for flag in flags] == ["--no-segments", "--segment", "--by"]
    assert [cli("verdict", path, *shlex.split(flag)).status for flag in flags] == [0, 0, 0]
    with pytest.raises(ogi.OgiError, match=f"`segment='{column}'`"):
        verdict_on(name)


@pytest.mark.parametrize(
    ("name", "lift"),
    [
        ("landing_page", 0.16),
        ("yes_no_breakdown", 0.20),
        ("numeric_seg_daily", 0.12),
        ("hourly", 0.15),
        ("goal_column", 0.17),
        ("order_id_null", 0.465),
        ("guest_id", 0.56),
    ],
)
def test_files_that_are_pooled(name, lift):
    verdict = verdict_on(name)
    assert verdict.lift[1] == pytest.approx(lift, abs=0.006)
    assert (verdict.attrs["decision"], verdict.p_best[1] > 0.99) == ("stop", True)


@pytest.mark.parametrize("values", [["no", "yes"], [0, 1], [9.99, 19.99], ["", "x"]], ids=str)
def test_the_type_of_a_column_does_not_matter(values):
    for name, column in [("yes_no_breakdown", "is_returning"), ("device_mix", "device")]:
        table = pd.read_csv(EXPORTS / f"{name}.csv")
        in_words = table.assign(**{column: ["some", "other"] * 2})
        retyped = table.assign(**{column: values * 2})
        assert ogi.verdict(retyped, segment=column).equals(ogi.verdict(in_words, segment=column))
    with pytest.raises(ogi.OgiError, match="depends on"):
        ogi.verdict(retyped)


@pytest.mark.parametrize(
    "values", [["phone", "desktop", "Phone", "Desktop."], ["yes", "no", "YES", "NO"]], ids=str
)
def test_the_letter_case_of_a_value_does_not_matter(values):
    table = pd.read_csv(EXPORTS / "device_mix.csv")
    retyped = table.assign(device=values)
    assert ogi.verdict(retyped, segment="device").equals(ogi.verdict(table, segment="device"))
    with pytest.raises(ogi.OgiError, match="depends on"):
        ogi.verdict(retyped)


def test_ids_that_differ_in_letter_case_are_two_segments():
    table = pd.read_csv(EXPORTS / "device_mix.csv")
    with_ids = table.drop(columns="device").assign(page_id=["aB", "Ab"] * 2)
    assert ogi.verdict(with_ids, segment="page_id").equals(ogi.verdict(table, segment="device"))


def test_a_rate_beside_the_counts_is_no_breakdown():
    ads = units.clusters(np.random.default_rng(0), "bernoulli", np.array([1, 1.3]), 300, 0.3)
    with_rate = ads.assign(rate_in_percent=(100 * ads.successes / ads.trials).round(1))
    assert ogi.verdict(with_rate).equals(ogi.verdict(ads))


def test_a_lift_that_is_larger_in_one_segment_still_stops():
    table = {"arm": list("AABB"), "device": ["phone", "desk"] * 2, "visitors": 10**5}
    verdict = ogi.verdict(table | {"orders": [4000, 4000, 4200, 4800]})
    assert (verdict.attrs["decision"], verdict.attrs["leader"]) == ("stop", "B")
    plain = ogi.verdict(table | {"orders": [4000, 4000, 4200, 4800]}, no_segments=True)
    assert verdict.lift_low[1] == pytest.approx(plain.lift_low[1], abs=0.002)


def test_a_steady_ratio_of_amounts_is_no_variation():
    table = {"arm": list("AABB"), "plan": ["free", "paid"] * 2, "n": 10**5, "sd": [5, 20] * 2}
    table |= {"mean": [1, 20, 1.05, 21]}
    assert ogi.verdict(table).equals(ogi.verdict(table, no_segments=True))


def test_a_lead_under_both_readings_is_kept():
    table = {"arm": list("AABB"), "page": ["left", "stayed"] * 2}
    table |= {"visitors": [60_000, 40_000, 45_000, 55_000], "orders": [60, 4000, 45, 6100]}
    verdict = ogi.verdict(table)
    assert (verdict.attrs["decision"], verdict.p_best[1] > 0.99) == ("stop", True)
    assert verdict.lift_low[1] < 0.3 < 0.45 < verdict.lift[1]


@pytest.mark.parametrize(
    ("name", "readings"),
    [
        ("device_mix", [{"no_segments": True}, {"segment": "device"}]),
        ("post_treatment_daily", [{"no_segments": True}, {"segment": "session_type"}]),
    ],
)
def test_a_split_is_the_average_over_the_readings(name, readings):
    def pulls(**options):
        split = ogi.next_batch(EXPORTS / f"{name}.csv", 1000, **options)
        return split.sort_values("arm").pulls_next.to_numpy()

    with pytest.warns(ogi.OgiWarning, match="average over the readings.*`no_segments=True`"):
        averaged = pulls()
    each = [pulls(**options) for options in readings]
    assert abs(each[0] - each[1]).max() > 100
    assert averaged == pytest.approx(np.mean(each, axis=0), abs=1)


def test_a_split_of_two_opposed_tests_names_by():
    with pytest.warns(ogi.OgiWarning, match="`by='kpi'`"):
        assert ogi.next_batch(EXPORTS / "kpi_rows.csv", 1000).pulls_next.tolist() == [750, 250]


def test_a_design_effect_leaves_the_means_near_the_rates():
    verdict = verdict_on("three_rows")
    assert verdict["mean"].between(0.028, 0.045).all()
    assert verdict.lift_low[1] < -0.3 < 1.0 < verdict.lift_high[1]


@pytest.mark.parametrize("name", ["posts_by_name", "returning_visitors"])
def test_units_widen_the_intervals_unless_that_is_turned_off(name):
    clustered, independent = verdict_on(name), verdict_on(name, no_clusters=True)
    assert clustered.p_best.max() < 0.9
    widths = [(one.lift_high - one.lift_low)[1] for one in (clustered, independent)]
    assert widths[0] > 2 * widths[1]


def test_placeholders_do_not_hide_the_real_ids():
    visits = pd.read_csv(EXPORTS / "returning_visitors.csv")
    guests = pd.DataFrame({"variant": list("ABAB") * 20, "converted": 0})
    guests["distinct_id"] = ["guest", "guest", "NULL", "NULL"] * 20
    assert "the 160 values" in " ".join(ogi.verdict(pd.concat([visits, guests])).attrs["notes"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"segment": "devise"}, "did you mean 'device'"),
        ({"segment": "device", "no_segments": True}, "give either"),
        ({"segment": "conversions"}, "no two arms share|needs successes"),
    ],
)
def test_a_segment_that_cannot_be_one(options, cause):
    with pytest.raises(ogi.OgiError, match=cause):
        verdict_on("device_mix", **options)
