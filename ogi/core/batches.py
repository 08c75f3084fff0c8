"""Where the batches of a run begin and end."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ogi.common.types import Integers
from ogi.core.compiler.jit import compiled_methods


@compiled_methods
class Batches(NamedTuple):
    """Some batches of any sizes, and then batches of one size without end."""

    ends: Integers  # 0, and then the last step of each of the first batches.
    size: int

    def around(self, t: int) -> tuple[int, int]:
        """Return the last step before the batch that holds step t, and that batch's last step."""
        low, high = 0, len(self.ends) - 1
        if t > self.ends[high]:
            # Floats divide more quickly than whole numbers do, and here as exactly.
            start = self.ends[high] + int((t - 1 - self.ends[high]) / self.size) * self.size
            return start, start + self.size
        while high - low > 1:
            middle = (low + high) >> 1
            if self.ends[middle] < t:
                low = middle
            else:
                high = middle
        return self.ends[low], self.ends[high]

    def end_of(self, t: int) -> int:
        return self.around(t)[1]


def batches_of(first_sizes: Sequence[int], size: int) -> Batches:
    return Batches(np.cumsum([0, *first_sizes], dtype=np.int64), size)


SINGLE_STEPS = batches_of([], 1)
