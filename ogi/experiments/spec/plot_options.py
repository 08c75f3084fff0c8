"""A spec's `plot` key gives the defaults that the flags of `ogi plot` override."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from ogi.common.document import yaml_value
from ogi.common.validation import Strict, Title, one_of
from ogi.core.metrics import FIGURES

Inches = Annotated[float, Field(ge=1, le=40)]


def _as_list(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return value
    return [value]


def _rising_pair(limits: list[float]) -> list[float]:
    if len(limits) != 2 or limits[0] >= limits[1]:
        raise ValueError("give two numbers, the lower limit and then a higher one")
    return limits


_Metrics: Any = Annotated[list[one_of(FIGURES)], BeforeValidator(_as_list)]  # type: ignore[misc]


class PlotOptions(Strict):
    metric: _Metrics | None = None  # By default, all that are stored.
    # By default time is linear, and a sweep is logarithmic if its values spread widely.
    log_x: bool | None = None
    log_y: bool | None = None  # By default, only for the distribution of regret.
    ylim: Annotated[list[float], AfterValidator(_rising_pair)] | None = None
    bound: bool = False
    bands: bool = True
    baseline: str | None = None
    control: Annotated[str, BeforeValidator(str)] | None = None
    null: Annotated[dict[str, Any], AfterValidator(yaml_value)] | None = None
    stop: dict[Literal["p_best", "expected_loss"], float] | None = None
    width: Inches | None = None
    height: Inches | None = None
    font_size: Annotated[float, Field(ge=3, le=72)] | None = None
    title: Title | None = None
    xlabel: Title | None = None
    ylabel: Title | None = None
    bare: bool = False
    math: bool = False

    @model_validator(mode="after")
    def _limits_suit_the_scale(self) -> Self:
        if self.log_y and self.ylim and self.ylim[0] <= 0:
            raise ValueError("on a logarithmic axis, the lower limit of ylim must be above 0")
        return self

    def replaced(self, **changes: Any) -> "PlotOptions":
        return self.model_copy(update=changes)

    def to_manifest(self) -> dict[str, Any]:
        return self.model_dump(exclude_defaults=True)
