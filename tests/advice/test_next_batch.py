from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ogi
from ogi.advice.rehearsal import play_out
from ogi.advice.shares import top_two_shares
from ogi.advice.split import advise
from ogi.common.option_groups import ModelOptions, SplitOptions
from ogi.core.agent.forced_pulls import least_pulls
from ogi.core.engine.allocation import allocate
from tests.support import spec

COUNTS = pd.DataFrame(
    {"arm": ["A", "B", "C"], "clicks": [120, 141, 6], "impressions": [4000, 4100, 260]}
)


def split(frame, *arguments, **options):
    return ogi.next_batch(frame, *arguments, **options).set_index("arm").sort_index()


def rates(pairs):
    return pd.DataFrame(
        [(f"{arm:02}", wins, losses) for arm, (wins, losses) in enumerate(pairs)],
        columns=["arm", "wins", "losses"],
    )


@pytest.mark.slow
@settings(max_examples=30)
@given(
    st.lists(
        st.sampled_from([(0, 0), (3, 40), (4, 39), (50, 900), (9, 0)]), min_size=1, max_size=7
    ),
    st.integers(1, 500),
    st.sampled_from(["finite_horizon", "thompson"]),
)
@pytest.mark.filterwarnings("ignore::ogi.OgiWarning")
def test_splits_sum_to_the_batch_and_equal_arms_share_equally(pairs, batch, policy):
    found = ogi.next_batch(rates(pairs), batch, policy=policy)
    assert list(found.columns) == [
        "arm",
        "pulls_next",
        "mean",
        "interval_low",
        "interval_high",
        "p_best",
        "expected_loss",
        "share",
    ]
    assert found.pulls_next.sum() == batch
    assert found.pulls_next.is_monotonic_decreasing
    assert (found.groupby("mean").pulls_next.agg(np.ptp) <= 1).all()


@pytest.mark.parametrize("remaining", [None, 1000, 10**9])
def test_no_counts_give_an_even_split(remaining):
    assert split(rates([(0, 0)] * 4), 1000, remaining).pulls_next.tolist() == [250] * 4


def test_the_last_batch_goes_to_the_best_mean_but_for_the_least_share():
    assert split(COUNTS, 1000, 1000).pulls_next.tolist() == [0, 1000, 0]
    assert split(COUNTS, 1000, 1000, min_share=0.1).pulls_next.tolist() == [100, 800, 100]


def decision_for(batch, remaining, **request):
    return advise(
        COUNTS,
        SplitOptions(batch=batch, remaining=remaining, **request),
        ModelOptions(),
    ).by_test[()]


@pytest.mark.slow
@pytest.mark.parametrize("min_share", [0, 0.2])
def test_lumps_deal_what_single_pulls_and_the_rehearsals_first_batch_deal(min_share):
    decision = decision_for(5000, 10**5, min_share=min_share)
    advice, problem = (
        [decision.records[place]["pulls_next"] for place in np.argsort(decision.order)],
        decision.maximised,
    )
    one_by_one = allocate(
        problem,
        decision.rule.build(problem),
        np.full(3, least_pulls(problem, 5000)),
        0,
        False,
    )
    assert np.count_nonzero(advice) > 1
    assert (
        advice
        == one_by_one.tolist()
        == play_out(decision.rule, problem, 1, 0, lambda steps: None).pulls_so_far[0, 0].tolist()
    )


def test_a_spec_gets_the_same_rule():
    def by_advice(arms, t, rng):
        if (t - 1) % 60 == 0:
            frames = [
                rates(zip(wins, pulls - wins, strict=True))
                for pulls, wins in zip(arms.pulls[:2], arms.reward[:2], strict=True)
            ]
            by_advice.goals = arms.pulls[:2] + [
                split(frame, 60, 241 - t).pulls_next for frame in frames
            ]
        return np.resize(by_advice.goals - arms.pulls[:2], arms.mean.shape)

    policies = [{"name": "finite_horizon", "prior": "fitted"}, by_advice]
    arms = ogi.simulate(
        spec(means=[0.2, 0.5, 0.4], horizon=240, batch=60, runs=2, policies=policies), jobs=1
    ).arms
    assert arms.pulls[:6].tolist() == arms.pulls[6:].tolist()


@pytest.mark.slow
@pytest.mark.parametrize(("scale", "shift"), [(1e-6, 0), (1e6, 0), (3, -500)])
def test_the_units_of_gaussian_rewards_change_nothing(scale, shift):
    amounts = pd.DataFrame(
        {"arm": list("ABC"), "n": [400, 35, 90], "mean": [21.5, 21.8, 20.0], "sd": [12, 20, 15]}
    )
    before, after = (
        split(amounts, 900, 9000),
        split(
            amounts.assign(mean=amounts["mean"] * scale + shift, sd=amounts.sd * scale), 900, 9000
        ),
    )
    assert np.count_nonzero(before.pulls_next) > 1
    assert after.pulls_next.equals(before.pulls_next)
    assert after.expected_loss.tolist() == pytest.approx(before.expected_loss * scale, rel=1e-4)


