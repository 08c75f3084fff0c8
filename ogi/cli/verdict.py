"""`ogi verdict` says which arm leads, by how much, how sure that is, and whether to stop."""

import re
from functools import partial
from typing import TYPE_CHECKING, Any

from ogi.cli.answers import check_with_notes, show_for_programs
from ogi.cli.arms import File, source_of
from ogi.cli.flags import FormatOption, Plot, WithNotes, check_figure_name, with_groups
from ogi.cli.output import Format, note, progress_bar, say, show
from ogi.common.option_groups import FileOptions, JudgingOptions, PriorOptions, VerdictOptions
from ogi.common.tables import Table

if TYPE_CHECKING:
    from ogi.advice.answers import Answers
    from ogi.advice.verdict import Verdict

_HEADINGS = {
    "interval_low": "95% from",
    "interval_high": "to",
    "lift_low": "95% from",
    "lift_high": "to",
    "p_beats_control": "P(beats control)",
    "p_best": "P(best)",
    "expected_loss": "expected loss",
}


@with_groups
def verdict(
    file: File,
    *,
    request: VerdictOptions,
    judging: JudgingOptions,
    plot: Plot = None,
    form: FormatOption = Format.table,
    with_notes: WithNotes = False,
    prior: PriorOptions,
    file_options: FileOptions,
) -> None:
    """Say which arm leads, by how much against the control, and whether the test may stop.

    It reads the same files as ogi next, under the same model.
    """
    from ogi.advice.verdict import verdicts
    from ogi.advice.verdict_words import sentences

    check_figure_name(plot)
    check_with_notes(with_notes, form)
    with progress_bar("judging", wait=True) as progress:
        answers = verdicts(source_of(file), request, judging, file_options, prior, progress)
    if plot:
        from ogi.advice.verdict_figure import verdict_figure
        from ogi.common.plots.canvas import draw_to

        draw_to(plot, partial(verdict_figure, answers))
    if form is Format.table:
        _show_for_reading(answers)
        return

    table = _table(answers.joined(lambda one: one.records), next(iter(answers.by_test.values())))
    extras = {
        "decision": answers.each(lambda one: one.decision),
        "leader": answers.each(lambda one: one.leader["arm"]),
    }
    for test, one in answers.by_test.items():
        if not with_notes:
            note(answers.with_test_name(test, " ".join(sentences(one))))
    show_for_programs(answers, table, form, extras if with_notes else None)


def _show_for_reading(answers: "Answers[Verdict]") -> None:
    from ogi.advice.verdict_words import sentences

    for test, one in answers.by_test.items():
        if answers.heading:
            say(f"{answers.heading} {test}")
        say("\n".join(sentences(one)) + "\n")
        show(_table(one.records, one), Format.table)
        say()
        for text in one.assumptions:
            say(f"{text}.")
        if answers.heading:
            say()
    say(f"{answers.what_was_read}.")
    for text in answers.warnings:
        note(text)


def _table(records: list[dict[str, Any]], example: "Verdict") -> Table:
    from ogi.advice.verdict_words import mean_style

    of_means = mean_style(example)
    of_losses = re.sub(r"\d+", lambda digits: str(int(digits[0]) + 1), of_means)
    styles = dict.fromkeys(["mean", "interval_low", "interval_high"], of_means)
    styles |= dict.fromkeys(["lift", "lift_low", "lift_high", "p_beats_control", "p_best"], ".1%")
    return Table(records, _HEADINGS, styles | {"expected_loss": of_losses})
