"""The Beta distribution's upper tail, at points given by their logit so that no digits are lost near 0 or 1.

Every Bernoulli index needs the tail and the density at one point. Here they share their work, and a solver that tries
several points pays for the normalising constant once.
"""

import math

from ogi.numerics.compilation import compiled, inlined

FULL, _ROUGH = 1e-14, 1e-4  # Relative tolerances of a tail. A first Newton step needs few digits.


@inlined
def logistic(logit: float) -> tuple[float, float]:
    """x and 1 - x, each to full precision."""
    ratio = math.exp(-abs(logit))
    large = 1.0 / (1.0 + ratio)
    return (large, ratio * large) if logit >= 0.0 else (ratio * large, large)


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
    return inverse * (1 / 12 - square * (1 / 360 - square * (1 / 1260 - square * (1 / 1680 - square / 1188))))


@compiled
def peak(alpha: float, beta: float) -> float:
    """The greatest density of logit(θ), which is at the logit of the mean."""
    weight = alpha + beta
    correction = _stirling_error(weight) - _stirling_error(alpha) - _stirling_error(beta)
    return math.sqrt(alpha * beta / (2.0 * math.pi * weight)) * math.exp(correction)


@compiled
def log_beta(alpha: float, beta: float) -> float:
    at_peak = -alpha * math.log1p(beta / alpha) - beta * math.log1p(alpha / beta)
    return at_peak - math.log(peak(alpha, beta))


@inlined
def log_fall(alpha: float, beta: float, distance: float) -> float:
    """The log density of logit(θ) at `distance` from its peak, less that at the peak."""
    if alpha > beta:
        alpha, beta, distance = beta, alpha, -distance
    weight = alpha + beta
    if distance > 500.0:
        return -beta * distance - weight * math.log(alpha / weight)
    return alpha * distance - weight * math.log1p(alpha / weight * math.expm1(distance))


@compiled
def _lower_tail_ratio(alpha: float, beta: float, x: float, y: float, tolerance: float) -> float:
    """P(θ < x) over the density of logit(θ) there, with y = 1 - x: DiDonato and Morris's (1992) continued fraction."""
    lead = alpha * y - beta * x + 1.0
    inverse = 1.0 / (alpha + 1.0)
    fraction = alpha * lead * inverse
    ratio, change = 0.0, 0.0
    for term in range(1, 1_000_000):
        shared = term * (beta - term) * x * inverse
        numerator = (alpha + term - 1.0) * (alpha + beta + term - 1.0) * x * inverse * shared
        inverse = 1.0 / (alpha + 2.0 * term + 1.0)
        denominator = term + shared + (alpha + term) * (lead + term * (1.0 + y)) * inverse
        # Steed's method: each convergent as a change to the one before.
        carried = numerator * ratio
        ratio = 1.0 / (denominator + carried)
        change = numerator * ratio if term == 1 else -carried * ratio * change
        fraction += change
        if abs(change) < tolerance * fraction:
            return 1.0 / fraction
    raise ArithmeticError("the Beta tail did not converge")


@inlined
def tail(alpha: float, beta: float, x: float, y: float, logit_density: float, tolerance: float) -> float:
    """P(θ > x), given y = 1 - x and the density of logit(θ) at x."""
    if x * (beta + 1.0) > y * (alpha + 1.0):
        return logit_density * _lower_tail_ratio(beta, alpha, y, x, tolerance)
    return 1.0 - logit_density * _lower_tail_ratio(alpha, beta, x, y, tolerance)


@compiled
def tail_and_density(alpha: float, beta: float, peak_density: float, x: float) -> tuple[float, float]:
    """P(θ > x), and the density of logit(θ) there, which is x(1 - x) times that of θ."""
    y = 1.0 - x
    logit_density = peak_density * math.exp(log_fall(alpha, beta, math.log(x * beta / (y * alpha))))
    return tail(alpha, beta, x, y, logit_density, FULL), logit_density


@inlined
def excess(alpha: float, beta: float, x: float, upper_tail: float, logit_density: float) -> float:
    """E[(θ - x)+], from the tail and the density at x."""
    return ((alpha * (1.0 - x) - beta * x) * upper_tail + logit_density) / (alpha + beta)


@compiled
def tail_logit(alpha: float, beta: float, chance: float) -> float:
    """The logit of the x with P(θ > x) = chance <= 1/2, by Halley's method on the concave log of the tail."""
    if alpha == beta and chance == 0.5:
        return 0.0  # Exactly, so that symmetric priors tie.
    centre, peak_density = math.log(alpha / beta), peak(alpha, beta)
    scale = min(1.0, math.sqrt(1.0 / alpha + 1.0 / beta))
    root = math.sqrt(-2.0 * math.log(chance))
    z = root - (2.30753 + 0.27061 * root) / (1.0 + root * (0.99229 + 0.04481 * root))  # Abramowitz and Stegun 26.2.22
    distance = z * scale
    if min(alpha, beta) >= 1.0:
        distance = z * math.sqrt(1.0 / alpha + 1.0 / beta) + (z * z + 2.0) / 6.0 * (1.0 / beta - 1.0 / alpha)
    for attempt in range(500):
        x, y = logistic(centre + distance)
        logit_density = peak_density * math.exp(log_fall(alpha, beta, distance))
        upper_tail = tail(alpha, beta, x, y, logit_density, FULL if attempt else _ROUGH)
        hazard = logit_density / upper_tail
        step = math.log(upper_tail / chance) / hazard
        bend = 0.5 * step * (alpha * y - beta * x + hazard)
        if abs(bend) < 0.5:
            step /= 1.0 + bend
        # From a plateau, a full step could go over the edge to where the tail underflows.
        distance += min(step, max(2.0 * scale, 2.0 / beta, -0.5 * distance))
        if attempt and abs(step) < 1e-4 * scale:
            return centre + distance
    raise ArithmeticError("the Beta quantile did not converge")
