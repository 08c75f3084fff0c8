"""`ogi next` goes from a file of counts to a split of the coming traffic."""

from functools import partial
from typing import TYPE_CHECKING, Any

from ogi.cli.answers import check_with_notes, show_for_programs
from ogi.cli.arms import File, arms_table, source_of
from ogi.cli.flags import FormatOption, Plot, WithNotes, check_figure_name, with_groups
from ogi.cli.output import Format, note, progress_bar, say, show
from ogi.common.option_groups import FileOptions, JudgingOptions, PriorOptions, SplitOptions
from ogi.common.tables import style_for

if TYPE_CHECKING:
    from ogi.advice.advise import Advice


@with_groups
def split_next(
    file: File,
    *,
    request: SplitOptions,
    judging: JudgingOptions,
    plot: Plot = None,
    form: FormatOption = Format.table,
    with_notes: WithNotes = False,
    prior: PriorOptions,
    file_options: FileOptions,
) -> None:
    """Split the coming batch of traffic among the arms in a file of counts.

    The split follows the finite-horizon index. The prior is fitted to the file, unless prior flags
    give one. If the file has dates, arms are compared within each of them.
    """
    from ogi.advice.advise import advise

    check_figure_name(plot)
    check_with_notes(with_notes, form)
    with progress_bar("splitting", wait=True) as progress:
        advice = advise(source_of(file), request, judging, file_options, prior, progress)
    if plot:
        from ogi.advice.split_figure import advice_figure
        from ogi.common.plots.canvas import draw_to

        draw_to(plot, partial(advice_figure, advice))
    if form is Format.table:
        _show_for_reading(advice)
        return

    extras: dict[str, Any] = {}
    if request.rehearse:
        extras["rehearsal"] = advice.joined(lambda decision: decision.rehearsal)
    table = arms_table(advice.joined(lambda decision: decision.records))
    show_for_programs(advice, table, form, extras if with_notes else None)
    for test, decision in advice.by_test.items():
        for gain in decision.rehearsal:
            note(advice.with_test_name(test, _gain_words(gain)))


def _show_for_reading(advice: "Advice") -> None:
    say(f"{advice.what_was_read}.")
    for text in advice.warnings:
        note(text)
    for test, decision in advice.by_test.items():
        if advice.heading:
            say(f"\n{advice.heading} {test}")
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
