"""The upper tail of a Beta distribution.

Points are given by their logit, so that no digits are lost near 0 or 1.

Every Bernoulli index needs the tail and the density at one point. Here they share their work, and a
solver that tries several points pays for the normalising constant once.
"""

import math

import numpy as np

from ogi.core.compiler.jit import compiled, inlined

_TOLERANCE = 1e-14  # The relative tolerance of a tail.
_INVERSES = 1.0 / np.arange(1, 41)


@inlined
def logistic(logit: float) -> tuple[float, float]:
    """Return x and 1 - x, each to full precision."""
    ratio = math.exp(-abs(logit))
    large = 1.0 / (1.0 + ratio)
    if logit >= 0.0:
        return (large, ratio * large)
    return (ratio * large, large)


@inlined
def sd(alpha: float, beta: float) -> float:
    weight = alpha + beta
    return math.sqrt(alpha * beta / (weight + 1.0)) / weight


@compiled
def _stirling_error(x: float) -> float:
    if x < 12.0:
        return math.lgamma(x) - (x - 0.5) * math.log(x) + x - 0.5 * math.log(2.0 * math.pi)
    inverse = 1.0 / x
    square = inverse * inverse
    return inverse * (
        1 / 12 - square * (1 / 360 - square * (1 / 1260 - square * (1 / 1680 - square / 1188)))
    )


@compiled
def peak(alpha: float, beta: float) -> float:
    """Return the greatest density of logit(θ), which is at the logit of the mean."""
    weight = alpha + beta
    correction = _stirling_error(weight) - _stirling_error(alpha) - _stirling_error(beta)
    return math.sqrt(alpha * beta / (2.0 * math.pi * weight)) * math.exp(correction)


@compiled
def log_beta(alpha: float, beta: float) -> float:
    """Return ln B(alpha, beta), with its digits kept at large shapes."""
    at_peak = -alpha * math.log1p(beta / alpha) - beta * math.log1p(alpha / beta)
    return at_peak - math.log(peak(alpha, beta))


@inlined
def log_fall(alpha: float, beta: float, distance: float) -> float:
    """Return the log density of logit(θ) at `distance` from its peak, less that at the peak."""
    if alpha > beta:
        alpha, beta, distance = beta, alpha, -distance
    weight = alpha + beta
    if distance > 500.0:
        return -beta * distance - weight * math.log(alpha / weight)
    return alpha * distance - weight * math.log1p(alpha / weight * math.expm1(distance))


@compiled
def _lower_tail_ratio(alpha: float, beta: float, x: float, y: float) -> float:
    """Return P(θ < x) over the density of logit(θ) there, given y = 1 - x.

    This is the continued fraction of DiDonato and Morris (1992).
    """
    lead = alpha * y - beta * x + 1.0
    inverse = 1.0 / (alpha + 1.0)
    fraction = alpha * lead * inverse
    ratio = 0.0
    change = 0.0
    for term in range(1, 1_000_000):
        shared = term * (beta - term) * x * inverse
        numerator = (alpha + term - 1.0) * (alpha + beta + term - 1.0) * x * inverse * shared
        inverse = 1.0 / (alpha + 2.0 * term + 1.0)
        denominator = term + shared + (alpha + term) * (lead + term * (1.0 + y)) * inverse
        # Steed's method: each convergent as a change to the one before.
        carried = numerator * ratio
        ratio = 1.0 / (denominator + carried)
        if term == 1:
            change = numerator * ratio
        else:
            change = -carried * ratio * change
        fraction += change
        if abs(change) < _TOLERANCE * fraction:
            return 1.0 / fraction
    raise ArithmeticError("the Beta tail did not converge")


@inlined
def tail(alpha: float, beta: float, x: float, y: float, logit_density: float) -> float:
    """Return P(θ > x), given y = 1 - x and the density of logit(θ) at x."""
    if x * (beta + 1.0) > y * (alpha + 1.0):
        return logit_density * _lower_tail_ratio(beta, alpha, y, x)
    return 1.0 - logit_density * _lower_tail_ratio(alpha, beta, x, y)


