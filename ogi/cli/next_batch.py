"""`ogi next` splits the coming batch of traffic."""

from typing import TYPE_CHECKING, Any

from ogi.cli.answers import File, arms_table, check_with_notes, draw, show_records, source_of
from ogi.cli.flags import FormatOption, Plot, WithNotes, with_groups
from ogi.cli.output import Format, note, progress_bar, say, show
from ogi.common.option_groups import ModelOptions, SplitOptions
from ogi.common.tables import style_for

if TYPE_CHECKING:
    from ogi.advice.split import Advice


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

    check_with_notes(with_notes, form)
    with progress_bar("splitting", transient=True) as progress:
        advice = advise(source_of(file), request, model, progress)
    draw(advice, plot)
    if form is Format.table:
        _show_split(advice)
        return
    extras = {"rehearsal": advice.joined("rehearsal")} if request.rehearse else {}
    show_records(advice, arms_table(advice.joined("records")), form, with_notes, extras)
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
        show(arms_table(decision.records), Format.table)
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
