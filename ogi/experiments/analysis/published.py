"""Read a spreadsheet of published mean regrets, and compare ours with them."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, PositiveFloat, PositiveInt

from ogi.common.errors import OgiError
from ogi.common.validation import one_of, validated
from ogi.common.words import canonical
from ogi.core.families.registry import FAMILIES
from ogi.core.policies.registry import POLICIES, policy_name
from ogi.counts.numerals import decimal_mark, numbers
from ogi.counts.sheet import Sheet
from ogi.counts.sources import read_sheets
from ogi.experiments.analysis.comparison import Comparison
from ogi.experiments.analysis.estimates import final_mean
from ogi.experiments.runner.conflicts import all_parameters
from ogi.experiments.setting import Setting
from ogi.experiments.store.manifest import StoredSeries

# In combined standard errors. Regret is heavy-tailed, so a small sample understates its own error.
AGREEMENT = 3.5
_VARIANTS = {"ids_variance": ("ids", {"information": "variance"})}
_COUNTS = ("arms", "horizon")
_NUMBERS = (*_COUNTS, "regret", "se")
_KEYS_OF_SETTING = (*_COUNTS, "batch", "plays", "delay")
_COLUMNS = ("family", "policy", *_NUMBERS)


class Published(BaseModel):
    """A row of the file. Its other cells may be the policy's parameters, or keys of the setting."""

    model_config = ConfigDict(extra="allow", allow_inf_nan=False)

    family: one_of(FAMILIES)  # type: ignore[valid-type]
    arms: PositiveInt
    horizon: PositiveInt
    policy: Annotated[str, BeforeValidator(canonical)]
    regret: PositiveFloat
    se: PositiveFloat | None = None

    @property
    def case(self) -> str:
        """What the value is of."""
        return self.model_dump_json(exclude={"regret", "se"})

    def is_of_setting(self, setting: Setting) -> bool:
        """Whatever the row does not state is at its default."""
        stated = {"batch": 1, "plays": 1, "delay": 0, "means": ""} | dict(self)
        means = validated(str(stated["means"]).split(), list[float], "means")
        has_usual_prior = setting.prior == [setting.family.distribution()]
        return (
            self.family == setting.family.name
            and all(stated[key] == getattr(setting, key) for key in _KEYS_OF_SETTING)
            and sorted(means) == sorted(setting.means or [])
            and has_usual_prior
            and setting.noise_sd == [1.0]
            and not (setting.truth or setting.world)
        )

    def is_of_series(self, series: StoredSeries, setting: Setting) -> bool:
        name, parameters = _VARIANTS.get(self.policy, (policy_name(self.policy), {}))
        if name != series.name or name not in POLICIES or series.code_digest or series.options:
            return False
        stated = {key: value for key, value in self if key in POLICIES[name].model_fields}
        theirs = validated(parameters | stated, POLICIES[name], self.policy)
        return dict(theirs.resolved(setting.problem())) == all_parameters(series)


def read_published(path: Path) -> dict[str, Published]:
    try:
        sheets = read_sheets(path, _likeness)
        return _rows(max(sheets, key=lambda sheet: _likeness(sheet.header)))
    except OgiError as error:
        raise OgiError(str(error) if str(path) in str(error) else f"{path}: {error}") from None


def _likeness(header: list[str]) -> tuple[bool, int]:
    known = len({canonical(heading) for heading in header}.intersection(_COLUMNS))
    return known == len(_COLUMNS), known


def _rows(sheet: Sheet) -> dict[str, Published]:
    header = [canonical(column.heading) for column in sheet.columns]
    for name in _COLUMNS:
        if header.count(name) != 1:
            raise OgiError(f"there must be one column '{name}', not {header.count(name)}")
    if not len(sheet.rows):
        raise OgiError("there are no values under the header")
    columns = dict(zip(header, sheet.columns, strict=True))
    decimal = decimal_mark(sheet, [(columns[name], name in _COUNTS) for name in _NUMBERS])
    values = {name: numbers(column, decimal).tolist() for name, column in columns.items()}
    published = {}
    for at, number in enumerate(sheet.rows):
        cells = {
            name: column.at(at) if math.isnan(values[name][at]) else values[name][at]
            for name, column in columns.items()
            if column.at(at)
        }
        try:
            row = validated(cells, Published)
        except OgiError as error:
            raise OgiError(f"row {number}: {'; '.join(str(error).splitlines())}") from None
        if row.case in published:
            raise OgiError(
                f"row {number} repeats an earlier row's family, arms, horizon and policy"
            )
        published[row.case] = row
    return published


def against_published(comparison: Comparison, theirs: Published) -> Iterator[dict[str, Any]]:
    setting = comparison.setting
    if not theirs.is_of_setting(setting):
        return
    for series in comparison.series:
        if theirs.is_of_series(series, setting):
            ours = final_mean(comparison, series, "regret")
            combined_se = math.hypot(ours.se, theirs.se or ours.se)
            distance = float((ours.mean - theirs.regret) / combined_se)
            yield {
                "policy": series.label,
                "ours": float(ours.mean),
                "our se": float(ours.se),
                "published": theirs.regret,
                "its se": theirs.se,
                "difference in se": distance,
                "verdict": "agrees" if abs(distance) < AGREEMENT else "DISAGREES",
            }
