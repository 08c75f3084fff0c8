"""Rules that adjust a split, or make one without a policy."""

from collections import defaultdict

import numpy as np

from ogi.common.types import Floats, Integers


def top_two_shares(chances: Floats) -> Floats:
    """Return how often each arm is the leader or the challenger of top-two Thompson sampling."""
    if len(chances) == 1:
        return np.ones(1)
    chances = np.maximum(chances, 1e-100)
    odds = chances / _sums_of_others(chances)
    shares = chances * (1.0 + _sums_of_others(odds))
    return shares / shares.sum()


def _sums_of_others(values: Floats) -> Floats:
    """The greatest value is not subtracted from the total, since nothing might be left."""
    others = values.sum() - values
    others[values.argmax()] = np.delete(values, values.argmax()).sum()
    return others


def in_whole_pulls(shares: Floats, batch: int, least: int) -> Integers:
    """Round shares to pulls that sum to the batch, after raising the small ones to the least."""
    wanted = shares * batch
    is_raised = np.zeros(len(shares), bool)
    while (wanted < least - 1e-9).any():
        is_raised |= wanted < least
        rest = batch - least * is_raised.sum()
        wanted = np.where(is_raised, least, shares * rest / max(shares[~is_raised].sum(), 1e-300))
    pulls = np.floor(wanted + 1e-9).astype(np.int64)
    by_remainder = np.argsort(pulls - wanted, kind="stable")
    pulls[by_remainder[: batch - pulls.sum()]] += 1
    return pulls


def overlapping(pulls: Integers, leaders: Integers) -> Integers:
    """Move pulls to the leader, and to any arms just like it, until no arm has more.

    An arm that runs alone cannot be told from its period's level, so its pulls teach little.
    """
    pulls = pulls.copy()
    sharing = list(leaders)
    for arm in np.argsort(-pulls, kind="stable"):
        if arm not in leaders and pulls[arm] * len(sharing) > pulls[sharing].sum():
            sharing.append(arm)
    _share_equally(pulls, sharing)
    return pulls


def evened(pulls: Integers, kinds: Integers, tie_breaks: Floats) -> Integers:
    """Have arms of one kind share their pulls equally. The tie-breaks place the odd ones."""
    alike = defaultdict(list)
    for arm in np.argsort(tie_breaks):
        alike[kinds[arm]].append(arm)
    pulls = pulls.copy()
    for arms in alike.values():
        _share_equally(pulls, arms)
    return pulls


def _share_equally(pulls: Integers, arms: list[int]) -> None:
    each, odd = divmod(pulls[arms].sum(), len(arms))
    pulls[arms] = each
    pulls[arms[:odd]] += 1
