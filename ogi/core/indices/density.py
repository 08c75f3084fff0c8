"""A posterior's moments and tail, by adaptive quadrature of its density.

SciPy's generic `sf` and `mean` can be rounding noise in a tail, so neither is used. The axis is u,
with θ = median + scale · sinh(u), on which even a power-law tail falls exponentially. It is cut
into *panels*, each with its mass and its first two moments. The masses must add up to 1, which
shows that no peak was missed.

Arrays have a first axis of panels, and then the axes of the posteriors.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ogi.common.errors import OgiError
from ogi.common.types import Floats, Mask

Function = Callable[[Any], Floats]

_PANEL_ERROR = 1e-7  # Relative, of the coarser of two rules.
_NEGLIGIBLE = 1e-10
_MASS_ERROR = 2e-7
_NARROWEST = 1e-9  # A panel this narrow, as at a pole of the density, gets its mass from the cdf.
_UNDERFLOW = 1e-300  # A smaller density has lost digits.
_FAR = 20.0
_FARTHEST = 340.0  # Here sinh(u)² is about the largest float.
_MOST_PANELS = 4000
# The first cuts are tried in turn, as the width of a panel and the reach on either side.
_FIRST_CUTS = [(1.0, 4.0), (1 / 16, 12.0), (1 / 256, 16.0)]


class Moments(NamedTuple):
    """What an index needs of some posteriors. A mean or a variance may be infinite."""

    mean: Floats
    variance: Floats
    tail_and_excess: Callable[[Floats], tuple[Floats, Floats]]  # P(θ > x), and E[(θ - x)⁺].


def _clenshaw_curtis(points: int) -> tuple[Floats, Floats]:
    """Return nodes and weights on [0, 1]. The ends are nodes, so no jump can hide beside one."""
    nodes = (1.0 - np.cos(np.linspace(0.0, np.pi, points))) / 2.0
    legendre = np.polynomial.legendre.legvander(2.0 * nodes - 1.0, points - 1)
    return nodes, np.linalg.solve(legendre.T, np.eye(points)[0]).astype(float)


_NODES, _WEIGHTS = _clenshaw_curtis(17)
_, _COARSE_WEIGHTS = _clenshaw_curtis(9)  # For every other node.


class _Axis(NamedTuple):
    pdf: Function
    cdf: Function
    median: Floats
    scale: Floats
    support: tuple[Floats, Floats]
    odds: Floats

    def point_at(self, u: Floats) -> Floats:
        return np.clip(self.median + self.scale * np.sinh(u), *self.support)

    def place_of(self, x: Floats) -> Floats:
        return np.clip(np.arcsinh((x - self.median) / self.scale), -_FARTHEST, _FARTHEST)

    def panels(self, low: Floats, high: Floats) -> Floats:
        """Return the stack of low, high, three moments of sinh(u), and error over tolerance."""
        width = high - low
        u = low + np.multiply.outer(_NODES, width)
        pdf = self.pdf(self.point_at(u))
        is_sound = np.isfinite(pdf) & (pdf > _UNDERFLOW)
        density = np.where(is_sound, pdf, 0.0) * self.scale * np.cosh(u)
        y = np.sinh(u)
        terms = density, density * y, density * y * y
        moments = np.array([width * np.tensordot(_WEIGHTS, term, 1) for term in terms])
        coarse = np.array([width * np.tensordot(_COARSE_WEIGHTS, term[::2], 1) for term in terms])
        tolerance = _PANEL_ERROR * abs(moments).sum(axis=0) + _NEGLIGIBLE / (1.0 + self.odds)
        badness = abs(moments - coarse).sum(axis=0) / tolerance
        is_narrow = width <= _NARROWEST
        if (is_pole := is_narrow & (badness > 1.0) & (moments[0] > _NARROWEST)).any():
            mass = self.cdf(self.point_at(high)) - self.cdf(self.point_at(low))
            moments = np.where(is_pole, [mass, mass * y[0], mass * y[0] ** 2], moments)
        return np.array([low, high, *moments, np.where(is_narrow, 0.0, badness)])


def integrated(
    pdf: Function, cdf: Function, quantile: Function, support: tuple[Floats, Floats], odds: Floats
) -> Moments:
    """Integrate some posteriors, finely enough for these odds, which have the posteriors' shape."""
    try:
        lower, median, upper = (quantile(chance) + 0.0 * odds for chance in (0.1, 0.5, 0.9))
    except (ValueError, RuntimeError) as error:
        raise OgiError(f"SciPy cannot find a posterior's quantiles: {error}") from None
    axis = _Axis(pdf, cdf, median, (upper - lower) / 2.0, support, odds)
    if not (axis.scale > 0.0).all():
        raise OgiError("a posterior's parameters are not valid, or it has no spread")
    for width, reach in _FIRST_CUTS:
        panels = _refined(axis, _first_panels(axis, width, reach))
        missing = abs(panels[2].sum(axis=0) - 1.0)
        if (missing < _MASS_ERROR).all():
            return _moments(axis, panels)
    raise OgiError(
        f"a posterior's density does not integrate to 1; it is off by {missing.max():.1g}"
    )


