"""Numba compiles one function at a time in a process, so a first run has a second one to help.

The helper leaves its work in the disk cache. If it fails, that work is simply done again.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from tempfile import TemporaryFile
from threading import Thread

from ogi.core.compiler.cache import PACKAGE

_HELPER = "import pickle, sys; pickle.load(sys.stdin.buffer)()"


def compile_side_by_side(here: Callable[[], object], there: Callable[[], object]) -> None:
    """Call one function in this process and the other in a helper, and wait for both."""

    def quietly() -> None:
        with suppress(Exception):  # Any fault is met again, and reported, in the real work.
            here()

    if getattr(sys, "frozen", False) or not sys.executable:
        return  # The executable is the user's own application, which must not be started again.
    command = [sys.executable, "-P", "-c", _HELPER]
    # The helper finds modules where this process does, which includes the user's PYTHONPATH.
    search_path = [*map(os.path.abspath, sys.path), str(PACKAGE.parent)]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(search_path)}
    with TemporaryFile() as work, suppress(OSError):
        pickle.dump(there, work)
        work.seek(0)
        with subprocess.Popen(
            command, stdin=work, stderr=subprocess.DEVNULL, env=environment
        ) as helper:
            try:
                # Ctrl-C would have to wait for the compiler if it ran on this thread.
                thread = Thread(target=quietly, daemon=True)
                thread.start()
                thread.join()
                helper.wait()
            finally:
                helper.kill()
