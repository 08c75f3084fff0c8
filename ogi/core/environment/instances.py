"""Bandit instances: each run's true means, and perhaps its rewards.

It is settled before the run is played.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ogi.common.types import Floats, Mask, Record
from ogi.core.compiler.jit import call, compiled_methods, records
from ogi.core.families.distribution import MeanDraws, Parameters
from ogi.core.numerics.streams import STREAM, TRUE_MEAN, start_stream


@compiled_methods
class Instances(NamedTuple):
    """Some runs' instances. A step's best arms are those that reach its threshold."""

    means: Floats  # By run, step and arm. There is one step if they never change.
    # What each arm would pay at each step. There are no steps if the family draws them.
    rewards: Floats
    thresholds: Floats  # By run and step: the lowest of the `plays` highest means.
    best_means: Floats  # By run and step: the average of those highest means.
    renewed: Mask  # Where a new arm takes a place before the step. There are no steps if none does.


InstanceSampler = Callable[[range], Instances]


def instances_of(
    means: Floats, plays: int, rewards: Floats | None = None, renewed: Any = None
) -> Instances:
    means = np.ascontiguousarray(means, np.float64)
    runs, _, arms = means.shape
    if rewards is None:
        rewards = np.empty((runs, 0, arms))
    if renewed is None:
        renewed = np.empty((runs, 0, arms))
    if plays == 1:  # This takes half the time, which counts if the means change at each step.
        highest = np.take_along_axis(means, means.argmax(axis=-1, keepdims=True), axis=-1)
    else:
        highest = np.partition(means, -plays)[..., -plays:]
    return Instances(
        means=means,
        rewards=np.ascontiguousarray(rewards, np.float64),
        thresholds=np.ascontiguousarray(highest[..., 0]),
        best_means=highest.mean(axis=-1),
        renewed=np.ascontiguousarray(renewed, np.bool_),
    )


def fixed_means(means: list[float], plays: int) -> InstanceSampler:
    return lambda runs: instances_of(np.tile(means, (len(runs), 1, 1)), plays)


def _draw_means(
    draws: MeanDraws, parameters: Floats, seed: int, first_run: int, stream: Record, means: Floats
) -> None:
    for row in range(means.shape[0]):
        for arm in range(means.shape[2]):
            start_stream(stream, seed, first_run + row, arm, TRUE_MEAN)
            means[row, 0, arm] = draws.draw_mean(stream, parameters[0, arm], parameters[1, arm])


def drawn_means(draws: MeanDraws, parameters: Parameters, seed: int, plays: int) -> InstanceSampler:
    by_arm = np.array(parameters)

    def sample(runs: range) -> Instances:
        means = np.empty((len(runs), 1, by_arm.shape[1]))
        call(_draw_means, draws, by_arm, seed, runs.start, records(1, STREAM)[0], means)
        return instances_of(means, plays)

    return sample
