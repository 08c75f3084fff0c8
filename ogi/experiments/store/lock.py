"""A folder of results has one writer at a time."""

import os
import socket
import time
from _thread import interrupt_main
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from threading import Event, Thread

import psutil
from filelock import FileLock, Timeout

from ogi.common.errors import OgiError
from ogi.experiments.store.files import WORKSPACE

LEASE_SECONDS = 60.0


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold the lock on a folder.

    The system drops its lock when the process ends, however that happens. Where it has none, a
    lease lapses.
    """
    workspace = folder / WORKSPACE
    workspace.mkdir(parents=True, exist_ok=True)
    lock = FileLock(workspace / "lock")
    held: AbstractContextManager[object]
    try:
        if _has_system_locks(workspace):
            held = lock.acquire(timeout=0)
        else:
            held = _lease(workspace / "lease")
    except Timeout:
        raise OgiError(
            f"{folder} is in use by another ogi simulate; wait for it, or choose another name"
        ) from None
    with held:
        yield


def _has_system_locks(workspace: Path) -> bool:
    with suppress(ImportError), (workspace / "probe").open("a+") as probe:
        import fcntl

        try:
            fcntl.flock(probe, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError:  # As on some Lustre and NFS mounts.
            return False
    return True


@contextmanager
def _lease(path: Path) -> Iterator[None]:
    """Lock by a lease file, which the holder refreshes until it exits."""
    own = f"{os.getpid()} on {socket.gethostname()}"
    ended = Event()
    with suppress(FileNotFoundError):
        if _has_lapsed(path):
            path.unlink()
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(own)
    except FileExistsError:
        raise OgiError(
            f"{path.parent.parent} is in use by process {_holder(path)}. "
            f"If that was killed, run this again in {LEASE_SECONDS:.0f} seconds, or delete {path}"
        ) from None

    def renew() -> None:
        while not ended.wait(LEASE_SECONDS / 6):
            if _holder(path) != own:
                # This process was stopped for so long that another has taken over.
                interrupt_main()
                return
            with suppress(OSError):
                path.touch()

    Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
        if _holder(path) == own:
            path.unlink()


def _holder(path: Path) -> str:
    with suppress(FileNotFoundError):
        return path.read_text("utf-8")
    return ""


def _has_lapsed(path: Path) -> bool:
    process, _, host = _holder(path).partition(" on ")
    is_gone = host == socket.gethostname() and not psutil.pid_exists(int(process))
    return is_gone or time.time() - path.stat().st_mtime > LEASE_SECONDS
