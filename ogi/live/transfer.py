"""Copy a bandit's state into a compiled agent, and back."""

from typing import Any

from ogi.core.agent.forced_pulls import NOT_FORCED
from ogi.core.engine.live import LiveAgent
from ogi.core.policies.config import PolicyConfig
from ogi.core.problem import Problem
from ogi.live.state import BanditState, SpreadState


def agent_in(state: BanditState, problem: Problem, config: PolicyConfig) -> LiveAgent:
    agent = LiveAgent(problem, config.build(problem), [int(word, 16) for word in state.stream])
    counts = agent.counts
    counts["known_pulls"] = counts["received_pulls"] = [arm.pulls for arm in state.arms]
    counts["known_reward"] = counts["received_reward"] = [arm.reward for arm in state.arms]
    counts["pending"] = [arm.pending for arm in state.arms]
    for spread, arm in zip(agent.spreads, state.arms, strict=False):
        for field, value in arm.spread or ():
            spread[field] = value
    agent.turns[0] = NOT_FORCED
    if problem.fits_noise and state.turn is not None:
        agent.turns[0] = state.turn % problem.arms
    if agent.refitter:
        agent.refitter.has_own_prior[:] = [arm.has_own_prior for arm in state.arms]
    agent.refresh()
    return agent


def updated_from(agent: LiveAgent, state: BanditState, problem: Problem) -> BanditState:
    arms = []
    fitted_prior = state.fitted_prior
    for place, arm in enumerate(state.arms):
        counts = agent.counts[place]
        learnt: dict[str, Any] = {
            "pulls": float(counts["known_pulls"]),
            "reward": float(counts["known_reward"]),
            "pending": int(counts["pending"]),
            "noise_sd": float(agent.noise_sds[place]),
        }
        if len(agent.spreads):
            sums = {field: float(agent.spreads[field][place]) for field in SpreadState.model_fields}
            learnt["spread"] = SpreadState.model_construct(None, **sums)
        if problem.fits_prior and not arm.has_own_prior:
            fitted_prior = tuple(agent.priors[:, place].tolist())
        arms.append(arm.model_copy(update=learnt))
    changes = {
        "arms": arms,
        "fitted_prior": fitted_prior,
        "stream": [f"{word:x}" for word in agent.stream],
        "turn": None if agent.turns[0] == NOT_FORCED else int(agent.turns[0]),
    }
    return state.model_copy(update=changes)
