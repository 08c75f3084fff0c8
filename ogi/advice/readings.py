"""The readings of a column that is in doubt, and the question that asks the user to choose."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ogi.advice.control import control_of
from ogi.common.errors import OgiError
from ogi.common.words import listed, option
from ogi.inference.breakdowns import FEW_VALUES, Doubt
from ogi.inference.joint_posterior import Posterior


class Readings(NamedTuple):
    """The posterior under each meaning that a column may have."""

    pooled: Posterior
    within: Posterior
    by_value: dict[str, Posterior]  # It is empty if the values are too many to be tests.


def readings_of(posterior: Posterior, doubt: Doubt) -> Readings:
    counts = posterior.counts
    assert counts.units
    labels, values = counts.units.breakdowns[doubt.heading]
    pooled = replace(counts, reading=counts.reading._replace(pools_plainly=True))
    within = replace(counts, reading=counts.reading._replace(segments=(doubt.heading,)))
    has_pulls = counts.units.totals.pulls > 0
    first, second = (values[has_pulls & (counts.units.arms == arm)] for arm in doubt.arms)
    shared = np.intersect1d(first, second)
    by_value = {
        labels[value]: posterior.of(counts.of_rows(values == value))
        for value in (shared if len(shared) <= FEW_VALUES else [])
    }
    return Readings(posterior.of(pooled), posterior.of(within), by_value)


def refuse_doubts(posterior: Posterior) -> None:
    """Ask what a column means, if the decision hangs on that."""
    if posterior.effective.doubts:
        questions = [_question(posterior, doubt) for doubt in posterior.effective.doubts]
        raise OgiError("\n".join(questions))


def doubt_warning(doubt: Doubt) -> str:
    flags = [
        f"{option('segment', doubt.heading)} if it was fixed before the assignment",
        f"{option('no_segments', True)} if it came after",
    ]
    if doubt.is_opposed:
        flags.append(f"{option('by', doubt.heading)} if it tells tests or metrics apart")
    return (
        f"the split depends on what '{doubt.heading}' means, so it is the average over the "
        f"readings. Settle it with {', or '.join(flags)}"
    )


def _question(posterior: Posterior, doubt: Doubt) -> str:
    readings = readings_of(posterior, doubt)
    names = [posterior.counts.names[arm] for arm in sorted(doubt.arms)]
    place = control_of(names, None)
    base, other = sorted(doubt.arms)[place], sorted(doubt.arms)[1 - place]

    def lift(reading: Posterior) -> str:
        means = reading.means
        if means[base] > 0.0:
            return f"{means[other] / means[base] - 1.0:+z.0%}"
        return f"a difference of {means[other] - means[base]:+.3g}"

    heading = doubt.heading
    lines = [
        f"the result depends on what the column '{heading}' means, and the file cannot tell. "
        f"The lift of {names[1 - place]} over {names[place]} is",
        f"  {lift(readings.pooled)} if it came after the assignment, like a bounce or a plan that "
        f"was chosen: use {option('no_segments', True)}",
        f"  {lift(readings.within)} if it was fixed before the assignment, like a device or a "
        f"country: use {option('segment', heading)}",
    ]
    if readings.by_value:
        lifts = [f"{lift(one)} for {label!r}" for label, one in readings.by_value.items()]
        lines.append(
            f"  {listed(lifts)} if it tells several tests or metrics apart: "
            f"use {option('by', heading)}"
        )
    return "\n".join(lines)
