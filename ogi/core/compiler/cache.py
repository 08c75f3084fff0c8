"""Keep Numba's disk cache right.

Numba's own key misses edits to callees, and it mixes up what two processes save under one name. So
each entry point is named by a digest of all of `core/`, and by another of its argument types, the
processor and the compiler.
"""

import hashlib
import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Event
from types import FunctionType
from typing import Any

import llvmlite.binding as llvm
import numba
from numba.core.caching import FunctionCache

import ogi

PACKAGE = Path(ogi.__file__).parent
_WITHOUT_NUMBERS = {"cli", "plots", "configs"}
_ENTRY_FILE = re.compile(r".*_[0-9a-f]{16}_[0-9a-f]{16}(-.*\.nb[ic]|\.seal)")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _digest_of_sources(folder: Path) -> str:
    """Digest the code that decides numbers, leaving out editors' and notebooks' hidden files."""
    texts = []
    for path in sorted(folder.rglob("*.py"), key=Path.as_posix):
        names = path.relative_to(folder).with_suffix("").parts
        if all(map(str.isidentifier, names)) and _WITHOUT_NUMBERS.isdisjoint(names):
            texts.append(path.read_text("utf-8"))
    return _digest("".join(texts))


def _compiled_digest() -> str:
    return _digest_of_sources(PACKAGE / "core")


# Both are of the files as they were imported, whatever happens to them later.
COMPILED_DIGEST = _compiled_digest()
SOURCE_DIGEST = _digest_of_sources(PACKAGE)
# It is set whenever this process begins to compile something that another could then read.
is_filling_cache = Event()


def _processor() -> tuple[str, str]:
    """Return the name and the features of the processor that Numba compiles for."""
    name = numba.config.CPU_NAME
    features = numba.config.CPU_FEATURES
    if name is None:
        name = llvm.get_host_cpu_name()
    if features is None:
        features = llvm.get_host_cpu_features().flatten()
    return name, features


def _folder_of(function: Any) -> Path:
    return Path(FunctionCache(function).cache_path)


def through_cache(
    function: Any, signature: tuple[Any, ...], compile_: Callable[[FunctionType, bool], Any]
) -> Any:
    """Compile a function, or read it from the disk.

    `compile_` is given a renamed copy of the function, and whether to use the disk.
    """
    target = _digest(f"{signature}{_processor()}{numba.__version__}")
    entry = FunctionType(function.__code__, function.__globals__, function.__name__)
    entry.__qualname__ = f"{function.__name__}_{COMPILED_DIGEST}_{target}"
    try:
        folder = _folder_of(entry)
        # Modules load when first needed, so after an edit this process may hold a mix of old code
        # and new.
        usable = _compiled_digest() == COMPILED_DIGEST
    except (RuntimeError, OSError):  # No folder is writable, or the sources are being replaced.
        usable = False
    if not usable:
        return compile_(entry, False)
    _remove(folder, lambda name: COMPILED_DIGEST not in name)
    if numba.config.CACHE_DIR:
        _round_time_of(Path(function.__code__.co_filename))
    # LLVM would crash on damaged machine code, so a seal holds a digest of the entry's files.
    name = entry.__qualname__
    seal = folder / f"{name}.seal"
    is_sound = seal.exists() and seal.read_bytes() == _digest_of_files(folder, name)
    if not is_sound:
        is_filling_cache.set()
        _remove(folder, lambda other: name in other)
    try:
        result = compile_(entry, True)
        if not is_sound:
            seal.write_bytes(_digest_of_files(folder, name))
    except OSError:  # The disk is full.
        return compile_(entry, False)
    return result


def _round_time_of(source: Path) -> None:
    """Before 0.68 Numba knows a source by its exact time, of which an image keeps whole seconds."""
    with suppress(OSError):
        seconds = source.stat().st_mtime
        if seconds % 1:
            os.utime(source, (int(seconds), int(seconds)))


def _digest_of_files(folder: Path, name: str) -> bytes:
    digest = hashlib.sha256()
    for path in sorted(folder.glob(f"*.{name}-*.nb[ic]")):
        with suppress(OSError):  # Another process may be replacing it.
            digest.update(path.read_bytes())
    return digest.digest()


def _remove(folder: Path, is_unwanted: Callable[[str], bool]) -> None:
    for path in folder.iterdir():
        if _ENTRY_FILE.fullmatch(path.name) and is_unwanted(path.name):
            with suppress(OSError):
                path.unlink()
