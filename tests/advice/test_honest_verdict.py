"""Verdicts that were once too sure, or that claimed more than their data show."""

import numpy as np
import pandas as pd
import pytest

import ogi
from ogi.advice.answers import answered
from ogi.advice.figures import advice_figure, verdict_figure
from ogi.advice.split import advise
from ogi.advice.verdict import judge
from ogi.common import option_groups as groups
from tests.benchmarks.noisy_days import measure
from tests.support import DATA

pytestmark = pytest.mark.filterwarnings("ignore::ogi.OgiWarning")


def verdict_on(name, **options):
    return ogi.verdict(DATA / "exports" / f"{name}.csv", **options)


def notes_of(result):
    return " ".join(result.attrs["notes"])


def daily(pulls_by_day, rates=(0.05, 0.06, 0.04)):
    rows = [
        {
            "date": f"2026-03-{day:02}",
            "arm": "ABC"[arm],
            "views": pulls,
            "clicks": pulls * rates[arm],
        }
        for day, by_arm in enumerate(pulls_by_day, 1)
        for arm, pulls in enumerate(by_arm)
        if pulls
    ]
    return pd.DataFrame(rows)


def test_noisy_days_make_nobody_sure():
    verdict = verdict_on("noisy_days_equal_arms")
    assert verdict.p_best.max() < 0.95
    assert "more than chance allows, with an sd of about" in notes_of(verdict)
    assert "Noise" not in notes_of(ogi.verdict(daily([[1000] * 3] * 9)))


def test_rows_that_vary_widen_the_intervals():
    posts = verdict_on("uneven_posts")
    assert "the 12 rows are the units" in notes_of(posts)
    assert posts.p_best.max() < 0.9
    assert verdict_on("one_huge_value").p_best.max() < 0.9


def test_an_arm_without_defects_may_stop():
    verdict = verdict_on("no_defects", lower_is_better=True)
    assert verdict.attrs["decision"] == "stop"
    assert verdict.expected_loss[1] / verdict["mean"][1] == pytest.approx(8e-6, rel=0.2)


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("no_visitors", "New has no data"),
        ("no_conversions", "no arm has had a success"),
        ("never_together", "B and A never ran together"),
    ],
)
def test_without_evidence_it_continues_and_claims_no_lift(name, reason):
    attrs = verdict_on(name, tolerance=1).attrs
    assert attrs["decision"] == "continue"
    assert reason in attrs["sentences"]
    assert "%" not in attrs["sentences"]


def test_arms_may_be_linked_through_a_third():
    table = daily([[10**5, 0, 10**5]] * 4 + [[0, 10**5, 10**5]] * 4)
    assert ogi.verdict(table).attrs["decision"] == "stop"
    assert ogi.verdict(table).attrs["sentences"].endswith("Caution: A last ran 4 periods ago.")
    apart = ogi.verdict(table.query("arm != 'C'"), control="B")
    assert apart.attrs["decision"] == "continue"


def test_cautions():
    sentences = verdict_on("stop_while_interval_spans_zero").attrs["sentences"]
    assert "includes no difference" in sentences
    assert "not shown to be the best" in sentences
    assert "run for 6 days" in ogi.verdict(daily([[9000] * 3] * 6)).attrs["sentences"]
    assert ogi.verdict(daily([[9000] * 3] * 7)).attrs["sentences"].count(". ") == 2


@pytest.mark.parametrize("name", ["ctrl", "Baseline", "original", "Old page (control)"])
def test_the_control_is_known_by_its_name(name):
    table = pd.read_csv(DATA / "exports" / "control_called_ctrl.csv").replace("ctrl", name)
    assert ogi.verdict(table).lift.tolist() == [pytest.approx(0.06, abs=0.01), 0]


def test_revenue_has_a_lift_once_its_interval_is_above_zero():
    verdict = ogi.verdict({"arm": ["A", "B"], "n": 500, "mean": [1.2, 1.6], "sd": 12})
    assert 0 < verdict.interval_low[0] < 0.5
    assert "a lift of +" in verdict.attrs["sentences"]


def test_a_split_says_what_no_traffic_means():
    table = daily([[9000] * 3] * 3)
    assert "No traffic: A, C." in notes_of(ogi.next_batch(table, 1000))
    assert "No traffic" not in notes_of(ogi.next_batch(table, 1000, min_share=0.1))


def test_an_arm_has_one_colour_in_both_figures_and_no_tick_labels_overlap():
    table = daily([[90_000] * 3] * 3, rates=(0.00051, 0.00052, 0.0005))
    model = groups.ModelOptions()
    figures = [
        advice_figure(advise(table, groups.SplitOptions(batch=10**6), model)),
        verdict_figure(answered(table, model, lambda one: judge(one, groups.VerdictOptions()))),
    ]
    colours = []
    for figure in figures:
        figure.draw_without_rendering()
        names = [label.get_text() for label in figure.axes[0].get_yticklabels()]
        lines = figure.axes[0].get_lines()[-6::2]
        colours.append({name: line.get_color() for name, line in zip(names, lines, strict=True)})
        for axes in figure.axes:
            boxes = [label.get_window_extent() for label in axes.get_xticklabels()]
            assert (np.diff([edge for box in boxes for edge in (box.x0, box.x1)]) > 0).all()
    assert colours[0] == colours[1]


@pytest.mark.slow
@pytest.mark.parametrize("family", ["bernoulli", "poisson", "gaussian"])
def test_noisy_days_are_calibrated(family):
    """The bounds allow for the error of 100 tests of each kind."""
    results = measure(family, 0.15, 200, is_adaptive=False)
    assert (results["covered"] > 0.88).all()
    assert (results["falsely sure"] < 0.07).all()


@pytest.mark.slow
def test_very_noisy_days_do_not_shrink_true_lifts_away():
    assert (measure("gaussian", 0.3, 600, is_adaptive=False)["covered"] > 0.92).all()
