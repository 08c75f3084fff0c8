"""Tell whether a file's rows may be running totals, so that ogi can ask."""

import numpy as np
import pandas as pd
from scipy import special

from ogi.common.types import Floats, Integers
from ogi.core.posteriors import Totals
from ogi.counts.rows import Rows, sum_by
from ogi.counts.spreads import sds_of_rows

_MOSTLY = 0.75
_LEVEL = 0.01


def look_like_running_totals(rows: Rows, moments: Integers) -> bool:
    """No arm's pulls may fall, over 3 or more periods. Then they double, or the rates hardly move.

    Rows of one arm at one time have the same number in `moments`. The pulls that must double are
    those of all the arms, since under an adaptive split one arm's may while the others drop out.
    """
    firsts = np.unique(moments, return_index=True)[1]
    totals = sum_by(moments, rows.totals)
    pulls, reward = totals
    arms = rows.arms[firsts]
    times = _times(rows, firsts)
    order = np.lexsort((pulls, times, arms))
    is_step = np.diff(arms[order]) == 0
    before, after = order[:-1][is_step], order[1:][is_step]
    if np.bincount(arms).max() < 3 or (pulls[after] < pulls[before]).any():
        return False

    by_test = pd.Series(times).groupby(rows.groups()[firsts])
    first, last = (pulls[times == by_test.transform(end)].sum() for end in ("min", "max"))
    keeps_growing = (pulls[after] > pulls[before]).mean() > _MOSTLY
    if last >= 2.0 * first:  # A refund may lower a running reward, and a mean need not rise.
        reward_grows = (abs(reward[after]) >= abs(reward[before])).all()
        return bool(keeps_growing or "mean" in rows.values or reward_grows)
    averages = reward / np.maximum(pulls, 1e-300)
    variances = _variances_of_averages(rows, moments, totals)
    changes = averages[after] - averages[before]
    return bool(keeps_growing) and _are_too_smooth(changes, variances[after] + variances[before])


def _times(rows: Rows, firsts: Integers) -> Floats | Integers:
    """Return the times of these rows. With no periods, an arm's rows follow one another."""
    if rows.times is not None:
        return rows.times[firsts]
    if "period" in rows.roles.positions:  # They are pooled, so their dates have not been read.
        return rows.column("period").codes()[firsts]
    arms = pd.Series(rows.arms[firsts])
    return np.asarray(arms.groupby(arms).cumcount())


def _variances_of_averages(rows: Rows, moments: Integers, totals: Totals) -> Floats:
    """Return them as they would be if each period stood alone. They are 0 if the sd is unknown."""
    family = rows.roles.family
    pulls = np.maximum(totals.pulls, 1e-300)
    if not family.has_noise_sd:
        return family.link.variance(np.clip(totals.reward / pulls, *family.reward_range)) / pulls
    sds = sds_of_rows(rows)
    if sds is None:
        return np.zeros(len(pulls))
    return np.bincount(moments, rows.totals.pulls * sds**2) / pulls / pulls


def _are_too_smooth(changes: Floats, variances: Floats) -> bool:
    """Tell whether averages change less than chance would change those of separate periods."""
    tells = variances > 0.0
    if not tells.any():
        return False
    worth = 2.0 / 3.0  # Of a degree of freedom, since successive changes are correlated.
    chi_squared = (changes[tells] ** 2 / variances[tells]).sum()
    return bool(special.chdtr(worth * tells.sum(), worth * chi_squared) < _LEVEL)