def test_expected_loss():
    draws = np.random.default_rng(0).beta(
        COUNTS.clicks + 1, COUNTS.impressions - COUNTS.clicks + 1, (10**6, 3)
    )
    found = split(COUNTS, 10, prior_alpha=1)
    assert found.expected_loss.tolist() == pytest.approx(
        (draws.max(axis=1, keepdims=True) - draws).mean(axis=0), rel=0.01
    )


@pytest.mark.slow
def test_lower_is_better():
    lowest, flipped = (
        split(COUNTS, 1000, lower_is_better=True),
        split(COUNTS.assign(clicks=COUNTS.impressions - COUNTS.clicks), 1000),
    )
    assert lowest.pulls_next.equals(flipped.pulls_next)
    assert lowest[["mean", "p_best"]].to_numpy() == pytest.approx(
        np.c_[1 - flipped["mean"], flipped.p_best], abs=1e-6
    )
    defects = pd.DataFrame({"arm": ["A", "B"], "defects": [90, 40], "hours": [30.5, 29.5]})
    assert [
        split(defects, 9, lower_is_better=lower).pulls_next.tolist() for lower in (False, True)
    ] == [[9, 0], [0, 9]]


def test_the_command(cli):
    pd.concat([COUNTS.assign(page="home"), COUNTS[::-1].assign(page="shop")]).to_csv(
        "a.csv", index=False
    )
    records = cli(
        "next",
        "a.csv",
        "--batch",
        50,
        "--by",
        "page",
        "--skip",
        "C",
        "--top",
        1,
        "--plot",
        "a.png",
        "--format",
        "json",
    ).records
    assert [(record["page"], record["arm"], record["pulls_next"]) for record in records] == [
        ("home", "B", 50),
        ("shop", "B", 50),
    ]
    assert Path("a.png").exists()
    words = cli("next", "a.csv", "--batch", 50).out
    assert all(
        phrase in words
        for phrase in (
            "successes from 'clicks'",
            "6 rows were summed",
            "fitted",
            "16,720 pulls after",
        )
    )


def test_a_rehearsal(monkeypatch):
    monkeypatch.setattr("ogi.advice.rehearsal._MOST_RUNS", 100)
    gains = pd.DataFrame(
        ogi.next_batch(rates([(30, 70), (20, 80), (1, 3)]), 100, 1000, rehearse=True).attrs[
            "rehearsal"
        ]
    )
    assert gains.over.tolist() == ["an even split", "Thompson sampling", "greedy"]
    assert ((gains.low < gains.gain) & (gains.gain < gains.high)).all()
    assert gains.low[0] > 0


def test_a_rehearsal_tells_its_rivals_apart(monkeypatch):
    """In a single batch greedy is the advice itself, while Thompson sampling still explores."""
    monkeypatch.setattr("ogi.advice.rehearsal._MOST_RUNS", 200)
    advice = ogi.next_batch(rates([(30, 70), (22, 78)]), 100, 100, rehearse=True, prior_alpha=1)
    gains = {gain["over"]: gain for gain in advice.attrs["rehearsal"]}
    assert gains["greedy"]["gain"] == 0
    assert gains["Thompson sampling"]["low"] > 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"remaining": 5}, "more than `remaining`"),
        ({"min_share": 0.4}, "more than the whole batch"),
        ({"policy": "tompson"}, "did you mean 'thompson'"),
        ({"policy": "optimal"}, "optimal cannot split"),
        ({"skip": "D"}, "no arm 'D'"),
        ({"prior_sd": 1}, "does not apply to Bernoulli"),
        ({"trial_column": "x"}, "did you mean 'trials_column'"),
    ],
)
def test_bad_requests(options, cause):
    with pytest.raises(ogi.OgiError, match=cause):
        ogi.next_batch(COUNTS, 10, **options)


def test_the_terminal_names_the_flag(cli):
    COUNTS.to_csv("a.csv", index=False)
    assert cli("next", "a.csv", "--batch", 10, "--remaining", 5).refused(
        "--batch (10) is more than --remaining"
    )


def test_top_two_shares_are_those_of_the_leader_and_the_challenger():
    chances = np.array([0.6, 0.3, 0.1])
    challenger = [0.3 * 0.6 / 0.7 + 0.1 * 0.6 / 0.9, 0.6 * 0.3 / 0.4 + 0.1 * 0.3 / 0.9]
    challenger.append(1 - sum(challenger))
    assert top_two_shares(chances) == pytest.approx((chances + challenger) / 2)
