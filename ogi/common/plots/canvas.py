"""All figures share this style, this heading, and this way of being saved."""

import io
import textwrap
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from os import PathLike
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.ticker import FuncFormatter

from ogi.common.errors import OgiError
from ogi.common.files import FIGURE_MARK, figure_path, replace_file
from ogi.common.plots.text import as_typed, with_fallbacks

FONT_SIZE = 8.5
GREY = "#444444"
THOUSANDS = FuncFormatter(lambda value, position: f"{value:,.12g}")
_STYLE: dict[Any, Any] = {
    "text.usetex": False,
    "text.parse_math": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlesize": "medium",
    "axes.labelsize": "medium",
    "xtick.labelsize": "medium",
    "ytick.labelsize": "medium",
    "legend.fontsize": "medium",
    "legend.frameon": False,
    "legend.handlelength": 2.6,
    "grid.color": "#E6E6E6",
    "grid.linewidth": 0.6,
    "lines.linewidth": 1.4,
    "pdf.fonttype": 42,  # No Type 3 fonts.
    "svg.fonttype": "none",
    "svg.hashsalt": "ogi",  # No random ids.
    "savefig.bbox": None,
}
_METADATA: dict[str, dict[str, Any]] = {
    "png": {"Software": FIGURE_MARK},
    "pdf": {"Creator": FIGURE_MARK, "CreationDate": None},
    "svg": {"Creator": FIGURE_MARK, "Date": None},
}


def percent(share: float, position: float | None = None) -> str:
    """Label a tick. PercentFormatter would write 40.0%, which crowds a small panel."""
    return as_typed(f"{round(100.0 * share, 9):zg}%")


def style(font_size: float | None = None) -> AbstractContextManager[None]:
    """Return the style for the figures that ogi saves, which are drawn and saved inside it.

    A caller's axes keep the caller's style.
    """
    families = with_fallbacks(matplotlib.rcParams["font.family"])
    settings: Any = _STYLE | {"font.size": font_size or FONT_SIZE, "font.family": families}
    return matplotlib.rc_context(settings)


def em() -> float:
    """Return the font's size, in inches."""
    return matplotlib.rcParams["font.size"] / 72.0


def _heading_lines(title: str, caption: str, width: float) -> tuple[list[str], list[str]]:
    titles = textwrap.wrap(title, max(1, int(1.2 * width / em())))
    return titles, textwrap.wrap(caption, max(1, int(1.75 * width / em())))


def heading_height(title: str, caption: str, width: float) -> float:
    """Return the inches that a heading takes in a figure of this width."""
    titles, captions = _heading_lines(title, caption, width)
    return em() * (0.7 * bool(titles) + 1.7 * len(titles) + 1.35 * len(captions))


def new_figure(
    title: str,
    caption: str,
    width: float,
    height: float,
    *,
    fits_heading: bool = False,
    math: bool = False,
) -> Figure:
    """Make a figure with a heading.

    Sizes are in inches. The heading is added to the height, unless the height `fits_heading` too.
    """
    titles, captions = _heading_lines(title, caption, width)
    title_height = heading_height(title, "", width)
    caption_height = heading_height("", caption, width)
    if fits_heading:
        total = height
    else:
        total = height + title_height + caption_height
    if total - title_height - caption_height < 6.0 * em():
        raise OgiError(
            f"a figure of {width:g} by {total:g} inches has no room under its heading; "
            "enlarge it, or use --bare"
        )
    figure = Figure((width, total))
    below_heading = 1 - (title_height + caption_height) / total
    figure.set_layout_engine("constrained", rect=(0, 0, 1, below_heading))
    if titles:
        text = as_typed("\n".join(titles), math)
        figure.text(0.01, 1 - 0.5 * em() / total, text, va="top", size="large", weight="bold")
    if captions:
        text = as_typed("\n".join(captions))
        figure.text(0.01, 1 - title_height / total, text, va="top", color=GREY)
    return figure


def legend(
    owner: Axes | Figure, handles: Sequence[Artist], labels: Sequence[str], **options: Any
) -> Legend:
    """Add a legend that shows every label.

    Matplotlib would hide a label that starts with an underscore.
    """
    made = owner.legend(handles, ["label"] * len(handles), **options)
    for text, label in zip(made.get_texts(), labels, strict=True):
        text.set_text(label)
    made.get_title().set_color(GREY)
    return made


def save(figure: Figure, path: Path) -> None:
    """Write the figure, whole or not at all."""
    suffix = path.suffix[1:].lower()
    content = io.BytesIO()
    try:
        figure.savefig(content, format=suffix, dpi=170, metadata=_METADATA[suffix])
    except ValueError as error:
        raise OgiError(
            f"{path} cannot be drawn; with --math, check what stands between dollars:\n"
            f"{str(error).strip()}"
        ) from None
    replace_file(path, content.getvalue())


def draw_to(path: str | PathLike[str], make: Callable[..., Figure], *arguments: Any) -> None:
    """Make a figure in ogi's own style, and write it."""
    with style():
        save(make(*arguments), figure_path(path))
