"""`ogi index arms` ranks the arms of a file by an index."""

from functools import partial
from typing import Annotated

from ogi.cli.answers import File, arms_table, source_of
from ogi.cli.flags import FormatOption, Seed, flag, with_groups
from ogi.cli.output import Format, note, progress_bar, say, show
from ogi.common.option_groups import IndexOptions, ModelOptions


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
        answers = answered(source_of(file), model, ranked, progress)
    note(*answers.notes)
    if form is not Format.table:
        show(arms_table(answers.joined("records")), form)
        return
    for test, ranking in answers.by_test.items():
        say(answers.with_test_name(test, f"{ranking.request}\n"))
        show(arms_table(ranking.records), form)
        first = ranking.records[0]
        last_line = f"Next arm: {first['arm']}"
        tied = sum(record["index"] == first["index"] for record in ranking.records)
        if tied > 1:
            last_line += f" (drawn from {tied} that tie; --seed draws again)"
        say(f"\n{last_line}")
