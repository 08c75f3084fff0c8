"""`ogi next`, `ogi verdict` and `ogi index arms`: the commands that read a file of arms."""

import json
import re
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from ogi.cli.flags import FormatOption, Plot, Seed, WithNotes, flag, with_groups
from ogi.cli.output import Format, note, progress_bar, say, show
from ogi.common.errors import OgiError
from ogi.common.option_groups import IndexOptions, ModelOptions, SplitOptions, VerdictOptions
from ogi.common.tables import Table, style_for

if TYPE_CHECKING:
    from ogi.advice.answers import Answers
    from ogi.advice.split import Advice
    from ogi.advice.verdict import Verdict


File = Annotated[
    Path,
    Argument(metavar="FILE", help="A CSV file or a workbook of counts, or - for standard input."),
]
_IN_REWARDS = (
    "mean",
    "sd",
    "interval_low",
    "interval_high",
    "index",
    "lower",
    "upper",
    "expected_loss",
)
_HEADINGS = {
    "lift_low": "95% from",
    "lift_high": "to",
    "p_beats_control": "P(beats control)",
    "interval_low": "95% from",
    "interval_high": "to",
    "p_best": "P(best)",
    "pulls_next": "next pulls",
    "expected_loss": "expected loss",
}


@with_groups
def split_next(
    file: File,
    *,
    request: SplitOptions,
    plot: Plot = None,
    form: FormatOption = Format.table,
    with_notes: WithNotes = False,
    model: ModelOptions,
) -> None:
    """Split the coming batch of traffic among the arms in a file of counts.

    The split follows the finite-horizon index. The prior is fitted to the file, unless prior flags
    give one. If the file has dates, arms are compared within each of them.
    """
    from ogi.advice.split import advise

    _check_with_notes(with_notes, form)
    with progress_bar("splitting", transient=True) as progress:
        advice = advise(_source_of(file), request, model, progress)
    _draw(advice, plot)
    if form is Format.table:
        _show_split(advice)
        return
    extras = {"rehearsal": advice.joined("rehearsal")} if request.rehearse else {}
    _show_records(advice, _arms_table(advice.joined("records")), form, with_notes, extras)
    for test, decision in advice.by_test.items():
        note(*(advice.with_test_name(test, _gain_words(gain)) for gain in decision.rehearsal))


def _show_split(advice: "Advice") -> None:
    say(f"{advice.what_was_read}.")
    note(*advice.warnings)
    for test, decision in advice.by_test.items():
        if test:
            say(f"\n{advice.title_of(test)}")
        for text in decision.assumptions:
            say(f"{text}.")
        say()
        show(_arms_table(decision.records), Format.table)
        for gain in decision.rehearsal:
            say(_gain_words(gain))
    say("\nSend the next pulls in these shares. They are no ranking: ogi verdict judges the arms.")


def _gain_words(gain: dict[str, Any]) -> str:
    style = "z," + style_for(gain["high"] - gain["low"], abs(gain["gain"]))
    interval = f"95% from {gain['low']:{style}} to {gain['high']:{style}}"
    return (
        f"Expected gain over {gain['over']}: "
        f"{gain['gain']:{style}} ({interval}, in {gain['runs']:,} rehearsals)."
    )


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

    _check_with_notes(with_notes, form)
    with progress_bar("judging", transient=True) as progress:
        answers = answered(_source_of(file), model, partial(judge, request=request), progress)
    _draw(answers, plot)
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
    _show_records(answers, table, form, with_notes, extras)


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
    return Table(records, _HEADINGS, styles | {"expected_loss": of_losses})


def _draw(answers: "Answers[Any]", plot: Path | None) -> None:
    if plot:
        from ogi.advice.figures import draw_answers

        draw_answers(answers, plot)


def _check_with_notes(with_notes: bool, form: Format) -> None:
    """Refuse to put notes in a format that has no place for them."""
    if with_notes and form is not Format.json:
        raise OgiError(
            "--with-notes goes with --format json; other formats' notes go to standard error"
        )


def _show_records(
    answers: "Answers[Any]", table: Table, form: Format, with_notes: bool, extras: dict[str, Any]
) -> None:
    """Print the records alone, or in a JSON object with the extras and the notes."""
    if with_notes:
        content = extras | {"arms": json.loads(table.json()), "notes": answers.notes}
        say(json.dumps(content, indent=1))
    else:
        note(*answers.notes)
        show(table, form)


def _source_of(file: Path) -> Any:
    """Return the path, or standard input if it is a dash."""
    return sys.stdin.buffer if str(file) == "-" else file


@with_groups
def arms(
    file: File,
    *,
    batch: Annotated[
        int | None, flag("N", "Split the coming N pulls among the arms.", "--next")
    ] = None,
    index: IndexOptions,
    model: ModelOptions,
    seed: Seed = 0,
    form: FormatOption = Format.table,
) -> None:
    """Rank the arms in a spreadsheet by an index, and name the next one.

    The posteriors are those of ogi next. By default the index is OGI(1), at the step after the
    file's total pulls. To split real traffic, see ogi next.
    """

    from ogi.advice.answers import answered
    from ogi.advice.ranking import rank

    ranked = partial(rank, index=index, batch=batch, seed=seed)
    with progress_bar("ranking", transient=True) as progress:
        answers = answered(_source_of(file), model, ranked, progress)
    note(*answers.notes)
    if form is not Format.table:
        show(_arms_table(answers.joined("records")), form)
        return
    for test, ranking in answers.by_test.items():
        say(answers.with_test_name(test, f"{ranking.request}\n"))
        show(_arms_table(ranking.records), form)
        first = ranking.records[0]
        last_line = f"Next arm: {first['arm']}"
        tied = sum(record["index"] == first["index"] for record in ranking.records)
        if tied > 1:
            last_line += f" (drawn from {tied} that tie; --seed draws again)"
        say(f"\n{last_line}")


def _arms_table(records: list[dict[str, Any]]) -> Table:
    """Make the table of arms. Rewards are shown to a hundredth of the least posterior sd."""
    sds = [
        record.get("sd") or (record["interval_high"] - record["interval_low"]) / 4.0
        for record in records
    ]
    style = style_for(min(sds) / 100.0, max(abs(record["mean"]) for record in records))
    styles = dict.fromkeys(_IN_REWARDS, style) | {"p_best": ".1%", "share": ".1%"}
    return Table(records, _HEADINGS, styles)
