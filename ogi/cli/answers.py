"""This module prints what `ogi next` and `ogi verdict` have in common."""

import json
from typing import TYPE_CHECKING, Any

from ogi.cli.output import Format, note, say, show
from ogi.common.errors import OgiError
from ogi.common.tables import Table

if TYPE_CHECKING:
    from ogi.advice.answers import Answers


def check_with_notes(with_notes: bool, form: Format) -> None:
    """Refuse to put notes in a format that has no place for them."""
    if with_notes and form is not Format.json:
        raise OgiError(
            "--with-notes goes with --format json; other formats' notes go to standard error"
        )


def show_for_programs(
    answers: "Answers[Any]", table: Table, form: Format, extras: dict[str, Any] | None
) -> None:
    """Print the records alone, or with `extras` as a JSON object that holds the notes too."""
    if extras is not None:
        content = extras | {"arms": json.loads(table.json()), "notes": answers.notes}
        say(json.dumps(content, indent=1))
        return
    for text in answers.notes:
        note(text)
    show(table, form)
