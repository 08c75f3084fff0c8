"""`ogi list` and `ogi copy` offer the shipped configs."""

import re
from pathlib import Path
from typing import Annotated

from typer import Argument

from ogi.cli.output import Format, say, show
from ogi.common.errors import OgiError, refuse_unknown
from ogi.common.tables import Table
from ogi.experiments.spec.shipped import shipped_configs


def list_shipped() -> None:
    """List the shipped configs and the built-in policies."""
    from ogi.core.policies.registry import POLICIES
    from ogi.experiments.spec.yaml_file import read_document

    titles = [
        {"config": name, "title": read_document(path).values["title"]}
        for name, path in shipped_configs().items()
    ]
    show(Table(titles), Format.table)
    say()
    policies = [
        {
            "policy": name,
            "parameters": ", ".join(definition.model_fields),
            "pulls": definition.__doc__,
        }
        for name, definition in POLICIES.items()
    ]
    show(Table(policies), Format.table)


def copy(
    name: Annotated[
        str, Argument(help="A shipped config.", autocompletion=lambda: list(shipped_configs()))
    ],
    target: Annotated[Path, Argument(help="A file or folder to copy it to.")] = Path(),
) -> None:
    """Copy a shipped spec, with its Python and data files, so that you can edit it."""
    shipped = shipped_configs()
    refuse_unknown([name], shipped, "there is no shipped config '{}'")
    source = shipped[name]
    if target.is_dir() or not target.suffix:
        target = target / source.name
    # A file that the spec names comes with any notice of the same stem.
    stems = set(re.findall(r"(\w+)\.(?:py|csv)\b", source.read_text("utf-8")))
    data = sorted(path for stem in stems for path in source.parent.glob(f"{stem}.*"))
    copies = {target: source.read_bytes()}
    copies |= {target.with_name(path.name): path.read_bytes() for path in data}
    for path, content in copies.items():
        if path.exists() and path.read_bytes() != content:
            raise OgiError(f"{path} already exists; move it away, or choose another place")
    target.parent.mkdir(parents=True, exist_ok=True)
    for path, content in copies.items():
        path.write_bytes(content)
        say(str(path))
