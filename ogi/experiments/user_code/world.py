"""A user's world gives each run's true means, and perhaps its rewards."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ogi.common import limits
from ogi.common.errors import BadReturn, OgiError, suggestion
from ogi.common.types import Floats, Mask
from ogi.core.environment.instances import Instances, instances_of
from ogi.core.numerics.streams import WORLD
from ogi.experiments.setting import Setting
from ogi.experiments.user_code.function import UserFunction

_VALUES_AT_ONCE = 2**22


class _Made(NamedTuple):
    means: Floats
    rewards: Floats | None
    renewed: Mask | None

    @property
    def is_steady(self) -> bool:
        return self.means.ndim == 1 and all(part is None for part in self[1:])

    @property
    def shapes(self) -> tuple[Any, ...]:
        return tuple(getattr(part, "shape", None) for part in self)

    def equals(self, other: "_Made") -> bool:
        return all(np.all(one == two) for one, two in zip(self, other, strict=True))


@dataclass(frozen=True)
class World:
    function: UserFunction
    is_steady: bool  # Whether it gives only one mean for each arm.
    pays_rewards: bool
    keeps_whole_counts: bool  # False if it renews arms, or pays fractions in its first run.

    def runs_at_once(self, setting: Setting) -> int:
        """Return how many runs' instances fit in memory together."""
        steps = 1 if self.is_steady else setting.horizon
        return max(1, _VALUES_AT_ONCE // (setting.arms * steps))

    def instances(self, setting: Setting, runs: range) -> Instances:
        with self.function.blamed():
            made = _make(self.function, setting, runs)
            if len({one.shapes for one in made}) > 1 or made[0].is_steady != self.is_steady:
                raise BadReturn("must return the same shapes in every run")
        means, *others = zip(*made, strict=True)
        by_step = np.array(means).reshape(len(runs), -1, setting.arms)
        extras = [None if parts[0] is None else np.array(parts) for parts in others]
        return instances_of(by_step, setting.plays, *extras)


def checked_world(function: UserFunction, setting: Setting) -> World:
    """Call the world for the first run, so that its faults come before any work."""
    values = setting.horizon * setting.arms
    if values > limits.WORLD_VALUES and not _is_steady_when_short(function, setting):
        raise OgiError(
            f"a world that changes holds horizon · arms = {values:,} values for each run, "
            f"and the limit is {limits.WORLD_VALUES:,}"
        )
    with function.blamed():
        first, repeated = _make(function, setting, [0, 0])
        # Other randomness than `rng` also makes calls differ, but then so do two fresh starts.
        if not first.equals(repeated) and first.equals(_make(function, setting, [0])[0]):
            raise BadReturn(
                "keeps state between calls, so its runs would depend on how they are cut into "
                "tasks; give it a parameter `run`, which ogi sets to the run's number"
            )
    pays_fractions = first.rewards is not None and (first.rewards % 1).any()
    keeps_whole_counts = first.renewed is None and not pays_fractions
    return World(function, first.is_steady, first.rewards is not None, keeps_whole_counts)


def _make(function: UserFunction, setting: Setting, runs: Iterable[int]) -> list[_Made]:
    """Start the world afresh, and call it for each of these runs in turn."""
    start = function.start()
    made = []
    for run in runs:
        rng = np.random.default_rng(np.random.SeedSequence(setting.seed, spawn_key=(run, WORLD)))
        keywords = {"run": run} if function.takes_run else {}
        made.append(_checked(start(rng, setting.arms, setting.horizon, **keywords), setting, run))
    return made


def _is_steady_when_short(function: UserFunction, setting: Setting) -> bool:
    with suppress(Exception):  # One that cannot be short depends on the steps.
        return _make(function, setting.model_copy(update={"horizon": 2}), [0])[0].is_steady
    return False


def _checked(returned: Any, setting: Setting, run: int) -> _Made:
    parts = _parts(returned)
    by_step = (setting.horizon, setting.arms)
    means = _numbers(parts["means"], "mean", [(setting.arms,), by_step], setting, run)
    rewards = renewed = None
    if "rewards" in parts:
        rewards = _numbers(parts["rewards"], "reward", [by_step], setting, run)
    if "renewed" in parts:
        renewed = np.array(parts["renewed"])
        is_true_or_false = renewed.dtype == bool or np.isin(renewed, (0, 1)).all()
        if renewed.shape != by_step or not is_true_or_false:
            raise BadReturn(f"must return `renewed` as true or false, in the shape {by_step}")
    return _Made(means, rewards, renewed)


def _parts(returned: Any) -> dict[str, Any]:
    if isinstance(returned, tuple) and len(returned) == 2 and not np.isscalar(returned[0]):
        return {"means": returned[0], "rewards": returned[1]}
    if not isinstance(returned, Mapping):
        return {"means": returned}
    for key in returned.keys() - set(_Made._fields):
        raise BadReturn(f"returned the key {key!r}; {suggestion(str(key), _Made._fields)}")
    return {"means": None} | {key: part for key, part in returned.items() if part is not None}


def _numbers(
    returned: Any, what: str, shapes: list[tuple[int, ...]], setting: Setting, run: int
) -> Floats:
    array = np.asarray(returned)
    family = setting.family
    if array.dtype.kind not in "biuf" or np.ma.is_masked(returned):
        raise BadReturn(
            f"returned {returned!r:.40} in run {run}; its {what}s must be an array of real numbers"
        )
    if array.shape not in shapes:
        raise BadReturn(
            f"returned {what}s of shape {array.shape}; they must be {' or '.join(map(str, shapes))}"
        )
    array = array.astype(float)  # A copy, since the world may fill one array again.
    low, high = family.reward_range
    is_wrong = ~((array >= low) & (array <= high))
    kind = "numbers"
    if what == "reward" and not family.takes_fractions:
        is_wrong |= array != np.floor(array)
        kind = "whole numbers"
    if is_wrong.any():
        raise BadReturn(
            f"returned the {what} {array[is_wrong][0]:g} in run {run}, "
            f"but those of {family.title} arms are {kind} from {low:g} to {high:g}"
        )
    return array
