"""These are `ogi next` and `ogi verdict` for Python."""

from __future__ import annotations

from functools import partial
from os import PathLike
from typing import Any

import pandas as pd

from ogi.advice.split import advise
from ogi.advice.verdict import verdicts
from ogi.advice.verdict_words import sentences
from ogi.common.errors import as_labels, public, refuse_unknown, warn
from ogi.common.option_groups import (
    FileOptions,
    JudgingOptions,
    PriorOptions,
    SplitOptions,
    VerdictOptions,
)
from ogi.common.validation import validated


@public
def next_batch(
    path_or_dataframe: str | PathLike[str] | pd.DataFrame,
    batch: int,
    remaining: int | None = None,
    *,
    policy: str = "finite_horizon",
    min_share: float = 0.0,
    lower_is_better: bool = False,
    by: str | None = None,
    top: int | None = None,
    rehearse: bool = False,
    seed: int = 0,
    goal: str = "reward",
    **flags: Any,
) -> pd.DataFrame:
    """Split the coming batch of pulls among the arms, given their counts so far.

    Args:
        path_or_dataframe: The counts, in any layout that `ogi next` reads.
        batch: The pulls to split.
        remaining: Every pull still to come, this batch included. By default, as many follow it as
            came before.
        policy: The name of a built-in policy.
        min_share: The least share of the batch that each arm gets.
        lower_is_better: For costs, errors and the like.
        by: A column that tells many tests apart. Each gets a batch of its own.
        top: Return only this many arms of each test.
        rehearse: Also simulate the remaining pulls.
        seed: Breaks ties.
        goal: "reward" earns the most, and "winner" finds the best arm soonest.
        flags: Other flags of the command, as in `prior_alpha=3`, `cumulative=True`,
            `trials_column="Seen"`, `skip=["A"]` or `plot="split.png"`.

    Returns:
        A row for each arm, with `arm`, `pulls_next`, `mean`, `interval_low`, `interval_high`,
        `p_best`, `expected_loss` and `share`. Its `attrs` hold what was read and assumed, as
        "notes", and any "rehearsal".

    Example:
        >>> counts = {"variant": ["A", "B"], "clicks": [120, 141], "impressions": [4000, 4100]}
        >>> next_batch(counts, 1000, remaining=1000)["pulls_next"].tolist()
        [1000, 0]
    """
    request = SplitOptions(
        batch=batch,
        remaining=remaining,
        policy=policy,
        min_share=min_share,
        goal=goal,
        top=top,
        rehearse=rehearse,
        seed=seed,
    )
    judging = JudgingOptions(lower_is_better=lower_is_better, by=by)
    plot = flags.pop("plot", None)
    advice = advise(path_or_dataframe, request, judging, *_grouped("next_batch", flags))
    if plot is not None:
        from ogi.advice.figures import advice_figure
        from ogi.common.plots.canvas import draw_to

        draw_to(plot, partial(advice_figure, advice))
    warn(*advice.warnings)
    frame = pd.DataFrame(advice.joined(lambda decision: decision.records))
    frame.attrs["notes"] = advice.notes
    if rehearse:
        frame.attrs["rehearsal"] = advice.joined(lambda decision: decision.rehearsal)
    return frame


@public
def verdict(
    path_or_dataframe: str | PathLike[str] | pd.DataFrame,
    control: str | None = None,
    tolerance: float = 0.01,
    *,
    lower_is_better: bool = False,
    by: str | None = None,
    **flags: Any,
) -> pd.DataFrame:
    """Say which arm leads, by how much against the control, and whether the test may stop.

    Args:
        path_or_dataframe: The counts, in any layout that `ogi next` reads.
        control: The arm to compare with. By default it is one named "control", or else the first.
        tolerance: The test may stop once the leader's expected loss is this share of its mean.
        lower_is_better: For costs, errors and the like.
        by: A column that tells many tests apart.
        flags: Other flags of the command, as in `next_batch`.

    Returns:
        A row for each arm, with `arm`, `pulls`, `mean`, `interval_low`, `interval_high`, `lift`,
        `lift_low`, `lift_high`, `p_beats_control`, `p_best` and `expected_loss`. Its `attrs` hold
        the "decision", the "leader", the "sentences" and the "notes". With `by`, each of the first
        three is a dict by test.

    Example:
        >>> counts = {"variant": ["A", "B"], "clicks": [120, 190], "impressions": [4000, 4100]}
        >>> result = verdict(counts)
        >>> result.attrs["decision"], result.attrs["leader"]
        ('stop', 'B')
    """
    request = VerdictOptions(control=control, tolerance=tolerance)
    judging = JudgingOptions(lower_is_better=lower_is_better, by=by)
    plot = flags.pop("plot", None)
    answers = verdicts(path_or_dataframe, request, judging, *_grouped("verdict", flags))
    if plot is not None:
        from ogi.advice.figures import verdict_figure
        from ogi.common.plots.canvas import draw_to

        draw_to(plot, partial(verdict_figure, answers))
    warn(*answers.warnings)
    frame = pd.DataFrame(answers.joined(lambda one: one.records))
    frame.attrs = {
        "decision": answers.each(lambda one: one.decision),
        "leader": answers.each(lambda one: one.leader["arm"]),
        "sentences": answers.each(lambda one: " ".join(sentences(one))),
        "notes": answers.notes,
    }
    return frame


def _grouped(function: str, keywords: dict[str, Any]) -> tuple[FileOptions, PriorOptions]:
    """Sort a function's other keywords into the options of the file and those of the prior."""
    of_file = vars(FileOptions()).keys()
    of_prior = vars(PriorOptions()).keys()
    refuse_unknown(keywords, [*of_file, *of_prior], f"{function} has no argument '{{}}'")
    given = {name: value for name, value in keywords.items() if value is not None}
    if "skip" in given:
        given["skip"] = as_labels(given["skip"])
    file_options = validated({name: given[name] for name in of_file & given.keys()}, FileOptions)
    prior = validated({name: given[name] for name in of_prior & given.keys()}, PriorOptions)
    return file_options, prior