def _first_panels(axis: _Axis, width: float, reach: float) -> Floats:
    """Cut the middle evenly, and go on outwards for as long as a tail adds to the variance."""
    ends = [axis.place_of(end) for end in axis.support]
    cuts = np.clip(np.add.outer(np.arange(-reach, reach + width, width), 0.0 * axis.odds), *ends)
    panels = [axis.panels(cuts[:-1], cuts[1:])]
    for side in (0, -1):
        edge = cuts[[side]]
        matters: Mask = edge != ends[side]
        while matters.any():
            further = np.where(matters, np.clip(1.5 * edge, *ends), edge)
            panels.append(axis.panels(np.minimum(edge, further), np.maximum(edge, further)))
            matters = (panels[-1][4] > _NEGLIGIBLE / (1.0 + axis.odds)) & (further != ends[side])
            edge = further
    return np.concatenate(panels, axis=1)


def _refined(axis: _Axis, panels: Floats) -> Floats:
    while count := (panels[5] > 1.0).sum(axis=0).max(initial=0):
        if panels.shape[1] + count > _MOST_PANELS:
            raise OgiError("a posterior's density is too rough or too noisy to integrate")
        panels = np.take_along_axis(panels, np.argsort(-panels[5], axis=0)[None], axis=1)
        low, high = panels[:2, :count]
        middle = (low + high) / 2.0
        halves = axis.panels(np.concatenate([low, middle]), np.concatenate([middle, high]))
        panels = np.concatenate([halves, panels[:, count:]], axis=1)
    return panels


def _moments(axis: _Axis, panels: Floats) -> Moments:
    low, high, mass, first, second, _ = panels

    def total(terms: Floats) -> Floats:
        """The sum is infinite if its terms still matter where the density ends, far out."""
        reach = np.maximum(-low, high)
        last = np.where((mass > 0.0) & (reach > _FAR), reach, np.nan)
        is_last = last >= np.fmax.reduce(last, axis=0) - 1.0
        rate = np.where(is_last, abs(terms) / (high - low), 0.0).max(axis=0)
        return np.where(rate > 1e-6 * abs(terms).sum(axis=0), np.inf, terms.sum(axis=0))

    def tail_and_excess(x: Floats) -> tuple[Floats, Floats]:
        u = axis.place_of(x)
        is_above = low >= u
        next_cut = np.where(high >= u, np.where(is_above, low, high), np.inf).min(axis=0)
        part = axis.panels(u[None], np.where(np.isfinite(next_cut), next_cut, u)[None])[:, 0]
        tail = (mass * is_above).sum(axis=0) + part[2]
        above = (first * is_above).sum(axis=0) + part[3]
        return tail, axis.scale * np.maximum(above - np.sinh(u) * tail, 0.0)

    mean = total(first)
    variance = axis.scale**2 * (total(second) - mean**2)
    return Moments(axis.median + axis.scale * mean, variance, tail_and_excess)
