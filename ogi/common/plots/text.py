"""Figures show users' text as it was typed, in a font that has its letters."""

import textwrap
from contextlib import suppress
from functools import cache

import matplotlib
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.text import Text

from ogi.common.latex import latex_text
from ogi.common.tables import printable


def as_typed(text: str, math: bool = False) -> str:
    """Escape text for whatever will read it, so that labels need no settings of their own."""
    text = printable(text)
    if matplotlib.rcParams["text.usetex"]:
        return latex_text(text, math)
    if math or not matplotlib.rcParams["text.parse_math"]:
        return text
    return text.replace("$", r"\$")


def add_fallback_fonts(artist: Artist) -> None:
    """For each letter that its own font lacks, give a text an installed font that has it."""
    for text in artist.findobj(Text):
        assert isinstance(text, Text)
        if not text.get_text().isascii():
            text.set_fontfamily(fonts_for(text.get_text(), text.get_fontproperties()))


def fonts_for(text: str, font: font_manager.FontProperties) -> list[str]:
    """Return the font's families, and then others for the letters that it lacks."""
    usual = font_manager.get_font(font_manager.findfont(font))
    letters = [letter for letter in sorted(set(text)) if letter.isprintable()]
    lacking = [letter for letter in letters if not usual.get_char_index(ord(letter))]
    return list(dict.fromkeys([*font.get_family(), *filter(None, map(_family_with, lacking))]))


@cache
def _family_with(letter: str) -> str | None:
    for path in _system_fonts():
        with suppress(RuntimeError, OSError):  # Some font files cannot be read.
            font = font_manager.get_font(path)
            if font.get_char_index(ord(letter)) and font.scalable:
                # Matplotlib's own list may be older than the font.
                font_manager.fontManager.addfont(path)
                return font.family_name
    return None


@cache
def _system_fonts() -> list[str]:
    return sorted(font_manager.findSystemFonts())


def short_name(arm: str) -> str:
    """Return an arm's name as a label of at most two lines."""
    return as_typed(textwrap.fill(arm, 30, max_lines=2, placeholder="…"))