@compiled
def tail_and_density(
    alpha: float, beta: float, peak_density: float, x: float
) -> tuple[float, float]:
    """Return P(θ > x), and the density of logit(θ) there, which is x(1 - x) times that of θ."""
    y = 1.0 - x
    logit_density = peak_density * math.exp(log_fall(alpha, beta, math.log(x * beta / (y * alpha))))
    return tail(alpha, beta, x, y, logit_density), logit_density


@inlined
def is_near(alpha: float, beta: float, x: float, y: float, move: float) -> bool:
    """Tell whether the density's series about x converges quickly at x + move."""
    share = move / (x * y)
    return abs(share) * (abs(alpha * y - beta * x) + 3.0) + (alpha + beta) * move * share < 0.5


@compiled
def moved(
    alpha: float,
    beta: float,
    x: float,
    y: float,
    upper_tail: float,
    logit_density: float,
    move: float,
) -> tuple[float, float]:
    """Return the tail and the logit's density at a near point, for less than they cost afresh.

    The density solves x(1 - x) f' = ((α - 1)(1 - x) - (β - 1) x) f, which gives each Taylor term
    from the two before.
    """
    share = move / (x * y)
    drift = (alpha - 1.0) * y - (beta - 1.0) * x
    before = 0.0
    term = 1.0
    density = 1.0
    mass = 1.0
    for k in range(len(_INVERSES) - 1):
        of_term = (drift - (y - x) * k) * share * _INVERSES[k]
        of_before = (k + 1.0 - alpha - beta) * move * share * _INVERSES[k]
        before, term = term, of_term * term + of_before * before
        density = density + term
        mass = mass + term * _INVERSES[k + 1]
        if abs(term) + abs(before) < _TOLERANCE:
            break
    moved_tail = upper_tail - logit_density * share * mass
    moved_density = logit_density * density * (1.0 + move / x) * (1.0 - move / y)
    return moved_tail, moved_density


@inlined
def excess(alpha: float, beta: float, x: float, upper_tail: float, logit_density: float) -> float:
    """Return E[(θ - x)+], from the tail and the density at x."""
    return ((alpha * (1.0 - x) - beta * x) * upper_tail + logit_density) / (alpha + beta)


@compiled
def tail_logit(alpha: float, beta: float, chance: float) -> float:
    """Return the logit of the x with P(θ > x) = chance, which is at most 1/2.

    Halley's method works on the logarithm of the tail, which is concave.
    """
    if alpha == beta and chance == 0.5:
        return 0.0  # Exactly, so that symmetric priors tie.
    centre = math.log(alpha / beta)
    peak_density = peak(alpha, beta)
    scale = min(1.0, math.sqrt(1.0 / alpha + 1.0 / beta))
    root = math.sqrt(-2.0 * math.log(chance))
    # Abramowitz and Stegun 26.2.22
    z = root - (2.30753 + 0.27061 * root) / (1.0 + root * (0.99229 + 0.04481 * root))
    distance = z * scale
    if min(alpha, beta) >= 1.0:
        skew = (z * z + 2.0) / 6.0 * (1.0 / beta - 1.0 / alpha)
        distance = z * math.sqrt(1.0 / alpha + 1.0 / beta) + skew
    x = y = upper_tail = logit_density = 0.0
    move = math.inf
    for _ in range(500):
        if move < math.inf and is_near(alpha, beta, x, y, move):
            upper_tail, logit_density = moved(alpha, beta, x, y, upper_tail, logit_density, move)
            x = x + move
            y = y - move
        else:
            x, y = logistic(centre + distance)
            logit_density = peak_density * math.exp(log_fall(alpha, beta, distance))
            upper_tail = tail(alpha, beta, x, y, logit_density)
        hazard = logit_density / upper_tail
        step = math.log(upper_tail / chance) / hazard
        growth = alpha * y - beta * x + hazard
        if abs(step * growth) < 1.0:
            step /= 1.0 + 0.5 * step * growth
        # From a plateau, a full step could go over the edge to where the tail underflows.
        step = min(step, max(2.0 * scale, 2.0 / beta, -0.5 * distance))
        distance += step
        if abs(step) < 1e-4 * scale:
            return centre + distance
        rise = math.expm1(step)
        move = x * y * rise / (1.0 + x * rise)
    raise ArithmeticError("the Beta quantile did not converge")
