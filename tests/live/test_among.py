import numpy as np
import pytest

import ogi
from ogi.core.policies.registry import POLICIES

QUICK = ("ogi", "thompson")
NAMES = [
    pytest.param(name, marks=() if name in QUICK else pytest.mark.slow)
    for name in POLICIES
    if name not in ("ids", "optimal")
]


@pytest.mark.parametrize("name", NAMES)
def test_listing_every_arm_changes_no_choice_and_other_lists_are_honoured(name):
    plain, listing = (ogi.Bandit(5, name, horizon=400, seed=0) for _ in range(2))
    rng = np.random.default_rng(0)
    for step in range(300):
        if step % 3:
            arm = plain.choose()
            assert listing.choose(among={4, 3, 2, 1, 0}) == arm
        else:
            among = rng.choice(5, rng.integers(1, 5)).tolist()
            arm = plain.choose(among)
            assert listing.choose(reversed(among)) == arm
            assert arm in among
        reward = rng.random() < 0.1 + 0.15 * arm
        plain.update(arm, reward)
        listing.update(arm, reward)


@pytest.mark.parametrize("name", QUICK)
def test_the_best_available_arm_is_chosen_and_the_others_keep_their_counts(name):
    bandit = ogi.Bandit(["mug", "cap", "pen"], name, seed=0)
    for arm, total in {"mug": 100, "cap": 500, "pen": 900}.items():
        bandit.update(arm, total, pulls=1000)
    assert {bandit.choose(among=["mug", "cap"]) for _ in range(20)} == {"cap"}
    assert bandit.choose() == "pen"


@pytest.mark.parametrize(
    ("among", "cause"),
    [([], "at least one"), ("A", "a list"), (3, "a list"), (["A", "C"], "no arm 'C'")],
)
def test_a_bad_list_changes_nothing(among, cause):
    bandit = ogi.Bandit(["A", "B"])
    before = bandit.to_json()
    with pytest.raises(ogi.OgiError, match=cause):
        bandit.choose(among)
    assert bandit.to_json() == before


@pytest.mark.slow
def test_ids_says_that_it_needs_every_arm():
    with pytest.raises(ogi.OgiError, match="takes no `among`"):
        ogi.Bandit(3, "ids").choose([0, 1])
