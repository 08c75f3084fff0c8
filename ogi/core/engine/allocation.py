"""A batch is split by letting an agent make all of its pulls while it sees no reward."""

import numpy as np

from ogi.common.errors import OgiError
from ogi.common.types import Integers
from ogi.core.agent.agent import Agent, agent_of
from ogi.core.compiler.jit import kernel
from ogi.core.policies.config import Policy
from ogi.core.problem import Problem

_WORK_PER_CALL = 10**6
_CHUNK_SHRINKAGE = 3


def _add_pulls(
    agent: Agent, seed: int, pulls: Integers, choices: int, chunk: int, is_first: bool
) -> None:
    """Add to `pulls` the agent's next choices, each of which stands for `chunk` pulls."""
    if is_first:
        agent.reset(seed, 0)
    t = 1
    for arm in range(len(pulls)):
        t += pulls[arm]
        if is_first:
            agent.learner.add_pending(arm, float(pulls[arm]))
    for _ in range(choices):
        arm = agent.choose(t)
        agent.learner.add_pending(arm, float(chunk))
        pulls[arm] += chunk
        t += chunk


def _chunk_sizes(problem: Problem) -> list[int]:
    sizes = [1]
    while sizes[0] * problem.arms * _CHUNK_SHRINKAGE < problem.batch:
        sizes.insert(0, sizes[0] * _CHUNK_SHRINKAGE)
    return sizes


def allocate(
    problem: Problem, policy: Policy, given: Integers, seed: int, in_chunks: bool
) -> Integers:
    """Return each arm's pulls in the first batch, of which those `given` come first.

    `in_chunks` is for an index that depends on the pending pulls alone, and falls with them. The
    batch is then its highest values. Those that a pass in chunks gives before each arm's last chunk
    are surely among them, so the next pass starts from there with smaller chunks.
    """
    agent = agent_of(problem, policy)
    pulls = given.copy()
    add_pulls = kernel(_add_pulls, agent, seed, pulls, 1, 1, True)
    chunks = _chunk_sizes(problem) if in_chunks else [1]
    choices_per_call = max(1, _WORK_PER_CALL // (100 + problem.arms))
    for chunk in chunks:
        sure = pulls.copy()
        choices = (problem.batch - int(sure.sum())) // chunk
        for start in range(0, choices, choices_per_call):
            end = min(start + choices_per_call, choices)
            try:
                add_pulls(agent, seed, pulls, end - start, chunk, start == 0)
            except ArithmeticError as error:
                raise OgiError(f"the batch cannot be split: {error}") from None
        if chunk > 1:
            pulls = np.maximum(pulls - chunk, sure)
    return pulls
