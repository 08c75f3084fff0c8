"""The horizontal axis gets as many ticks as their labels have room for."""

from typing import Any

import numpy as np
from matplotlib.ticker import Locator, MaxNLocator

_EMS_PER_TICK = 3.0  # What Matplotlib assumes in `get_tick_space`.
# In ems.
_LETTER = 0.62
_GAP = 0.8
_MOST_STEPS = 8


class StepTicks(Locator):
    def __call__(self) -> Any:
        axis: Any = self.axis
        low, high = axis.get_view_interval()
        label_ems = _LETTER * len(f"{high:,.0f}") + _GAP
        fitting = int(_EMS_PER_TICK * axis.get_tick_space() / label_ems)
        count = min(max(fitting, 2), _MOST_STEPS)
        return MaxNLocator(count, integer=True, steps=[1, 2, 2.5, 5, 10]).tick_values(low, high)


class SweepTicks(Locator):
    """Ticks at the swept values, less those whose label would touch the one before."""

    def __init__(self, labels: dict[float, str]) -> None:
        self._labels = labels

    def __call__(self) -> Any:
        axis: Any = self.axis
        values = sorted(self._labels)
        scale = axis.get_transform().transform
        span = np.ptp(scale(axis.get_view_interval()))
        ems = scale(np.array(values)) * _EMS_PER_TICK * axis.get_tick_space() / span
        ticks = []
        taken_to = -np.inf
        for value, middle in zip(values, ems, strict=True):
            letters = max(map(len, self._labels[value].split("\n")))
            half = 0.5 * (_LETTER * letters + _GAP)
            if middle - half >= taken_to:
                ticks.append(value)
                taken_to = middle + half
        return ticks
