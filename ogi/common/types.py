"""Type aliases that need NumPy alone."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]


Integers: TypeAlias = NDArray[np.int64]


Mask: TypeAlias = NDArray[np.bool_]


# One element of a structured array. It is passed by reference, so it holds mutable state.
Record: TypeAlias = Any


Records: TypeAlias = Any


Progress = Callable[[float], None]  # Told the share of the work that is done, from any thread.
