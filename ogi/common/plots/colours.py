"""Line styles, and the colours of arms.

The colours are Okabe and Ito's or Paul Tol's, made for colour-blind readers.
"""

from typing import Any, NamedTuple


class LineStyle(NamedTuple):
    color: str
    linestyle: Any
    marker: str


SOLID = "-"


DASHED = (0, (4, 1.6))


DOTTED = (0, (1, 1.3))


DASH_DOT = (0, (5, 1.4, 1, 1.4))


DASHES = (SOLID, DASHED, DOTTED, DASH_DOT)


MARKERS = "osD^vP<>Xph*d"


ARM_COLOURS = (
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#CC79A7",
    "#E69F00",
    "#56B4E9",
    "#332288",
    "#666666",
)


def arm_style(arm: int, policy: int) -> LineStyle:
    return LineStyle(
        ARM_COLOURS[arm % len(ARM_COLOURS)],
        DASHES[policy % len(DASHES)],
        MARKERS[arm % len(MARKERS)],
    )
