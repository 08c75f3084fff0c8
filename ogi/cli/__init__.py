"""The command line, and the only code that prints or exits.

Commands import what they need when they run, so that `ogi --help` loads neither Numba nor pandas.
"""

import atexit
import gc
import os
import sys
import warnings
from collections.abc import Callable
from io import TextIOWrapper
from typing import Annotated, Any

import typer

from ogi import __version__
from ogi.cli import catalogue, index, next_batch, results, simulate, verdict
from ogi.cli.output import fail, note
from ogi.common.errors import OgiError, OgiWarning
from ogi.common.words import as_flag, options_spelt

app = typer.Typer(
    help=(
        "Optimistic Gittins indices, and a fast experiment runner for Bayesian multi-armed bandits."
    ),
    epilog="Example: ogi simulate gaussian_long --runs 200 && ogi plot results/",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
_COMMANDS: list[tuple[Callable[..., None], str]] = [
    (simulate.simulate, "simulate gaussian_long --runs 200 --set prior.sd=2"),
    (results.plot, "plot results/ --format pdf --baseline Thompson"),
    (results.summary, "summary results/gaussian_long --baseline IDS --format latex"),
    (results.report, "report results/"),
    (simulate.trace, "trace two_arms --policy Thompson --plot run.png"),
    (next_batch.split_next, "next counts.csv --batch 1000 --remaining 20000"),
    (verdict.verdict, "verdict counts.csv --control Old --plot lifts.png"),
    (catalogue.list_shipped, "list"),
    (catalogue.copy, "copy gaussian_long mine.yaml"),
]
for _command, _example in _COMMANDS:
    app.command(name=_example.split()[0], epilog=f"Example: ogi {_example}")(_command)
app.add_typer(index.app, name="index")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"ogi {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


def _show_warning(message: Any, category: type, filename: str, lineno: int, *more: Any) -> None:
    """NumPy's warnings about a user's policy keep their line."""
    note(f"{filename}:{lineno}: {message}" if category is RuntimeWarning else str(message))


def main(arguments: list[str] | None = None) -> None:
    """Run the command line, and turn bad input into a message and the status 2."""
    # Figures go to files, and a notebook's backend may not be installed here.
    os.environ["MPLBACKEND"] = "agg"
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Libraries make many lasting objects as they load. Searching those for garbage would slow the
    # start and the end.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    with warnings.catch_warnings(), options_spelt(as_flag):
        warnings.simplefilter("always", OgiWarning)
        warnings.showwarning = _show_warning  # type: ignore[assignment]
        try:
            app(arguments, prog_name="ogi")
        except BrokenPipeError:  # As in `ogi index table ... | head`.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except OgiError as error:
            fail(str(error))
        except ArithmeticError as error:
            fail(f"this cannot be computed: {error}")
        except OSError as error:
            fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
