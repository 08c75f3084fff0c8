"""A verdict says which arm leads, by how much against the control, and whether to stop."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ogi.advice.answers import Answer
from ogi.advice.control import control_of
from ogi.advice.readings import refuse_doubts
from ogi.common.option_groups import VerdictOptions
from ogi.common.tables import as_records
from ogi.common.types import Floats, Integers, Mask
from ogi.common.validation import Share, validated
from ogi.common.words import listed, option
from ogi.core.families.quadrature import p_best_and_expected_loss
from ogi.inference.counts import Periods
from ogi.inference.draws import quantiles_of
from ogi.inference.joint_posterior import Posterior
from ogi.inference.sample_ratio import Mismatch, mismatch_of
from ogi.inference.trends import Trend, trends_of

_MAY_BE_ZERO = 0.02  # Below this chance of 0 or less, a mean is clearly positive.
_INTERVAL = np.array([0.025, 0.975])


@dataclass(frozen=True, kw_only=True)
class Verdict(Answer):
    """The verdict on one test. Its records are in the file's order."""

    control: int
    tolerance: float
    has_lifts: bool  # There are none if the control's mean may be 0 or less.
    gaps: Floats  # Rows of estimates and of interval ends: lifts, or else differences.
    trends: list[Trend]  # In the leader's lift over other arms.
    mismatch: Mismatch | None

    @property
    def leader(self) -> dict[str, Any]:
        """The record of the arm with the least expected loss."""
        return self.records[self.posterior.leader]

    @property
    def challenger(self) -> int:
        """The leader, or the best of the rest if the control leads."""
        losses = self.posterior.summary["expected_loss"].copy()
        losses[self.control] = np.inf
        return int(losses.argmin())

    @property
    def missing_evidence(self) -> str | None:
        """Why the data cannot compare the arms, if they cannot. Only the prior would speak."""
        counts = self.posterior.counts
        if counts.posteriors is not None:
            return None
        pulls, reward = counts.totals
        untried = [counts.names[arm] for arm in np.flatnonzero(pulls == 0)]
        if untried:
            return f"{listed(untried)} {'has' if len(untried) == 1 else 'have'} no data"
        if not counts.family.has_noise_sd and not reward.any():
            return f"no arm has had {'a success' if counts.family.is_binary else 'an event'} yet"
        if counts.family.is_binary and (reward == pulls).all():
            return "no arm has had a failure yet"
        if counts.periods and not _linked_to(self.control, counts.periods)[self.challenger]:
            pair = f"{counts.names[self.challenger]} and {counts.names[self.control]}"
            return f"{pair} never ran together, so a change over time could pass for a difference"
        return None

    @property
    def obstacles(self) -> list[str]:
        """Why the test must not stop, however small the expected loss is."""
        found = []
        if any(trend.changes_sign for trend in self.trends):
            found.append("the early periods and the late ones have different leaders")
        if self.mismatch and self._leader_with_zeros(self.mismatch) != self.posterior.leader:
            found.append("the lead goes if the missing visitors are given a reward of 0")
        return found

    @property
    def is_within_tolerance(self) -> bool:
        return bool(self.leader["expected_loss"] <= self.tolerance * abs(self.leader["mean"]))

    @property
    def decision(self) -> str:
        """Either "stop", once more data would gain little, or "continue"."""
        is_held_back = self.missing_evidence or self.obstacles
        return "stop" if self.is_within_tolerance and not is_held_back else "continue"

    def _leader_with_zeros(self, mismatch: Mismatch) -> int:
        means = self.posterior.means * mismatch.kept
        return int(means.argmin() if self.posterior.lower_is_better else means.argmax())


def judge(posterior: Posterior, request: VerdictOptions) -> Verdict:
    refuse_doubts(posterior)
    counts = posterior.counts
    tolerance = validated(request.tolerance, Share, option("tolerance"))
    control = control_of(counts.names, request.control)
    of_control = posterior.draws[:, [control]]
    has_lifts = counts.family.reward_range[0] >= 0.0 or (of_control <= 0.0).mean() < _MAY_BE_ZERO

    differences = posterior.means - posterior.means[control]
    drawn = posterior.draws - of_control
    if has_lifts:
        differences = differences / posterior.means[control]
        drawn = drawn / np.maximum(of_control, 1e-100)
    gaps = np.vstack([differences, quantiles_of(drawn, _INTERVAL)])
    gaps[1:] = [_rivals_averaged(ends, posterior.kinds, control) for ends in gaps[1:]]

    gaps[1:] = np.minimum(gaps[1], differences), np.maximum(gaps[2], differences)

    summary = posterior.summary
    pulls = counts.totals.pulls
    lift, lift_low, lift_high = gaps if has_lifts else np.full_like(gaps, np.nan)
    columns = {
        "arm": np.array(counts.names, object),
        "pulls": pulls.astype(np.int64) if (pulls % 1 == 0).all() else pulls,
        **{key: summary[key] for key in ("mean", "interval_low", "interval_high")},
        "lift": lift,
        "lift_low": lift_low,
        "lift_high": lift_high,
        "p_beats_control": _chances_of_beating(posterior, control),
        **{key: summary[key] for key in ("p_best", "expected_loss")},
    }
    return Verdict(
        posterior=posterior,
        records=as_records(columns),
        control=control,
        tolerance=tolerance,
        has_lifts=bool(has_lifts),
        gaps=gaps,
        trends=_trends(posterior),
        mismatch=None if request.uneven_split else mismatch_of(counts),
    )


def _trends(posterior: Posterior) -> list[Trend]:
    periods = posterior.effective.counts.periods
    if not periods:
        return []
    model = posterior.pooled
    return trends_of(model.family, periods, model.noise_sd, posterior.leader)


def _linked_to(arm: int, periods: Periods) -> Mask:
    """Tell which arms shared a period with this one, directly or through other arms."""
    ran = periods.totals.pulls > 0
    is_linked = np.arange(ran.shape[1]) == arm
    while True:
        grown = is_linked | ran[ran[:, is_linked].any(axis=1)].any(axis=0)
        if (grown == is_linked).all():
            return is_linked
        is_linked = grown


def _rivals_averaged(by_arm: Floats, kinds: Integers, control: int) -> Floats:
    """Give alike arms their average, except that the control is compared with itself."""
    _, kinds = np.unique(np.where(np.arange(len(kinds)) == control, -1, kinds), return_inverse=True)
    return (np.bincount(kinds, by_arm) / np.bincount(kinds))[kinds]


def _chances_of_beating(posterior: Posterior, control: int) -> Floats:
    arms = len(posterior.means)
    if arms == 2:
        chances = posterior.summary["p_best"].copy()
    elif posterior.exact:
        pairs = [posterior.exact.of_arms(np.array([arm, control])) for arm in range(arms)]
        chances = np.array([p_best_and_expected_loss(pair)[0][0] for pair in pairs])
    else:
        wins = (posterior.merits > posterior.merits[:, [control]]).sum(axis=0)
        counted_chances = (wins + 0.5) / (len(posterior.merits) + 1.0)  # It is never 0 or 1.
        chances = _rivals_averaged(counted_chances, posterior.kinds, control)
        chances = np.maximum(chances, posterior.summary["p_best"])
    chances[control] = np.nan
    return chances
