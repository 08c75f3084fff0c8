"""Draw normal, gamma and Beta variables from a stream."""

import math
from typing import Any

import numpy as np

from ogi.common.types import Floats, Record
from ogi.core.compiler.intrinsics import local_copy, rarely_called
from ogi.core.compiler.jit import compiled, inlined
from ogi.core.numerics.streams import copy_stream, next_word, uniform

_LAYERS = 1024
# With this start, layers of equal area exactly reach the top of the bell.
_TAIL_START = 4.0388498461095045


def _layer_widths() -> Floats:
    height = math.exp(-0.5 * _TAIL_START**2)
    area = _TAIL_START * height + math.sqrt(math.pi / 2) * math.erfc(_TAIL_START / math.sqrt(2))
    widths = [area / height, _TAIL_START]
    while len(widths) < _LAYERS:
        height += area / widths[-1]
        widths.append(math.sqrt(-2 * math.log(height)))
    return np.array([*widths, 0.0])


_WIDTHS = _layer_widths()
_HEIGHTS = np.exp(-0.5 * _WIDTHS**2)


@inlined
def normal(stream: Record) -> float:
    """Draw a standard normal by the ziggurat of Marsaglia and Tsang (2000).

    The layer and the position take separate bits of one word.
    """
    layer, x = _point_in_layer(stream)
    if abs(x) < _WIDTHS[layer + 1]:
        return x
    spare = local_copy(stream)  # A stream that is lent out of line cannot stay in registers.
    x = _normal_near_edge(spare, layer, x)
    copy_stream(spare, stream)
    return x


@inlined
def _point_in_layer(stream: Record) -> tuple[Any, float]:
    word = np.int64(next_word(stream))
    layer = word & (_LAYERS - 1)
    return layer, (word >> 11) * 2.0**-52 * _WIDTHS[layer]


@compiled
def _normal_near_edge(stream: Record, layer: int, x: float) -> float:
    rarely_called()
    while abs(x) >= _WIDTHS[layer + 1]:
        if layer == 0:
            return math.copysign(_normal_tail(stream), x)
        height = _HEIGHTS[layer] + uniform(stream) * (_HEIGHTS[layer + 1] - _HEIGHTS[layer])
        if height < math.exp(-0.5 * x * x):
            break
        layer, x = _point_in_layer(stream)
    return x


@compiled
def _normal_tail(stream: Record) -> float:
    while True:
        beyond = -math.log(1.0 - uniform(stream)) / _TAIL_START
        if beyond * beyond < -2.0 * math.log(1.0 - uniform(stream)):
            return _TAIL_START + beyond


@inlined
def gamma_spread(shape: float) -> float:
    """Return the constant that `gamma` needs for this shape."""
    return 1.0 / math.sqrt(9.0 * shape - 3.0)


@inlined
def gamma(stream: Record, shape: float, spread: float) -> float:
    """Draw a gamma variable whose shape is at least 1, given its `gamma_spread`.

    This is the cubed normal of Marsaglia and Tsang (2000).
    """
    centre = shape - 1.0 / 3.0
    z = normal(stream)
    u = uniform(stream)
    root = 1.0 + spread * z
    # The log of the chance to accept is at least -z⁴ / (108 · centre · min(root, 1)), which spares
    # the logarithms.
    if (1.0 - u) * 108.0 * centre * min(root, 1.0) > (z * z) * (z * z):
        return centre * root * root * root
    spare = local_copy(stream)
    draw = _gamma_in_doubt(spare, centre, spread, z, u)
    copy_stream(spare, stream)
    return draw


@compiled
def _gamma_in_doubt(stream: Record, centre: float, spread: float, z: float, u: float) -> float:
    rarely_called()
    while True:
        cube = (1.0 + spread * z) ** 3
        if cube > 0.0 and math.log(u) < 0.5 * z * z + centre * (1.0 - cube + math.log(cube)):
            return centre * cube
        z = normal(stream)
        u = uniform(stream)


@compiled
def log_gamma_draw(stream: Record, shape: float) -> float:
    """Return the logarithm of a gamma draw of any shape.

    The draw itself underflows when the shape is small.
    """
    raised = shape if shape >= 1.0 else shape + 1.0
    log_draw = math.log(gamma(stream, raised, gamma_spread(raised)))
    if shape >= 1.0:
        return log_draw
    return log_draw + math.log(1.0 - uniform(stream)) / shape


@inlined
def beta_logit(stream: Record, alpha: float, beta: float) -> float:
    """Return the logit of a Beta draw."""
    return log_gamma_draw(stream, alpha) - log_gamma_draw(stream, beta)
