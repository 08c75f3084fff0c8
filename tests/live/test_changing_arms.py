import json

import pytest

import ogi
from ogi.live import removed
from tests.benchmarks import service


def restored(bandit):
    return ogi.Bandit.from_json(bandit.to_json())


def with_removed_arm(**options):
    """Return a bandit whose arm "old" went with three pulls pending."""
    bandit = ogi.Bandit(["kept", "old"], seed=0, **options)
    for _ in range(3):
        bandit.choose(among=["old"])
    bandit.remove_arm("old")
    return bandit


@pytest.mark.parametrize("family", [None, "gaussian"])
@pytest.mark.parametrize("is_added_again", [False, True])
def test_late_reports_for_a_removed_arm_are_dropped(family, is_added_again):
    bandit = restored(with_removed_arm(family=family))
    if is_added_again:
        bandit.add_arm("old")
    before = bandit.summary()
    bandit.update("old", 1)
    bandit.update("old", 1, pulls=0)
    for _ in range(4):
        bandit.cancel("old")
    assert restored(bandit).summary().equals(before)
    with pytest.raises(ogi.OgiError, match="there is no arm 'never'"):
        bandit.update("never", 1)


def test_a_name_that_is_added_again_learns_from_its_own_pulls():
    bandit = with_removed_arm()
    bandit.add_arm("old")
    bandit.update(bandit.choose(among=["old"]), 1)
    assert bandit.summary().pulls[1] == 1
    for _ in range(5):  # Three are the earlier arm's.
        bandit.update("old", 1)
    assert bandit.summary().pulls[1] == 3


def test_a_removed_arm_cannot_be_chosen():
    with pytest.raises(ogi.OgiError, match="there is no arm 'old'"):
        with_removed_arm().choose(among=["old"])


def test_only_the_last_removed_names_are_kept(monkeypatch):
    monkeypatch.setattr(removed, "MOST_REMOVED", 3)
    bandit = ogi.Bandit(6)
    for arm in range(5):
        bandit.remove_arm(arm)
    assert [arm["name"] for arm in json.loads(bandit.to_json())["removed"]] == [2, 3, 4]
    with pytest.raises(ogi.OgiError, match="there is no arm 1"):
        bandit.cancel(1)


def with_counts(*arguments, **options):
    bandit = ogi.Bandit(["A", "B"], *arguments, seed=0, **options)
    bandit.update("A", 200, pulls=10_000)
    bandit.update("B", 200, pulls=10_000)
    return bandit


def new_mean(bandit, **options):
    bandit.add_arm("new", **options)
    return bandit.summary()["mean"].iloc[-1]


def test_a_new_arm_starts_near_the_others_unless_a_prior_was_given():
    assert 0.009 < new_mean(restored(with_counts())) < 0.02
    assert new_mean(ogi.Bandit(2)) == 0.5
    assert new_mean(with_counts(prior={"alpha": 1, "beta": 1})) == 0.5
    assert new_mean(with_counts(), prior={"alpha": 1, "beta": 3}) == 0.25
    assert new_mean(with_counts("greedy")) == 0.5  # Otherwise it would never be tried.


def test_a_bandit_that_an_earlier_release_saved_keeps_its_rule():
    state = json.loads(with_counts().to_json()) | {"version": 3}
    del state["starts_near_others"], state["removed"]
    assert new_mean(restored(ogi.Bandit.from_json(json.dumps(state)))) == 0.5


def test_a_new_arm_neither_takes_every_request_nor_goes_untried():
    assert 0.02 < service.with_new_arm(0, 1)[0] <= 0.5
    assert service.with_new_arm(0, 2)[1]


@pytest.mark.filterwarnings("error")
def test_a_new_arm_that_is_far_better_wins_with_no_warning():
    bandit = with_counts()
    bandit.add_arm("new")
    for step in range(3000):
        arm = bandit.choose()
        bandit.update(arm, step % (2 if arm == "new" else 50) == 0)
    assert bandit.summary().pulls[2] > 2900
