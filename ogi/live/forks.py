"""Keep bandits' locks sound in the children of a fork, as under gunicorn's --preload."""

import os
from threading import Lock
from typing import Any
from weakref import WeakKeyDictionary

_locks: WeakKeyDictionary[Any, Lock] = WeakKeyDictionary()
_watching = Lock()
_held: list[Lock] = []


def lock_for(bandit: Any) -> Lock:
    with _watching:
        return _locks.setdefault(bandit, Lock())


def _hold_locks() -> None:
    """A fork waits for other threads' calls to end, since those threads will not be copied."""
    _watching.acquire()
    for lock in list(_locks.values()):
        lock.acquire()
        _held.append(lock)


def _release_locks() -> None:
    while _held:
        _held.pop().release()
    _watching.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_hold_locks, after_in_parent=_release_locks, after_in_child=_release_locks
    )
