"""Printing. Results go to standard output and all else to standard error, and no user's text is read as markup."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from threading import Timer
from typing import Any, TextIO

from rich.cells import cell_len

from ogi.tables import Table

_PATIENCE_SECONDS = 2.0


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
def progress_bar(name: str, quiet: bool = False, wait: bool = False) -> Iterator[Callable[[float], None]]:
    """With `wait`, it appears only if the work takes a while."""
    bars: list[Any] = []

    def start() -> None:
        from rich import progress
        from rich.console import Console

        columns = [
            progress.TextColumn("{task.description}", markup=False),
            *(progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeElapsedColumn()),
            *(progress.TextColumn("left:"), progress.TimeRemainingColumn()),
        ]
        console = Console(stderr=True, quiet=quiet)
        bar = progress.Progress(
            *columns, console=console, refresh_per_second=4, redirect_stdout=False, redirect_stderr=False
        )
        bars.append((bar, bar.add_task(name, total=1.0)))
        bar.start()

    def update(share: float) -> None:
        for bar, task in bars:
            bar.update(task, completed=share)

    timer = Timer(_PATIENCE_SECONDS if wait else 0.0, start)
    timer.start()
    if not wait:
        timer.join()
    try:
        yield update
        update(1.0)
    finally:
        timer.cancel()
        timer.join()
        for bar, _ in bars:
            bar.stop()
