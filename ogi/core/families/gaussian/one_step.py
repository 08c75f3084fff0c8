"""Gaussian OGI(1) has the z with odds · E[(Z - z)+] = z, as in the paper's equation (19).

The left side less the right is convex and falls with z, so Newton's method converges from any
start.
"""

import math

import numpy as np

from ogi.core.compiler.jit import compiled, inlined
from ogi.core.numerics import normal

# The equation is explicit in the odds, so reading it backwards gives a table of starting points.
# It has four to each unit of ln(odds), from -8 to 40.
_ZS = np.geomspace(1e-4, 9.0, 400)
_ROUGH_ZS = np.interp(np.arange(-32, 161) / 4, [math.log(z / normal.excess(z)) for z in _ZS], _ZS)


@inlined
def rough_z(odds: float) -> float:
    """Return a starting point for OGI(1)'s z, from the table."""
    position = min(max(4.0 * math.log(odds) + 32.0, 0.0), 191.0)
    below = int(position)
    return _ROUGH_ZS[below] + (position - below) * (_ROUGH_ZS[below + 1] - _ROUGH_ZS[below])


@compiled
def gaussian_one_step(odds: float) -> float:
    """Return (index - mean) / sd, which depends on the discount alone."""
    if odds == 0.0:
        return 0.0
    z = rough_z(odds)
    for _ in range(100):
        upper_tail = normal.tail(z)
        density = normal.density(z)
        slope = odds * upper_tail + 1.0
        step = (odds * (density - z * upper_tail) - z) / slope
        z += step / (1.0 - 0.5 * step * odds * density / slope)  # Halley's correction.
        if abs(step) < 1e-5:
            return z
    raise ArithmeticError("the Gaussian index did not converge")
