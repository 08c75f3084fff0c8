"""Each policy is drawn in a style of its own.

Its colour depends on what it is, not on its place or label, so it holds in every figure.

Most colours are Okabe and Ito's or Paul Tol's, made for colour-blind readers. Dashes and markers
carry over to grey.
"""

import math
import zlib
from collections.abc import Sequence
from functools import cache

from matplotlib.colors import rgb_to_hsv, to_rgb

from ogi.common.plots.colours import DASH_DOT, DASHED, DASHES, DOTTED, MARKERS, SOLID, LineStyle
from ogi.experiments.runner.conflicts import all_parameters
from ogi.experiments.store.manifest import StoredSeries

_SPARE_COLOURS = (
    "#AA4499",
    "#999933",
    "#44AA99",
    "#661100",
    "#CC6677",
    "#117733",
    "#6699CC",
    "#997700",
    "#EE3377",
)
_KNOWN = {
    "ogi 1 100": LineStyle("#0072B2", SOLID, "o"),
    "ogi 1 50": LineStyle("#56B4E9", DASHED, "v"),
    "ogi 1 150": LineStyle("#332288", DOTTED, "^"),
    "ogi 1 0": LineStyle("#004488", SOLID, "o"),
    "ogi 3 100": LineStyle("#56B4E9", DASHED, "p"),
    "ogi inf 100": LineStyle("#332288", DOTTED, "h"),
    "ogi_scaled 10 100": LineStyle("#C51B8A", SOLID, "o"),
    "ids kl": LineStyle("#D55E00", DASH_DOT, "s"),
    "ids variance": LineStyle("#D55E00", DASH_DOT, "s"),
    "thompson": LineStyle("#009E73", SOLID, "D"),
    "bayes_ucb 0": LineStyle("#E69F00", DASHED, "X"),
    "gittins_doubling": LineStyle("#882255", DASHED, "<"),
    "gittins_approx 100": LineStyle("#CC79A7", SOLID, ">"),
    "optimal": LineStyle("#000000", SOLID, "*"),
    "knowledge_gradient": LineStyle("#999933", DOTTED, "P"),
    "kl_ucb 0": LineStyle("#7B3294", DASH_DOT, "d"),
    "ucb1 2": LineStyle("#8C510A", DASHED, "v"),
    "greedy": LineStyle("#666666", DASH_DOT, "^"),
    "uniform": LineStyle("#AAAAAA", SOLID, "d"),
    "finite_horizon": LineStyle("#B2182B", SOLID, "*"),
    "empirical_bayes": LineStyle("#6A3D9A", DASHED, "h"),
    "top_two 0.5": LineStyle("#CC3311", DASHED, "v"),
    "epsilon_greedy 0.1": LineStyle("#AA4499", SOLID, "P"),
    "moss": LineStyle("#17BECF", DOTTED, "<"),
    "ucb_tuned": LineStyle("#F781BF", DASH_DOT, ">"),
    "gp_ucb 0.9": LineStyle("#EE3377", DOTTED, "p"),
}
BOUND_STYLE = LineStyle("#000000", (0, (7, 2.5)), "")
# This is the least distance between two colours, in the cube of red, green and blue.
_DISTINCT = 0.4
# Two vivid colours look related if their hues are closer than this share of a turn.
_DISTINCT_HUE = 0.08
_LEVELS = (0x00, 0x40, 0x80, 0xC0, 0xF0)
_ANY_COLOUR = [
    f"#{r:02X}{g:02X}{b:02X}"
    for r in _LEVELS
    for g in _LEVELS
    for b in _LEVELS
    if 0.3 * r + 0.6 * g + 0.1 * b < 175
]


def _identity(series: StoredSeries) -> str:
    values = [value for key, value in all_parameters(series).items() if key not in series.options]
    values += series.options.items()
    if series.code_digest:
        values.append("own")
    words = [f"{value:.12g}" if isinstance(value, float) else str(value) for value in values]
    return " ".join([series.name, *words])


@cache
def _hue_and_saturation(colour: str) -> tuple[float, float]:
    hue, saturation, _ = rgb_to_hsv(to_rgb(colour))
    return hue, saturation


@cache
def _difference(colour: str, other: str) -> float:
    """Return how unlike two colours look, where 1 is enough.

    A paler shade of a hue is not enough.
    """
    hue, saturation = _hue_and_saturation(colour)
    other_hue, other_saturation = _hue_and_saturation(other)
    difference = math.dist(to_rgb(colour), to_rgb(other)) / _DISTINCT
    turn = abs(hue - other_hue)
    if min(saturation, other_saturation) > 0.2 and min(turn, 1.0 - turn) < _DISTINCT_HUE:
        return difference / 1.6
    return difference


class _Palette:
    """The colours to choose from, each with its least difference from any that is taken."""

    def __init__(self, taken: list[str]) -> None:
        self._differences = dict.fromkeys([*_SPARE_COLOURS, *_ANY_COLOUR], math.inf)
        for colour in taken:
            self.take(colour)

    def take(self, taken: str) -> None:
        for colour, least in self._differences.items():
            self._differences[colour] = min(least, _difference(colour, taken))

    def distinct(self, wished: str) -> str:
        """Return the first colour that is unlike those taken, or else the least like them."""
        for colour in (wished, *_SPARE_COLOURS):
            if self._differences[colour] >= 1.0:
                return colour
        return max(_ANY_COLOUR, key=self._differences.__getitem__)


def line_styles(every: Sequence[StoredSeries]) -> dict[str, LineStyle]:
    """Return a style for each label. No two share a marker while any is left."""
    styles: dict[str, LineStyle] = {}
    chosen = [series.colour for series in every if series.colour]
    palette = _Palette([BOUND_STYLE.color, *chosen])
    for series in sorted(every, key=lambda series: _identity(series) not in _KNOWN):
        number = zlib.crc32(_identity(series).encode())
        colours = [style.color for style in styles.values()]
        style = _KNOWN.get(_identity(series))
        is_taken = style and (
            style.color in colours or any(_difference(style.color, one) < 1.0 for one in chosen)
        )
        if not style or is_taken or series.colour:
            wished = _SPARE_COLOURS[number % len(_SPARE_COLOURS)]
            colour = series.colour or palette.distinct(wished)
            dashes = [other.linestyle for other in styles.values()]
            rarest_dash = min(DASHES, key=dashes.count)
            style = LineStyle(colour, rarest_dash, MARKERS[number % len(MARKERS)])
        markers = [other.marker for other in styles.values()]
        rarest_marker = min([style.marker, *MARKERS], key=markers.count)
        styles[series.label] = style._replace(marker=rarest_marker)
        palette.take(style.color)
    return styles
