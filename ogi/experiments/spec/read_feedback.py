"""Read a spec's `batch` and `delay`. Each has one form in a setting, however it was typed."""

from typing import Annotated, Any

from pydantic import Field

from ogi.common import limits
from ogi.common.errors import OgiError
from ogi.common.validation import Strict, between, count, validated
from ogi.core.families.registry import shared
from ogi.experiments.setting import Batch, Delay, batch_sizes

_Size: Any = count(1, limits.HORIZON)
_Mean: Any = between(0.0, limits.HORIZON)


class _Random(Strict):
    mean: Any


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


def read_delay(value: Any, horizon: int, arms: int, plays: int) -> Delay:
    """Read a number of steps, or the mean of geometric delays, which may differ by arm."""
    if isinstance(value, dict | list):
        means = shared(_mean_delays(value, arms))
        longest = max(means)
        delay: Delay = {"mean": means} if longest else 0
    else:
        delay = longest = validated(
            0 if value is None else value, count(0, limits.HORIZON), "delay"
        )
    if min(longest, horizon) * plays > limits.PENDING_PULLS:
        raise OgiError(
            f"delay · plays is {longest * plays:,.0f}, and the limit is {limits.PENDING_PULLS:,}"
        )
    return delay


def _mean_delays(value: dict[str, Any] | list[Any], arms: int) -> list[float]:
    given = value
    if isinstance(value, dict):
        given = validated(value, _Random, "delay").mean
    if not isinstance(given, list):
        return [validated(given, _Mean, "delay", "mean")]
    if len(given) != arms:
        raise OgiError(f"delay has {len(given):,} means, but there are {arms:,} arms")
    means = [
        validated(one, _Random, "delay", arm).mean if isinstance(one, dict) else one
        for arm, one in enumerate(given)
    ]
    return list(validated(means, list[_Mean], "delay"))
