"""The mean over independent runs, with its standard error."""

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

    @property
    def margin(self) -> Any:
        """Half the width of Student's 95% interval."""
        return stdtrit(max(self.runs - 1, 1), 0.975) * self.se


def estimate(blocks: Iterable[Floats]) -> Estimate:
    """Estimate the mean over the first axis of all the blocks.

    Their variances are merged as in Chan, Golub and LeVeque (1983).
    """
    runs = 0
    mean: Any = 0.0
    squares: Any = 0.0
    for block in blocks:
        own_mean = block.mean(axis=0)
        total = runs + len(block)
        shift = own_mean - mean
        own_squares = ((block - own_mean) ** 2).sum(axis=0)
        squares = squares + own_squares + shift**2 * (runs * len(block) / total)
        mean = mean + shift * (len(block) / total)
        runs = total
    if runs < 2:
        return Estimate(mean, mean * np.nan, runs)
    return Estimate(mean, np.sqrt(squares / (runs - 1) / runs), runs)
