"""A table prints its records as plain text, CSV, JSON, Markdown, LaTeX or HTML.

A user's label stays the text that was typed.
"""

import csv
import io
import json
import math
import re
import statistics
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from ogi.common.errors import OgiError, suggestion
from ogi.common.latex import latex_text, preamble_comments
from ogi.common.words import value_words

Columns = dict[str, Any]  # Arrays, or single values, that broadcast together.
_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]")


class Best(str):
    """A cell that stands out: in bold, or with a star where there is no bold."""


@dataclass(frozen=True)
class Table:
    """CSV and JSON keep every digit and use the records' keys.

    The other formats are for reading.
    """

    records: list[dict[str, Any]]
    headings: dict[str, str] = field(default_factory=dict)
    # Format specifications of the columns of floats.
    styles: dict[str, str] = field(default_factory=dict)
    swept: Collection[str] = ()  # The columns of swept values.

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(key for record in self.records for key in record))

    def only(self, names: list[str]) -> "Table":
        """Return the columns up to `policy`, and these, by key or by heading."""
        keys = {heading: key for key, heading in self.headings.items()}
        keys |= {key: key for key in self.columns}
        # A metric with a value for each arm has the columns pulls.0, pulls.1 and so on.
        names = [
            column
            for name in names
            for column in [key for key in self.columns if key.startswith(f"{name}.")] or [name]
        ]
        for name in names:
            if keys.get(name) not in self.columns:
                raise OgiError(f"there is no column '{name}'; {suggestion(name, self.columns)}")
        kept = [*self.columns[: self.columns.index("policy") + 1], *(keys[name] for name in names)]
        records = [{key: record.get(key) for key in kept} for record in self.records]
        return replace(self, records=records)

    def is_text(self, column: str) -> bool:
        """Tell whether the column holds words, which are aligned to the left."""
        has_words = any(isinstance(record.get(column), str) for record in self.records)
        return has_words and column not in self.styles

    def cells(self) -> list[list[str]]:
        columns = self.columns
        rows = [
            [self._cell(column, record.get(column)) for column in columns]
            for record in self.records
        ]
        return [[self.headings.get(column, column) for column in columns], *rows]

    def _cell(self, column: str, value: Any) -> str:
        if _is_missing(value):
            return ""
        if isinstance(value, float):
            return format(value, "z" + self.styles.get(column, ".10g"))
        if isinstance(value, int):
            return f"{value:,}"
        if column in self.swept:
            return value_words(value)
        if isinstance(value, str):
            return value
        return str(value)

    def text(self) -> str:
        def shown(cell: str) -> str:
            line = printable(cell).replace("\n", r"\n")
            if isinstance(cell, Best):
                return f"{line} *"
            return line

        return self._tabulated("simple", shown)

    def html(self) -> str:
        return self._tabulated("html", str)

    def _tabulated(self, form: str, shown: Callable[[str], str]) -> str:
        from tabulate import tabulate

        heading, *rows = [[shown(cell) for cell in row] for row in self.cells()]
        sides = ["left" if self.is_text(column) else "right" for column in self.columns]
        return str(tabulate(rows, heading, form, disable_numparse=True, colalign=sides))

    def csv(self) -> str:
        text = io.StringIO()
        writer = csv.DictWriter(text, self.columns, lineterminator="\n")
        writer.writerow({key: _csv_cell(key) for key in self.columns})
        for record in self.records:
            writer.writerow({key: _csv_cell(value) for key, value in record.items()})
        return text.getvalue()

    def json(self) -> str:
        lines = []
        for record in self.records:
            cells = {key: _json_cell(value) for key, value in record.items()}
            lines.append(f" {json.dumps(cells)}")
        return "[\n" + ",\n".join(lines) + "\n]\n"

    def markdown(self) -> str:
        heading, *rows = [[_markdown_cell(cell) for cell in row] for row in self.cells()]
        rule = [":--" if self.is_text(column) else "--:" for column in self.columns]
        return "".join(f"| {' | '.join(row)} |\n" for row in [heading, rule, *rows])

    def latex(self, math: bool = False) -> str:
        """Return the table as LaTeX, for the booktabs package. With `math`, $...$ is kept."""
        texts = [self.is_text(column) for column in self.columns]
        heading, *rows = self.cells()
        sides = "".join("l" if is_text else "r" for is_text in texts)
        lines = [rf"\begin{{tabular}}{{{sides}}}", r"\toprule"]
        lines.append(" & ".join(_latex_cell(cell, math) for cell in heading) + r" \\")
        lines.append(r"\midrule")
        for row in rows:
            cells = [
                _latex_cell(cell, math) if is_text else _latex_number(cell)
                for cell, is_text in zip(row, texts, strict=True)
            ]
            lines.append(" & ".join(cells) + r" \\")
        body = "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])
        return "\n".join([*preamble_comments(body), body])


def as_records(columns: Columns) -> list[dict[str, Any]]:
    import numpy as np  # Not at the top, since `ogi --help` imports this module.

    values = [array.ravel().tolist() for array in np.broadcast_arrays(*columns.values())]
    return [dict(zip(columns, row, strict=True)) for row in zip(*values, strict=True)]


def style_for(resolution: float, largest: float) -> str:
    """Return fixed decimals that show two digits of `resolution`, unless that takes too many."""
    if not 0.0 < resolution < math.inf:
        return ".6g"
    decimals = max(0, 1 - math.floor(math.log10(resolution)))
    if decimals <= 9 and largest < 1e12:
        return f".{decimals}f"
    digits = decimals + math.ceil(math.log10(max(largest, resolution)))
    return f".{min(max(digits, 3), 15)}g"


def style_for_errors(errors: Iterable[float], largest: float) -> str:
    """Return a style that shows two digits of a typical error, and at least one of every error."""
    # An error that is only rounding, as of a policy that always pulls alike, counts as none.
    real = [error for error in errors if error > 1e-12 * largest] or [0.0]
    return style_for(min(statistics.median(real), 10.0 * min(real)), largest)


def markdown_text(text: str) -> str:
    lines = map(printable, text.splitlines())
    return "<br>".join(re.sub(r"[\\`*_\[\]<>|$&~#]", r"\\\g<0>", line) for line in lines)


def printable(text: str) -> str:
    """Escape the characters that would drive a terminal, turn its text round, or break an SVG."""
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


def _markdown_cell(cell: str) -> str:
    if isinstance(cell, Best):
        return f"**{markdown_text(cell)}**"
    return markdown_text(cell)


def _json_cell(value: Any) -> Any:
    """JSON has no NaN and no infinity."""
    if _is_missing(value) or value in (math.inf, -math.inf):
        return None
    return value


def _latex_cell(text: str, math: bool) -> str:
    return latex_text(printable(" ".join(text.splitlines())), math)


def _latex_number(text: str) -> str:
    number = text.replace("-", "$-$").replace("%", r"\%").replace(" ± ", r"\,$\pm$\,")
    number = number.replace("†", r"$^\dagger$").replace("‡", r"$^\ddagger$")
    if isinstance(text, Best):
        return rf"\textbf{{{number}}}"
    return number


def _is_missing(value: Any) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def _csv_cell(value: Any) -> Any:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    if _is_missing(value):
        return ""
    if not isinstance(value, str):
        return value
    if value.startswith(("=", "+", "-", "@")):
        return f"'{printable(value)}"
    return printable(value)
