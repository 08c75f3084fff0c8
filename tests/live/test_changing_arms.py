import json

import pytest

import ogi
from ogi.live import removed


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
