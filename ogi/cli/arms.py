"""`ogi index arms` prints the arms of a spreadsheet in the order of an index."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from ogi.cli.flags import FormatOption, Seed, flag, with_groups
from ogi.cli.output import Format, note, progress_bar, say, show
from ogi.common.option_groups import IndexOptions, ModelOptions
from ogi.common.tables import Table, style_for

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
HEADINGS = {
    "lift_low": "95% from",
    "lift_high": "to",
    "p_beats_control": "P(beats control)",
    "interval_low": "95% from",
    "interval_high": "to",
    "p_best": "P(best)",
    "pulls_next": "next pulls",
    "expected_loss": "expected loss",
}


def source_of(file: Path) -> Any:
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


def arms_table(records: list[dict[str, Any]]) -> Table:
    """Make the table of arms. Rewards are shown to a hundredth of the least posterior sd."""
    sds = [
        record.get("sd") or (record["interval_high"] - record["interval_low"]) / 4.0
        for record in records
    ]
    style = style_for(min(sds) / 100.0, max(abs(record["mean"]) for record in records))
    styles = dict.fromkeys(_IN_REWARDS, style) | {"p_best": ".1%", "share": ".1%"}
    return Table(records, HEADINGS, styles)
