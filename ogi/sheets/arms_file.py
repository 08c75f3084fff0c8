"""A spreadsheet of arms and their counts, as posteriors."""

import math
import unicodedata
import warnings
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from ogi import limits
from ogi.errors import OgiError, OgiWarning
from ogi.families.setting import BetaLaw, Law, NormalLaw, Strict
from ogi.sheets.columns import choose_columns, recognised
from ogi.sheets.numerals import decimal_mark, reading
from ogi.sheets.sheet import Sheet, read_sheet
from ogi.sheets.text import read_text

Role = Literal["arm", "successes", "failures", "trials", "alpha", "beta", "n", "mean"]
_COUNTS = ("successes", "failures", "trials", "n")
_TOTALS = ("total", "totals", "grand total", "sum", "overall", "summe", "gesamt")
_MOST_FAULTS_SHOWN = 20


class ArmsFormat(Strict):
    """What a file cannot say for itself."""

    columns: dict[Role, str] = {}  # noqa: RUF012 (pydantic copies defaults)
    decimal: Literal[".", ","] | None = None
    encoding: str = "utf-8"


@dataclass(frozen=True)
class ArmsFile:
    path: Path
    arms: dict[str, dict[str, float]]  # Each has successes and failures, alpha and beta, or n and mean.

    @property
    def family(self) -> Literal["bernoulli", "gaussian"]:
        return "gaussian" if self._has("mean") else "bernoulli"

    @property
    def gives_posteriors(self) -> bool:
        return self._has("alpha")

    def total_pulls(self) -> int:
        """Alpha and beta are taken to have grown from Beta(1, 1)."""
        if self.gives_posteriors:
            return round(sum(max(arm["alpha"] + arm["beta"] - 2.0, 0.0) for arm in self.arms.values()))
        return round(sum(arm["n"] if "n" in arm else arm["successes"] + arm["failures"] for arm in self.arms.values()))

    def posteriors(self, prior: Law | None, noise_sd: list[float]) -> list[Law]:
        if prior and self.gives_posteriors:
            raise OgiError(f"{self.path} gives alpha and beta, which already include a prior, so it takes no other")
        if len(noise_sd) not in (1, len(self.arms)):
            raise OgiError(f"{self.path} has {len(self.arms)} arms, but there are {len(noise_sd)} noise sds")
        prior, laws, doubtful = prior or (NormalLaw() if self._has("mean") else BetaLaw()), [], []
        for number, (name, arm) in enumerate(self.arms.items()):
            try:
                laws.append(_posterior(arm, prior, noise_sd[number % len(noise_sd)]))
            except ValidationError:
                raise OgiError(
                    f"{self.path}: the posterior of '{name}' is beyond the range that ogi supports"
                ) from None
            if isinstance(prior, NormalLaw) and _contradicts(arm, prior, noise_sd[number % len(noise_sd)]):
                doubtful.append(name)
        if doubtful:
            cause = f"the mean of {doubtful[0]!r} is far outside the prior {prior}, which pulls it in"
            warnings.warn(cause, OgiWarning, stacklevel=2)
        return laws

    def _has(self, role: str) -> bool:
        return role in next(iter(self.arms.values()))


def _posterior(arm: dict[str, float], prior: Law, noise_sd: float) -> Law:
    if isinstance(prior, NormalLaw):
        weight = (noise_sd / prior.sd) ** 2 + arm["n"]
        return NormalLaw(
            mean=prior.mean + arm["n"] * (arm["mean"] - prior.mean) / weight, sd=noise_sd / math.sqrt(weight)
        )
    if "alpha" in arm:
        return BetaLaw(**arm)
    return BetaLaw(alpha=prior.alpha + arm["successes"], beta=prior.beta + arm["failures"])


def _contradicts(arm: dict[str, float], prior: NormalLaw, noise_sd: float) -> bool:
    return arm["n"] > 0 and abs(arm["mean"] - prior.mean) > 4.0 * math.hypot(prior.sd, noise_sd / math.sqrt(arm["n"]))


