"""The `plot` key of a spec."""

from typing import Any

from ogi.checks import Strict


class PlotOptions(Strict):
    log_x: bool = False
    bound: bool = False
    baseline: str | None = None

    def record(self) -> dict[str, Any]:
        return self.model_dump(exclude_defaults=True)
