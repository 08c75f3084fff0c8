"""Escape text so that pdfLaTeX shows it as typed."""

import re
from functools import cache
from typing import Any

_ESCAPES = [
    (r"([-'])(?=\1)", r"\1{}"),  # Doubled, these would make a ligature.
    (r"([][*])", r"{\1}"),  # After the end of a row, these would be read as its arguments.
    (r"\|", r"\\textbar{}"),
    ('"', r"\\texttt{\\char34}"),
    ("`", r"\\`{}"),
    # pylatexenc's commands for these letters need a package, or are wrong outside mathematics.
    ("([\u0400-\u04ff])", r"\1"),
    ("ΐ", r"$\\acute{\\ddot{\\iota}}$"),
    ("ΰ", r"$\\acute{\\ddot{\\upsilon}}$"),
]
_OF_T1 = re.compile(
    r"\\(k|dh|DH|dj|DJ|ng|NG|th|TH|guil(lemot|lemet|singl)(left|right)|quote(dbl|singl)base)\b"
)


@cache
def _encoder() -> Any:
    from pylatexenc import latexencode  # Not at the top, since `ogi --help` imports this module.

    escapes = [(re.compile(pattern), replacement) for pattern, replacement in _ESCAPES]
    own = latexencode.UnicodeToLatexConversionRule(latexencode.RULE_REGEX, escapes)
    return latexencode.UnicodeToLatexEncoder(
        conversion_rules=[own, "defaults"], unknown_char_warning=False
    )


def latex_text(text: str, math: bool = False) -> str:
    """Escape text. With `math`, whatever stands between two dollars is left as it is."""
    pieces = re.split(r"(\$[^$]*\$)", text) if math else [text]
    pieces[::2] = map(_encoder().unicode_to_latex, pieces[::2])
    return "".join(pieces)


def preamble_comments(latex: str) -> list[str]:
    """Return a comment line if the text has letters that LaTeX's default font encoding lacks."""
    if _OF_T1.search(latex):
        return [r"% Some of these letters need T1 font encoding: \usepackage[T1]{fontenc}"]
    return []
