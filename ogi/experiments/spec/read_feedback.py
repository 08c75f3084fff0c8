"""Read a spec's `batch` and `delay`. Each has one form in a setting, however it was typed."""

from typing import Annotated, Any

from pydantic import Field

from ogi.common import limits
from ogi.common.errors import OgiError
from ogi.common.validation import Strict, between, count, validated
from ogi.experiments.setting import Batch, batch_sizes

_Size: Any = count(1, limits.HORIZON)


class _Growing(Strict):
    first: _Size
    growth: between(1.0, limits.HORIZON)  # type: ignore[valid-type]


def read_batch(value: Any, horizon: int) -> Batch:
    """Read a size, a list of sizes whose last repeats, or a first size with a growth."""
    if isinstance(value, dict):
        growing = validated(value, _Growing, "batch")
        if growing.growth == 1.0:
            return int(growing.first)
        if len(batch_sizes(dict(growing), horizon)) > limits.BATCH_SIZES:
            raise OgiError(
                f"batch grows so slowly that it has over {limits.BATCH_SIZES:,} sizes before the "
                "horizon, which is the limit; raise its growth or its first size"
            )
        return dict(growing)
    if not isinstance(value, list):
        return int(validated(1 if value is None else value, _Size, "batch"))
    kind = Annotated[list[_Size], Field(min_length=1, max_length=limits.BATCH_SIZES)]
    sizes: list[int] = validated(value, kind, "batch")
    while len(sizes) > 1 and sizes[-1] == sizes[-2]:
        sizes.pop()
    return sizes if len(sizes) > 1 else sizes[0]
