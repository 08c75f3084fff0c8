"""What the commands that read a file of arms share: the argument, and how answers are shown."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from ogi.cli.output import Format, note, say, show
from ogi.common.errors import OgiError
from ogi.common.tables import Table, style_for

if TYPE_CHECKING:
    from ogi.advice.answers import Answers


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


def draw(answers: "Answers[Any]", plot: Path | None) -> None:
    if plot:
        from ogi.advice.figures import draw_answers

        draw_answers(answers, plot)


def check_with_notes(with_notes: bool, form: Format) -> None:
    """Refuse to put notes in a format that has no place for them."""
    if with_notes and form is not Format.json:
        raise OgiError(
            "--with-notes goes with --format json; other formats' notes go to standard error"
        )


def show_records(
    answers: "Answers[Any]", table: Table, form: Format, with_notes: bool, extras: dict[str, Any]
) -> None:
    """Print the records alone, or in a JSON object with the extras and the notes."""
    if with_notes:
        content = extras | {"arms": json.loads(table.json()), "notes": answers.notes}
        say(json.dumps(content, indent=1))
    else:
        note(*answers.notes)
        show(table, form)


def source_of(file: Path) -> Any:
    """Return the path, or standard input if it is a dash."""
    return sys.stdin.buffer if str(file) == "-" else file


def arms_table(records: list[dict[str, Any]]) -> Table:
    """Make the table of arms. Rewards are shown to a hundredth of the least posterior sd."""
    sds = [
        record.get("sd") or (record["interval_high"] - record["interval_low"]) / 4.0
        for record in records
    ]
    style = style_for(min(sds) / 100.0, max(abs(record["mean"]) for record in records))
    styles = dict.fromkeys(_IN_REWARDS, style) | {"p_best": ".1%", "share": ".1%"}
    return Table(records, HEADINGS, styles)
