"""`ogi next` and `ogi verdict` for Python."""

from __future__ import annotations

from dataclasses import fields
from functools import partial
from os import PathLike
from typing import Any

import pandas as pd

from ogi.advice.answers import Answers, answered
from ogi.advice.split import advise
from ogi.advice.verdict import judge
from ogi.advice.verdict_words import sentences
from ogi.common.errors import as_labels, refuse_unknown, warn
from ogi.common.option_groups import ModelOptions, SplitOptions, VerdictOptions
from ogi.common.public import public
from ogi.common.validation import validated


@public
def next_batch(
    path_or_dataframe: str | PathLike[str] | pd.DataFrame,
    batch: int,
    remaining: int | None = None,
    *,
    plot: str | PathLike[str] | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Split the coming batch of pulls among the arms, given their counts so far.

    Args:
        path_or_dataframe: The counts, in any layout that `ogi next` reads.
        batch: The pulls to split.
        remaining: Every pull still to come, this batch included. By default, as many follow it as
            came before.
        plot: A file to draw the split in.
        options: Any flag of `ogi next --help`, as a keyword. Examples are `min_share=0.1`,
            `goal="winner"`, `policy="thompson"`, `lower_is_better=True`, `by="test"`, `top=5`,
            `rehearse=True`, `seed=1`, `prior_alpha=3` and `skip=["A"]`.

    Returns:
        A row for each arm, with `arm`, `pulls_next`, `mean`, `interval_low`, `interval_high`,
        `p_best`, `expected_loss` and `share`. Its `attrs` hold what was read and assumed, as
        "notes", and any "rehearsal".

    Example:
        >>> counts = {"variant": ["A", "B"], "clicks": [120, 141], "impressions": [4000, 4100]}
        >>> next_batch(counts, 1000, remaining=1000)["pulls_next"].tolist()
        [1000, 0]
    """
    options |= {"batch": batch, "remaining": remaining}
    request, model = _grouped("next_batch", SplitOptions, options)
    advice = advise(path_or_dataframe, request, model)
    frame = _frame(advice, plot)
    if request.rehearse:
        frame.attrs["rehearsal"] = advice.joined("rehearsal")
    return frame


@public
def verdict(
    path_or_dataframe: str | PathLike[str] | pd.DataFrame,
    control: str | int | None = None,
    tolerance: float = 0.01,
    *,
    plot: str | PathLike[str] | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Say which arm leads, by how much against the control, and whether the test may stop.

    Args:
        path_or_dataframe: The counts, in any layout that `ogi next` reads.
        control: The arm to compare with. By default it is one with a name such as "control",
            "ctrl", "baseline" or "original", or else the first.
        tolerance: The test may stop once the leader's expected loss is this share of its mean.
        plot: A file to draw the lifts in.
        options: Any flag of `ogi verdict --help`, as a keyword, such as `lower_is_better=True`.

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
    options |= {"control": control, "tolerance": tolerance}
    request, model = _grouped("verdict", VerdictOptions, options)
    answers = answered(path_or_dataframe, model, partial(judge, request=request))
    frame = _frame(answers, plot)
    frame.attrs["decision"] = answers.each(lambda one: one.decision)
    frame.attrs["leader"] = answers.each(lambda one: one.leader["arm"])
    frame.attrs["sentences"] = answers.each(lambda one: " ".join(sentences(one)))
    return frame


def _frame(answers: Answers[Any], plot: Any) -> pd.DataFrame:
    if plot is not None:
        from ogi.advice.figures import draw_answers

        draw_answers(answers, plot)
    warn(*answers.warnings)
    frame = pd.DataFrame(answers.joined("records"))
    frame.attrs["notes"] = answers.notes
    return frame


def _grouped(function: str, own_group: Any, keywords: dict[str, Any]) -> tuple[Any, ModelOptions]:
    """Sort keywords into the command's own options, and those of the model."""
    own_names = [field.name for field in fields(own_group)]
    known = [*own_names, *vars(ModelOptions())]
    refuse_unknown(keywords, known, f"{function} has no argument '{{}}'")
    given = {name: value for name, value in keywords.items() if value is not None}
    for name in given.keys() & {"skip", "by", "segment"}:
        given[name] = as_labels(given[name])
    if "control" in given:
        given["control"] = str(given["control"])
    own = {name: given.pop(name) for name in own_names if name in given}
    return validated(own, own_group), validated(given, ModelOptions)