def read_arms(path: Path, arms_format: ArmsFormat, family: str | None = None) -> ArmsFile:
    advice = "save it as CSV UTF-8, or name its encoding, as in --encoding cp1252 or --encoding utf-16"
    text = read_text(path, limits.ARMS_FILE_BYTES, arms_format.encoding, advice)
    named = {str(role): heading for role, heading in arms_format.columns.items()}
    try:
        sheet = read_sheet(text, partial(recognised, named=named))
        return ArmsFile(path, _arms(sheet, choose_columns(sheet.header, named, family), arms_format.decimal))
    except OgiError as error:
        raise OgiError("\n".join(f"{path}: {line}" for line in str(error).split("\n"))) from None


def _arms(sheet: Sheet, columns: dict[str, int], decimal: str | None) -> dict[str, dict[str, float]]:
    name_column = columns.pop("arm")
    cells = [(row, own[at], role in _COUNTS) for row, own in sheet.rows.items() for role, at in columns.items()]
    advice = "remove the thousands separators, or give the decimal mark with --decimal . or --decimal ,"
    decimal = decimal or decimal_mark(cells, sheet.delimiter, advice)
    arms: dict[str, dict[str, float]] = {}
    rows: dict[str, int] = {}
    faults = []
    for row, own in sheet.rows.items():
        name = unicodedata.normalize("NFC", own[name_column])
        try:
            if not name:
                raise OgiError("the arm has no name")
            if rows.setdefault(name, row) != row:
                raise OgiError(f"the arm {name!r} is repeated; it is also in row {rows[name]}")
            arms[name] = _numbers({role: (sheet.header[at], own[at]) for role, at in columns.items()}, decimal)
        except OgiError as error:
            faults.append(f"row {row}: {error}")
    if faults:
        rest = [f"and {len(faults) - _MOST_FAULTS_SHOWN:,} more rows"] if len(faults) > _MOST_FAULTS_SHOWN else []
        raise OgiError("\n".join(faults[:_MOST_FAULTS_SHOWN] + rest))
    if not arms:
        raise OgiError("there are no arms under the header")
    return _without_total(arms, rows)


def _numbers(cells: dict[str, tuple[str, str]], decimal: str) -> dict[str, float]:
    """One arm's numbers, from the heading and the text of each role."""
    arm: dict[str, float] = {}
    for role, (heading, cell) in cells.items():
        number = 0.0 if role == "mean" and not cell and arm["n"] == 0 else reading(cell, decimal)
        if number is None:
            raise OgiError(f"{heading} is {cell!r}, which is not a number" if cell else f"{heading} is empty")
        if role in _COUNTS and (number < 0 or not number.is_integer()):
            raise OgiError(f"{heading} is '{cell}', but a count is a whole number, 0 or more")
        if role in ("alpha", "beta") and number < limits.SMALLEST_SHAPE:
            raise OgiError(f"{heading} is '{cell}', but it must be at least {limits.SMALLEST_SHAPE}")
        if abs(number) > (most := limits.LARGEST_REWARD if role == "mean" else limits.LARGEST_SHAPE):
            raise OgiError(f"{heading} is '{cell}', and the limit is {most:g}")
        arm[role] = number
    if "trials" in arm:
        said = {role: f"{heading} ({cell})" for role, (heading, cell) in cells.items()}
        failures = arm.pop("trials") - arm["successes"]
        if failures < 0:
            raise OgiError(f"{said['successes']} is above {said['trials']}")
        if arm.setdefault("failures", failures) != failures:
            raise OgiError(
                f"{said['successes']} and {said['failures']} do not add up to {said['trials']}; "
                "choose with --failures-column or --trials-column"
            )
    return arm


def _without_total(arms: dict[str, dict[str, float]], rows: dict[str, int]) -> dict[str, dict[str, float]]:
    for name in [name for name in arms if name.casefold().rstrip(":") in _TOTALS]:
        total = arms.pop(name)
        if not arms or any(total[role] != sum(arm[role] for arm in arms.values()) for role in total if role != "mean"):
            raise OgiError(
                f"row {rows[name]}: '{name}' looks like a total, but is not the others' sum; remove or rename it"
            )
        warnings.warn(
            f"row {rows[name]}, '{name}', is the sum of the others, so it is left out", OgiWarning, stacklevel=2
        )
    return arms
