"""Printing. Results go to standard output and all else to standard error, and no user's text is read as markup."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from typing import TextIO

from rich.cells import cell_len

from ogi.tables import Table


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"
    markdown = "markdown"
    latex = "latex"


def _printable(text: str) -> str:
    """Control characters in a label or a file's cell would otherwise drive the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], text)


def _write(text: str, stream: TextIO) -> None:
    encoding = stream.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)


def say(text: str = "") -> None:
    _write(_printable(text), sys.stdout)


def note(text: str) -> None:
    _write(_printable(f"Note: {text}"), sys.stderr)


def complain(text: str) -> None:
    _write(_printable(f"Error: {text}"), sys.stderr)


def show(table: Table, form: Format) -> None:
    if form is not Format.table:
        sys.stdout.buffer.write(getattr(table, form.value)().encode())  # These become files, so always UTF-8.
        sys.stdout.buffer.flush()
        return
    rows = [[_printable(cell).replace("\n", r"\n") for cell in row] for row in table.cells()]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    texts = [table.is_text(column) for column in table.columns]
    rows.insert(1, ["-" * width for width in widths])
    say("\n".join("  ".join(map(_padded, row, widths, texts)).rstrip() for row in rows))


def _padded(cell: str, width: int, is_text: bool) -> str:
    gap = " " * (width - cell_len(cell))
    return cell + gap if is_text else gap + cell


@contextmanager
def progress_bar(name: str, quiet: bool) -> Iterator[Callable[[float], None]]:
    from rich import progress
    from rich.console import Console

    columns = [
        progress.TextColumn("{task.description}", markup=False),
        *(progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeElapsedColumn()),
        *(progress.TextColumn("left:"), progress.TimeRemainingColumn()),
    ]
    console = Console(stderr=True, quiet=quiet)
    with progress.Progress(
        *columns, console=console, refresh_per_second=4, redirect_stdout=False, redirect_stderr=False
    ) as bar:
        task = bar.add_task(name, total=1.0)
        yield lambda share: bar.update(task, completed=share)
        bar.update(task, completed=1.0)
