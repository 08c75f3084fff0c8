"""Escape text so that pdfLaTeX shows it as typed."""

import re
import unicodedata

_CAPITAL_GREEK = "gamma delta theta lambda xi pi sigma upsilon phi psi omega"
_SMALL_GREEK = f"alpha beta epsilon zeta eta iota kappa mu nu rho tau chi {_CAPITAL_GREEK}"
_GREEK_ACCENTS = {"\u0301": "acute", "\u0300": "grave", "\u0308": "ddot", "\u0342": "tilde"}
_SCRIPTS = {"<sub>": "textsubscript", "<super>": "textsuperscript"}
_MATHEMATICS = {
    "∞": r"\infty",
    "≤": r"\leq",
    "≥": r"\geq",
    "≠": r"\neq",
    "−": "-",
    "±": r"\pm",
    "≈": r"\approx",
    "√": r"\surd",
    "∑": r"\sum",
    "∈": r"\in",
    "ℓ": r"\ell",
    "′": r"\prime",
    "ς": r"\varsigma",
}


def _greek(case: str, names: str) -> dict[str, str]:
    letters = {}
    for name in names.split():
        letter = unicodedata.lookup(f"greek {case} letter {name.replace('lambda', 'lamda')}")
        letters[letter] = "\\" + (name.title() if case == "capital" else name)
    return letters


_MATHEMATICS |= _greek("small", _SMALL_GREEK) | _greek("capital", _CAPITAL_GREEK)
# TeX has no commands for the Greek letters that look like Latin ones.
_MATHEMATICS |= {
    greek: rf"\mathrm{{{latin}}}"
    for greek, latin in zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True)
}
_TEXT = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    '"': r"\texttt{\char34}",
    "`": r"\`{}",
    "-": "-{}",
    "'": "'{}",
    # After the end of a row, these would be read as its arguments.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
}


def latex_text(text: str, math: bool = False) -> str:
    """Escape text. With `math`, whatever stands between two dollars is left as it is."""
    if math:
        pieces = re.split(r"(\$[^$]*\$)", text)
        pieces[::2] = map(latex_text, pieces[::2])
        return "".join(pieces)
    escaped = "".join(map(_escaped, unicodedata.normalize("NFC", text)))
    return re.sub(r"([-'])\{\}(?!\1)", r"\1", escaped)  # Only a doubled one would make a ligature.


def _escaped(character: str) -> str:
    if character in _TEXT:
        return _TEXT[character]
    kind = unicodedata.decomposition(character).partition(" ")[0]
    if kind in _SCRIPTS:
        return rf"\{_SCRIPTS[kind]}{{{latex_text(unicodedata.normalize('NFKC', character))}}}"
    base, *accents = list(unicodedata.normalize("NFKD", character))
    symbol = _MATHEMATICS.get(character) or _MATHEMATICS.get(base)
    if symbol is None:
        return character
    for accent in accents:
        if accent in _GREEK_ACCENTS:
            symbol = rf"\{_GREEK_ACCENTS[accent]}{{{symbol}}}"
    return f"${symbol}$"
