"""`ogi verdict` judges a test."""

import re
from functools import partial
from typing import TYPE_CHECKING, Any

from ogi.cli.answers import HEADINGS, File, check_with_notes, draw, show_records, source_of
from ogi.cli.flags import FormatOption, Plot, WithNotes, with_groups
from ogi.cli.output import Format, note, progress_bar, say, show
from ogi.common.option_groups import ModelOptions, VerdictOptions
from ogi.common.tables import Table

if TYPE_CHECKING:
    from ogi.advice.answers import Answers
    from ogi.advice.verdict import Verdict


@with_groups
def verdict(
    file: File,
    *,
    request: VerdictOptions,
    plot: Plot = None,
    form: FormatOption = Format.table,
    with_notes: WithNotes = False,
    model: ModelOptions,
) -> None:
    """Say which arm leads, by how much against the control, and whether the test may stop.

    It reads the same files as ogi next, under the same model.
    """
    from ogi.advice.answers import answered
    from ogi.advice.verdict import judge
    from ogi.advice.verdict_words import sentences

    check_with_notes(with_notes, form)
    with progress_bar("judging", transient=True) as progress:
        answers = answered(source_of(file), model, partial(judge, request=request), progress)
    draw(answers, plot)
    if form is Format.table:
        _show_verdicts(answers)
        return

    table = _table(answers.joined("records"), answers.first)
    extras = {
        "decision": answers.each(lambda one: one.decision),
        "leader": answers.each(lambda one: one.leader["arm"]),
    }
    for test, one in answers.by_test.items():
        if not with_notes:
            note(answers.with_test_name(test, " ".join(sentences(one))))
    show_records(answers, table, form, with_notes, extras)


def _show_verdicts(answers: "Answers[Verdict]") -> None:
    from ogi.advice.verdict_words import sentences

    for test, one in answers.by_test.items():
        if test:
            say(answers.title_of(test))
        say("\n".join(sentences(one)) + "\n")
        show(_table(one.records, one), Format.table)
        say()
        for text in one.assumptions:
            say(f"{text}.")
        if test:
            say()
    say(f"{answers.what_was_read}.")
    note(*answers.warnings)


def _table(records: list[dict[str, Any]], example: "Verdict") -> Table:
    from ogi.advice.verdict_words import mean_style

    of_means = mean_style(example)
    of_losses = re.sub(r"\d+", lambda digits: str(int(digits[0]) + 1), of_means)
    styles = dict.fromkeys(["mean", "interval_low", "interval_high"], of_means)
    styles |= dict.fromkeys(["lift", "lift_low", "lift_high", "p_beats_control", "p_best"], ".1%")
    return Table(records, HEADINGS, styles | {"expected_loss": of_losses})
