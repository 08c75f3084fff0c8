"""Fresh processes, which belong to one call and end with it.

A process that outlived its call would keep modules, caches and environment variables that the
caller has changed since.
"""

import os
import signal
import threading
import time
from contextlib import suppress

import psutil
from joblib.externals.loky import ProcessPoolExecutor
from joblib.parallel import ParallelBackendBase


def fresh_processes(count: int) -> ProcessPoolExecutor:
    """Return a pool of its own. End it with `shutdown(kill_workers=True)`."""
    # Each process has one core, so its numerical libraries should start no threads of their own.
    one_thread = {name: os.getenv(name, "1") for name in ParallelBackendBase.MAX_NUM_THREADS_VARS}
    return ProcessPoolExecutor(
        count, initializer=_follow_parent, initargs=(os.getpid(), os.getcwd()), env=one_thread
    )


def _follow_parent(parent: int, folder: str) -> None:
    """Work in the parent's folder, leave Ctrl-C to it, and end when it does, even by a kill."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        os._exit(1)

    os.chdir(folder)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
