"""The mean over independent runs, with its standard error and its 95% interval."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit

from ogi.common.types import Floats


class Estimate(NamedTuple):
    """An estimate holds numbers, or arrays of them. With a single run the error is NaN."""

    mean: Any
    se: Any
    runs: int
    skewness: Any = 0.0  # Of one run's value, if the interval is to allow for it.

    @property
    def interval(self) -> tuple[Any, Any]:
        """Student's 95% interval, stretched towards the tail by Hall's (1992) correction.

        The correction would also pull in the other end. That end stays, since one outlier can give
        a difference of two regrets a skewness of the wrong sign.
        """
        quantile = stdtrit(max(self.runs - 1, 1), 0.975)
        skewness = self.skewness / np.sqrt(self.runs)
        below = np.maximum(quantile, _before_halls_transformation(quantile, skewness))
        above = np.maximum(quantile, -_before_halls_transformation(-quantile, skewness))
        return self.mean - self.se * below, self.mean + self.se * above


def _before_halls_transformation(quantile: float, g: Any) -> Any:
    """Solve t + g·t²/3 + g²·t³/27 + g/6 = quantile, in a form that also holds at g = 0."""
    shifted = quantile - g / 6.0
    root = np.cbrt(1.0 + g * shifted)
    return 3.0 * shifted / (root * root + root + 1.0)


def estimate(blocks: Iterable[Floats], is_skewed: bool = False) -> Estimate:
    """Estimate the mean over the first axis of all the blocks.

    The sums are of deviations from the first block's mean, so that they lose no digits.
    """
    runs = 0
    origin: Any = None
    total: Any = 0.0
    squares: Any = 0.0
    cubes: Any = 0.0
    for block in blocks:
        if origin is None:
            origin = block.mean(axis=0)
        deviations = block - origin
        squared = deviations * deviations
        runs += len(block)
        total = total + deviations.sum(axis=0)
        squares = squares + squared.sum(axis=0)
        if is_skewed:
            cubes = cubes + (squared * deviations).sum(axis=0)
    shift = total / runs
    if runs < 2:
        return Estimate(origin, origin * np.nan, runs)
    variance = np.maximum(squares / runs - shift**2, 0.0)
    skewness = 0.0
    if is_skewed:
        third_moment = cubes / runs - 3.0 * shift * variance - shift**3
        skewness = third_moment / np.where(variance > 0.0, variance, np.inf) ** 1.5
    return Estimate(origin + shift, np.sqrt(variance / (runs - 1)), runs, skewness)
