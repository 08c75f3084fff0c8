"""An *opening* is the first few steps of users' code, which is enough to compare two settings."""

import numpy as np

from ogi.common.types import Floats
from ogi.core.engine.user_loop import BlockSimulator
from ogi.experiments.runner.tasks import Task
from ogi.experiments.user_code.function import UserFunction

_OPENING_STEPS = 16
_OPENING_VALUES = 10_000


def opening_of(task: Task) -> Floats:
    """Return the world's first numbers, and the scores that the policy gives at its first steps."""
    simulation = task.simulation
    instances = simulation.instances(range(1))
    numbers = [values.ravel()[:_OPENING_VALUES] for values in (instances.means, instances.rewards)]
    policy = task.series.policy
    if isinstance(policy, UserFunction):
        block = BlockSimulator(simulation, 0)
        with policy.blamed():
            scorer = policy.start()
            for t in range(1, min(simulation.problem.horizon, _OPENING_STEPS) + 1):
                numbers.append(np.array(block.step(scorer, t), float).ravel())
    return np.concatenate(numbers)


def are_alike(one: Floats, other: Floats) -> bool:
    return one.shape == other.shape and np.allclose(one, other, rtol=1e-9, atol=0.0)
