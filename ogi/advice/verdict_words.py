"""Put a verdict in sentences that can be pasted into a message."""

import math

import numpy as np

from ogi.advice.verdict import Verdict
from ogi.common.tables import style_for
from ogi.common.types import Floats
from ogi.common.words import counted, option
from ogi.inference.trends import Half, Trend

_SURE = 0.95
_CLEAR_ERRORS = 2.0


def mean_style(verdict: Verdict) -> str:
    """Return the format of a mean. Rates are percentages, and digits follow the intervals."""
    width = min(record["interval_high"] - record["interval_low"] for record in verdict.records)
    largest = max(abs(record["mean"]) for record in verdict.records)
    if verdict.posterior.counts.family.is_binary:
        digits = np.clip(1 - math.floor(math.log10(max(100.0 * width, 1e-9))), 1, 8)
        return f".{digits}%"
    return style_for(width, largest)


def chance_words(chance: float) -> str:
    """Write a probability without rounding it to a certainty."""
    if chance > 0.999:
        return "over 99.9%"
    if chance < 0.001:
        return "under 0.1%"
    return f"{chance:.0%}" if 0.015 < chance < 0.985 else f"{chance:.1%}"


def sentences(verdict: Verdict) -> list[str]:
    """Say who leads and by how much, how sure that is, whether to stop, and any caution."""
    if len(verdict.records) == 1:
        return [f"{verdict.leader['arm']} is the only arm, so there is nothing to compare it with."]
    if verdict.missing_evidence:
        return ["The arms cannot be compared yet.", f"Continue: {verdict.missing_evidence}."]
    words = [_comparison(verdict), _certainty(verdict), *_trend_sentences(verdict)]
    words += [*_mismatch_sentences(verdict), _advice(verdict)]
    cautions = _cautions(verdict)
    if cautions:
        words.append(f"Caution: {'; '.join(cautions)}.")
    return words


def _may_be_equal(verdict: Verdict) -> bool:
    _, low, high = verdict.gaps[:, verdict.challenger]
    return bool(low <= 0.0 <= high)


def _cautions(verdict: Verdict) -> list[str]:
    counts = verdict.posterior.counts
    cautions = []
    if counts.days and counts.days < 7:
        cautions.append(
            f"the test has run for {counted(counts.days, 'day')}, which is under a week"
        )
    if counts.periods:
        ran = counts.periods.totals.pulls > 0
        for arm in dict.fromkeys([verdict.posterior.leader, verdict.control]):
            idle = int(ran[::-1, arm].argmax())
            if idle:
                cautions.append(f"{counts.names[arm]} last ran {counted(idle, 'period')} ago")
    return cautions


def _comparison(verdict: Verdict) -> str:
    """Compare the leader with the control, or with the next best if the control leads."""
    leader = verdict.leader
    other = verdict.records[verdict.control]
    gaps = verdict.gaps[:, verdict.challenger]
    has_lift = verdict.has_lifts
    if leader is other:
        other = verdict.records[verdict.challenger]
        gaps, has_lift = _controls_gaps(verdict)
    style = "z" + mean_style(verdict)
    gap, low, high = (format(value, "+z.1%" if has_lift else f"+{style}") for value in gaps)
    doubt = ", which includes no difference" if _may_be_equal(verdict) else ""
    way = "less" if verdict.posterior.lower_is_better else "more"
    return (
        f"{leader['arm']} leads in {verdict.posterior.counts.measure}, where {way} is better: "
        f"{leader['mean']:{style}} against {other['mean']:{style}} for {other['arm']}, "
        f"a {'lift' if has_lift else 'difference'} of {gap} (95% interval {low} to {high}{doubt})."
    )


def _controls_gaps(verdict: Verdict) -> tuple[Floats, bool]:
    """Return the control's lift over the next best with its interval, or else its difference."""
    gaps = verdict.gaps[[0, 2, 1], verdict.challenger]
    if not verdict.has_lifts:
        return -gaps, False
    if gaps.min() > -1.0:
        return 1.0 / (1.0 + gaps) - 1.0, True
    return -gaps * verdict.leader["mean"], False  # The other's mean may be 0 or less.


def _certainty(verdict: Verdict) -> str:
    leader = verdict.leader
    control = verdict.records[verdict.control]
    words = f"The chance that {leader['arm']} is best is {chance_words(leader['p_best'])}"
    if leader is control or len(verdict.records) == 2:
        return f"{words}."
    beats = chance_words(verdict.records[verdict.challenger]["p_beats_control"])
    return f"{words}, and that it beats {control['arm']} is {beats}."


def _advice(verdict: Verdict) -> str:
    leader = verdict.leader
    loss = leader["expected_loss"] / max(abs(leader["mean"]), 1e-300)
    share = f"{loss:.2%}"
    if loss < 1e-4:
        share = "under 0.01%"
    elif loss > 1.0:
        share = "more than all"
    cost = f"settling on {leader['arm']} now would lose {share} of its mean on average"
    tolerance = f"the tolerance of {100.0 * verdict.tolerance:.6g}%"
    if verdict.obstacles:
        return f"Continue: {', and '.join(verdict.obstacles)}."
    if not verdict.is_within_tolerance:
        return f"Continue: {cost}, which is above {tolerance}."
    caution = ""
    if leader["p_best"] < _SURE or _may_be_equal(verdict):
        caution = ", though it is not shown to be the best"
    elif any(_may_not_last(trend) for trend in verdict.trends):
        caution = ", though its lead is not shown to last"
    return f"You may stop: {cost}, which is within {tolerance}{caution}."


def _may_not_last(trend: Trend) -> bool:
    return abs(trend.late.lead) < _CLEAR_ERRORS * trend.late.se


def _trend_sentences(verdict: Verdict) -> list[str]:
    """Give the early lift and the late one, for the trend that matters most."""
    if not verdict.trends:
        return []
    trend = max(
        verdict.trends,
        key=lambda one: (one.changes_sign, _may_not_last(one), one.rival == verdict.control),
    )

    def lift(half: Half) -> str:
        first, last = half.periods
        when = f"in {first}" if first == last else f"from {first} to {last}"
        if verdict.has_lifts and half.rival > 0.0:
            return f"{half.lead / half.rival:+z.1%} {when}"
        return f"a difference of {half.lead:+z{mean_style(verdict)}} {when}"

    pair = f"{verdict.leader['arm']} over {verdict.records[trend.rival]['arm']}"
    return [
        f"The lift of {pair} changes over time: it is {lift(trend.early)}, and {lift(trend.late)}.",
        "The cause may be a novelty that wears off, which the late periods show truly, or late "
        "conversions: if they come later for one arm, the late periods mislead.",
    ]


def _mismatch_sentences(verdict: Verdict) -> list[str]:
    if not verdict.mismatch:
        return []
    smallest, largest, kept = verdict.mismatch
    names = verdict.posterior.counts.names
    return [
        "The split is near to even, but too uneven for chance (a sample ratio mismatch): "
        f"{names[smallest]} has {1.0 - kept[smallest]:.1%} fewer visitors than {names[largest]}.",
        f"Find out how they were lost, or use {option('uneven_split', True)} if that was meant.",
    ]
