"""Commands share these flags, and get the rest from the groups in `common/option_groups.py`."""

import inspect
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, get_args

from typer import Option

from ogi.cli.output import Format
from ogi.common.files import figure_path
from ogi.common.option_groups import Flag
from ogi.common.words import as_flag


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of each dataclass that the command takes, as flags of their own."""
    groups: dict[str, Any] = {}
    flags: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command).parameters.items():
        if is_dataclass(parameter.annotation):
            groups[name] = parameter.annotation
            flags += map(_for_typer, inspect.signature(groups[name]).parameters.values())
        else:
            flags.append(parameter)

    @wraps(command)
    def flat(**given: Any) -> None:
        for name, group in groups.items():
            members = {field.name: given.pop(field.name) for field in fields(group)}
            given[name] = group(**members)
        command(**given)

    flags = [flag.replace(kind=flag.KEYWORD_ONLY) for flag in flags]
    vars(flat)["__signature__"] = inspect.Signature(flags)
    flat.__annotations__ = {flag.name: flag.annotation for flag in flags}
    return flat


def _for_typer(parameter: inspect.Parameter) -> inspect.Parameter:
    kind, described = get_args(parameter.annotation)
    if not isinstance(described, Flag):
        return parameter
    name = as_flag(parameter.name, None)
    if described.opposite:
        name += f"/{described.opposite}"
    typer_option = Option(name, metavar=described.placeholder, help=described.help)
    return parameter.replace(annotation=Annotated[kind, typer_option])


def flag(metavar: str | None, text: str, *names: str) -> Any:
    """Describe a flag whose default needs no showing."""
    return Option(*names, metavar=metavar, help=text, show_default=False)


def _checked(figure: Path | None) -> Path | None:
    return figure and figure_path(figure)


FormatOption = Annotated[
    Format, Option("--format", case_sensitive=False, help="The output format.")
]
Plot = Annotated[
    Path | None,
    Option(metavar="FILE", help="Also save a figure, as .png, .pdf or .svg.", callback=_checked),
]
Seed = Annotated[int, Option(metavar="S", help="The random seed for breaking ties.")]
Assignments = Annotated[
    list[str] | None, flag("KEY=VALUE", "Change any key, as in policies.ogi.offset=50.", "--set")
]
WithNotes = Annotated[
    bool, Option("--with-notes", help="With --format json: an object with the arms and the notes.")
]
