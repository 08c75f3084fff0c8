"""Bernoulli OGI(1) is the λ with odds · E[(θ - λ)+] = λ - mean, as in the paper's equation (19).

The left side less the right is convex and falls with λ, so Newton's method converges from any
start.
"""

import math

from ogi.core.compiler.jit import compiled
from ogi.core.families.gaussian.one_step import rough_z
from ogi.core.numerics import beta as beta_dist


@compiled
def rough_bernoulli_one_step(alpha: float, beta: float, odds: float) -> float:
    """Return a start for the solvers, from the nearly normal distribution of logit(θ)."""
    z = rough_z(odds)
    left = 1.0 / max(alpha, 0.5)
    right = 1.0 / max(beta, 0.5)
    distance = z * math.sqrt(left + right) + z * z / 6.0 * (right - left)
    scaled = alpha * math.exp(min(max(distance, 0.0), 20.0))
    return min(scaled / (scaled + beta), 1.0 - 2.0**-52)


@compiled
def bernoulli_one_step(alpha: float, beta: float, odds: float) -> float:
    mean = alpha / (alpha + beta)
    if odds == 0.0:
        return mean
    peak = beta_dist.peak(alpha, beta)
    sd = beta_dist.sd(alpha, beta)
    level = rough_bernoulli_one_step(alpha, beta, odds)
    upper_tail, logit_density = beta_dist.tail_and_density(alpha, beta, peak, level)
    for _ in range(200):
        slope = odds * upper_tail + 1.0
        excess = beta_dist.excess(alpha, beta, level, upper_tail, logit_density)
        step = (odds * excess - (level - mean)) / slope
        room = level * (1.0 - level)
        curvature = 0.5 * step * odds * logit_density / (room * slope)
        if abs(curvature) < 0.3 and step < 0.5 * (1.0 - level):
            step /= 1.0 - curvature  # Halley's method, which triples the digits once it is close.
        last = level
        level = level + step
        if level >= 1.0:
            return 1.0
        if abs(step) < 3e-16 * level or (
            abs(curvature) < 1e-4 and abs(step) < 1e-4 * min(sd, room)
        ):
            return max(level, mean)
        if beta_dist.is_near(alpha, beta, last, 1.0 - last, step):
            upper_tail, logit_density = beta_dist.moved(
                alpha, beta, last, 1.0 - last, upper_tail, logit_density, level - last
            )
        else:
            upper_tail, logit_density = beta_dist.tail_and_density(alpha, beta, peak, level)
    raise ArithmeticError("the Bernoulli index did not converge")
