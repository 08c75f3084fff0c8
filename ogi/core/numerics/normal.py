"""The upper tail of the standard normal distribution."""

import math

from ogi.core.compiler.jit import compiled, inlined


@inlined
def density(z: float) -> float:
    return math.exp(-0.5 * z * z) / math.sqrt(2.0 * math.pi)


@inlined
def tail(z: float) -> float:
    """Return P(Z > z)."""
    return 0.5 * math.erfc(z / math.sqrt(2.0))


@inlined
def excess(z: float) -> float:
    """Return E[(Z - z)+]."""
    return density(z) - z * tail(z)


@compiled
def tail_point(chance: float) -> float:
    """Return the z with P(Z > z) = chance, which is at most 1/2.

    Newton's method works on the logarithm of the tail, which is concave.
    """
    z = math.sqrt(-2.0 * math.log(2.0 * chance))
    for _ in range(50):
        step = math.log(tail(z) / chance) * tail(z) / density(z)
        z += step
        if abs(step) < 1e-8:
            return z
    raise ArithmeticError("the normal quantile did not converge")
