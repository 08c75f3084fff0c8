"""What all figures share: their style, text that is shown as typed, and saving."""

import io
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.ticker import FuncFormatter

from ogi.errors import OgiError
from ogi.store.files import FIGURE_FORMATS, FIGURE_MARK

AS_TYPED: dict[str, Any] = {"parse_math": False, "usetex": False}
THOUSANDS = FuncFormatter(lambda value, position: f"{value:,.12g}")
_SAVING = {"pdf.fonttype": 42, "svg.fonttype": "none", "svg.hashsalt": "ogi"}  # No Type 3 fonts, and no random ids.
_METADATA: dict[str, dict[str, Any]] = {
    "png": {"Software": FIGURE_MARK},
    "pdf": {"Creator": FIGURE_MARK, "CreationDate": None},
    "svg": {"Creator": FIGURE_MARK, "Date": None},
}


def new_figure(title: str, caption: str, width: float, height: float) -> Figure:
    """Sizes are in inches, and leave out the heading."""
    titles, captions = textwrap.wrap(title, int(9.5 * width)), textwrap.wrap(caption, int(14.5 * width))
    title_height, caption_height = 0.08 + 0.21 * len(titles), 0.16 * len(captions)
    total = height + title_height + caption_height
    figure = Figure((width, total))
    figure.set_layout_engine("constrained", rect=(0, 0, 1, height / total))
    figure.text(0.01, 1 - 0.06 / total, "\n".join(titles), va="top", size=11.5, weight="bold", **AS_TYPED)
    figure.text(0.01, 1 - title_height / total, "\n".join(captions), va="top", size=8.5, color="#444444", **AS_TYPED)
    return figure


def tidy(axes: Axes, x_label: str, y_label: str) -> None:
    axes.set_xlabel(x_label, size=9.5, **AS_TYPED)
    axes.set_ylabel(y_label, size=9.5, **AS_TYPED)
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(labelsize=8.5)
    axes.grid(color="#E6E6E6", linewidth=0.6)
    axes.set_axisbelow(True)


def legend(owner: Axes | Figure, handles: Sequence[Artist], labels: Sequence[str], **options: Any) -> Legend:
    """Matplotlib would hide a label that starts with an underscore, and read $ as mathematics."""
    made = owner.legend(handles, ["label"] * len(handles), fontsize=8.5, frameon=False, handlelength=3.2, **options)
    for text, label in zip(made.get_texts(), labels, strict=True):
        text.set(text=label, **AS_TYPED)
    made.get_title().set(fontsize=8.5, color="#444444", **AS_TYPED)
    return made


def check_format(path: Path) -> str:
    if (suffix := path.suffix.lower().removeprefix(".")) not in FIGURE_FORMATS:
        raise OgiError(f"the name of the figure {path} must end in .{', .'.join(FIGURE_FORMATS)}")
    return suffix


def save(figure: Figure, path: Path) -> None:
    suffix, content = check_format(path), io.BytesIO()
    with matplotlib.rc_context(_SAVING):  # type: ignore[arg-type, unused-ignore]
        figure.savefig(content, format=suffix, dpi=170, metadata=_METADATA[suffix])
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.getvalue())
