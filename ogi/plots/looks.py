"""How each policy is drawn. Its colour depends on what it is, not on its place or label, so it holds in every figure.

The colours are Okabe and Ito's and Paul Tol's, made for colour-blind readers. Dashes and markers carry over to grey.
"""

import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

from ogi.store.manifest import StoredSeries


class Look(NamedTuple):
    color: str
    linestyle: Any
    marker: str


_SOLID, _DASHED, _DOTTED, _DASH_DOT = "-", (0, (4, 1.6)), (0, (1, 1.3)), (0, (5, 1.4, 1, 1.4))
_DASHES, _MARKERS = (_SOLID, _DASHED, _DOTTED, _DASH_DOT), "osD^vP<>Xph*d"
_SPARE_COLOURS = ("#AA4499", "#999933", "#44AA99", "#661100", "#CC6677", "#117733", "#6699CC", "#997700", "#EE3377")
_KNOWN = {
    "ogi 1 100": Look("#0072B2", _SOLID, "o"),
    "ogi 1 50": Look("#56B4E9", _DASHED, "v"),
    "ogi 1 150": Look("#332288", _DOTTED, "^"),
    "ogi 1 0": Look("#004488", _SOLID, "o"),
    "ogi 3 100": Look("#56B4E9", _DASHED, "p"),
    "ogi inf 100": Look("#332288", _DOTTED, "h"),
    "ids kl": Look("#D55E00", _DASH_DOT, "s"),
    "ids variance": Look("#D55E00", _DASH_DOT, "s"),
    "thompson": Look("#009E73", _SOLID, "D"),
    "bayes_ucb": Look("#E69F00", _DASHED, "X"),
    "gittins_doubling": Look("#882255", _DASHED, "<"),
    "gittins_approx 100": Look("#CC79A7", _SOLID, ">"),
    "optimal": Look("#000000", _SOLID, "*"),
    "knowledge_gradient": Look("#999933", _DOTTED, "P"),
    "kl_ucb": Look("#44AA99", _DASH_DOT, "d"),
    "ucb1": Look("#117733", _DASHED, "v"),
    "greedy": Look("#666666", _DASH_DOT, "^"),
    "uniform": Look("#AAAAAA", _SOLID, "x"),
}


def _own_look(series: StoredSeries) -> Look:
    values = [f"{value:.12g}" if isinstance(value, float) else str(value) for value in series.parameters.values()]
    identity = " ".join([series.name, *values])
    if identity in _KNOWN and not series.code_digest:
        return _KNOWN[identity]
    number = zlib.crc32(identity.encode())
    return Look(
        _SPARE_COLOURS[number % len(_SPARE_COLOURS)], _DASHES[number % len(_DASHES)], _MARKERS[number % len(_MARKERS)]
    )


def looks(every: Sequence[StoredSeries]) -> dict[str, Look]:
    """By label. Series that would share a colour get different dashes, and none share a marker while any is left."""
    found: dict[str, Look] = {}
    for series in every:
        look = _own_look(series)
        dashes = [other.linestyle for other in found.values() if other.color == look.color]
        markers = [other.marker for other in found.values()]
        dash = min([look.linestyle, *_DASHES], key=dashes.count)
        found[series.label] = Look(look.color, dash, min([look.marker, *_MARKERS], key=markers.count))
    return found
