"""Everything that ogi prints goes through this module.

Results go to standard output and all else to standard error, and no user's text is read as markup.
"""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from enum import StrEnum

from ogi.common.tables import Table, printable

_SECONDS_BETWEEN_LINES = 15.0


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"
    markdown = "markdown"
    latex = "latex"


def say(text: str = "") -> None:
    print(printable(text), flush=True)


def note(*texts: str) -> None:
    """Print what the user should know, apart from the result."""
    for text in texts:
        print(printable(f"Note: {text}"), file=sys.stderr, flush=True)


def fail(cause: str) -> None:
    print(printable(f"Error: {cause}"), file=sys.stderr, flush=True)
    sys.exit(2)


def show(table: Table, form: Format, math: bool = False) -> None:
    if form is Format.table:
        say(table.text())
        return
    text = table.latex(math) if form is Format.latex else getattr(table, form.value)()
    print(text, end="", flush=True)


@contextmanager
def progress_bar(
    name: str, quiet: bool = False, transient: bool = False
) -> Iterator[Callable[[float], None]]:
    """Show a bar on a terminal, and elsewhere print a line now and then."""
    if quiet:
        yield lambda share: None
        return
    if not sys.stderr.isatty():
        yield _progress_lines(name)
        return
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("left:"),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        refresh_per_second=4,
        transient=transient,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(name, total=1.0)
        yield lambda share: bar.update(task, completed=share)
        bar.update(task, completed=1.0)


def _progress_lines(name: str) -> Callable[[float], None]:
    started = last_line = time.monotonic()

    def update(share: float) -> None:
        nonlocal last_line
        now = time.monotonic()
        if now - last_line >= _SECONDS_BETWEEN_LINES:
            last_line = now
            elapsed = timedelta(seconds=round(now - started))
            print(f"{name}: {share:.0%} after {elapsed}", file=sys.stderr, flush=True)

    return update
