"""Remember the arms that were removed last, so that their late reports can be dropped."""

from collections.abc import Hashable
from typing import Any

from ogi.live.state import MOST_REMOVED, RemovedArm


class Removed:
    """The names of removed arms, oldest first, with the reports that each may still get."""

    def __init__(self, arms: list[RemovedArm]) -> None:
        self._pending = {arm.name: arm.pending for arm in arms}

    def __contains__(self, name: Any) -> bool:
        return isinstance(name, Hashable) and name in self._pending

    def add(self, name: str | int, pending: int) -> None:
        self._pending[name] = self._pending.pop(name, 0) + pending
        if len(self._pending) > MOST_REMOVED:
            del self._pending[next(iter(self._pending))]

    def takes_report(self, name: str | int) -> bool:
        """Count a report against an earlier arm of this name, if that arm still awaits one."""
        if not self._pending.get(name):
            return False
        self._pending[name] -= 1
        return True

    def saved(self) -> list[RemovedArm]:
        return [RemovedArm(name=name, pending=count) for name, count in self._pending.items()]
