"""Reading a user's file within a size limit, and replacing or deleting a file safely."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from json import detect_encoding
from os import PathLike
from pathlib import Path
from typing import Any

from ogi.common.errors import CutShort, OgiError

FIGURE_FORMATS = ("png", "pdf", "svg")
FIGURE_MARK = "ogi figure"  # In each figure's metadata, to tell it from a user's file.
_PAUSES = (0.02, 0.05, 0.1, 0.2, 0.5, 1.0)  # In seconds, between tries at a file that is in use.


def read_bytes(path: Path, most_bytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            return read_stream(file, str(path), most_bytes)
    except OSError as error:
        raise OgiError(f"cannot read {path}: {error.strerror}") from None


def read_stream(file: Any, name: str, most_bytes: int) -> Any:
    """Read an open file, or refuse it if it is over the limit."""
    content = file.read(most_bytes + 1)
    if len(content) > most_bytes:
        raise OgiError(f"{name} is over the limit of {most_bytes // 2**20} MB")
    return content


def decoded(
    content: bytes, name: str, encoding: str | None = None, advice: str = "save it as UTF-8"
) -> str:
    """Return the text. By default it is UTF-8, or what its byte-order mark says."""
    try:
        return content.decode(encoding or detect_encoding(content))
    except UnicodeError:
        raise OgiError(f"{name} is not {(encoding or 'utf-8').upper()} text; {advice}") from None
    except LookupError:
        raise OgiError(f"there is no encoding named '{encoding}'") from None


def replace_file(path: Path, content: bytes, draft: Path | None = None) -> None:
    """Write a file. The file appears complete or not at all, and a failure leaves the old one."""
    draft = draft or path.with_name(f".{path.name}.{os.getpid()}")
    for parent in (draft.parent, path.parent):
        parent.mkdir(parents=True, exist_ok=True)
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        move_file(draft, path)
    except OSError as error:
        raise type(error)(error.errno, error.strerror, str(path)) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def move_file(source: Path, path: Path) -> None:
    _patiently(partial(source.replace, path), f"replace {path}")


def delete_file(path: Path) -> None:
    _patiently(partial(path.unlink, missing_ok=True), f"delete {path}")


def _patiently(change: Callable[[], object], words: str) -> None:
    """Windows refuses to change a file that is open elsewhere, if only in a virus scanner."""
    for pause in (0.0, *_PAUSES):
        time.sleep(pause)
        with suppress(PermissionError):
            change()
            return
    raise CutShort(
        f"cannot {words}: it is open in another program, or read-only; close it, and try again"
    )


def figure_path(name: str | PathLike[str]) -> Path:
    path = Path(name).expanduser()
    if path.suffix[1:].lower() not in FIGURE_FORMATS:
        raise OgiError(f"the name of the figure {path} must end in .{', .'.join(FIGURE_FORMATS)}")
    return path
