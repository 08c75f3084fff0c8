"""Some configs come with ogi.

The repository keeps them in configs/, and a wheel in ogi/configs/.
"""

from os import PathLike
from pathlib import Path

import ogi
from ogi.common.errors import OgiError, suggestion


def shipped_configs() -> dict[str, Path]:
    package = Path(ogi.__file__).parent
    if (package / "configs").is_dir():
        folder = package / "configs"
    else:
        folder = package.parent / "configs"
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def find_spec(name: str | PathLike[str]) -> Path:
    """Return the file at this path, or else the shipped config of this name."""
    path = Path(name)
    shipped = shipped_configs()
    if path.exists() and not path.is_dir():
        return path
    if str(name) in shipped:
        return shipped[str(name)]
    nearby = [
        str(other) for pattern in ("*.yaml", "*.yml") for other in sorted(path.parent.glob(pattern))
    ]
    raise OgiError(
        f"'{name}' is neither a file nor a shipped config; "
        f"{suggestion(str(name), [*shipped, *nearby])}"
    )
