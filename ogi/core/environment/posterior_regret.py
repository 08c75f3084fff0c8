"""Posterior regret: an unbiased estimate of Bayesian regret, without its heavy tail.

The steps are cut into blocks at fixed times. If arm j has ΔN_j pulls in a block, m_j is its
posterior mean at the block's end, and L is the arm with the highest m, then

    posterior regret = Σ over blocks and arms of ΔN_j · (m_L - m_j + E[max θ - θ_L]).

The posterior is that of the true prior and noise, given every reward drawn so far. So each term
is a conditional expectation of the block's regret, whatever the policy believes.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ogi.common.types import Floats, Record, Records
from ogi.core.compiler.jit import compiled_methods, fields, inlined, records
from ogi.core.families.family import ArmsModel, Sampler
from ogi.core.numerics.streams import POSTERIOR_DRAWS, STREAM, start_stream
from ogi.core.posteriors import Posteriors

NO_CHECKPOINT = -1
# A run pauses to be recorded at each *stop*, which is a checkpoint or the end of a block.
_STOP = fields(t="i8", checkpoint="i8", ends_block="?")
_BLOCK_RATIO = 1.35
_FIRST_BLOCK = 16
_MOST_DRAWS = 16


def block_ends(horizon: int) -> list[int]:
    """Return steps that grow geometrically. They depend on nothing but the horizon."""
    count = max(1, math.ceil(math.log(horizon / _FIRST_BLOCK, _BLOCK_RATIO)))
    steps = horizon / _BLOCK_RATIO ** np.arange(count)
    # Most then fall on the default checkpoints, where the run pauses anyway.
    percents = np.round(100.0 * steps / horizon).astype(int).tolist()
    ends = [
        -(-horizon * percent // 100) if percent > 1 else round(step)
        for step, percent in zip(steps.tolist(), percents, strict=True)
    ]
    return sorted(set(ends))


def stops_of(checkpoints: Sequence[int], ends: Sequence[int]) -> Records:
    steps = np.union1d(checkpoints, np.array(ends, np.int64))
    stops = records(len(steps), _STOP)
    stops["t"] = steps
    stops["checkpoint"] = NO_CHECKPOINT
    stops["checkpoint"][steps.searchsorted(checkpoints)] = np.arange(len(checkpoints))
    stops["ends_block"][steps.searchsorted(ends)] = True
    return stops


def draws_per_block(arms: int, horizon: int) -> int:
    """Return as many posterior draws as cost little beside the pulls. That may be none."""
    of_one_arm = horizon / 16 + 32 * min(arms, horizon / 32)
    return min(int(of_one_arm / (arms * len(block_ends(horizon)))), _MOST_DRAWS)


@compiled_methods
class Estimator(NamedTuple):
    """Keeps the totals of the runs that are being played, and estimates their regret from them."""

    totals: Floats  # The pulls and the reward, by lane, stop and arm. No lanes if it is not used.
    posteriors: Posteriors  # Under the true prior and noise.
    sampler: Sampler
    stream: Record
    draws: int
    gaps: Floats  # Room for a number for each arm.

    def record_totals(self, lane: int, stop: int, tallies: Records) -> None:
        if len(self.totals):
            for arm in range(len(tallies)):
                self.totals[lane, stop, arm, 0] = tallies[arm].pulls
                self.totals[lane, stop, arm, 1] = tallies[arm].reward

    def fill(
        self, lane: int, stops: Records, seed: int, run: int, means: Floats, regrets: Floats
    ) -> None:
        """Estimate the regret at each checkpoint, for a run that has ended."""
        totals = self.totals[lane]
        before_block = 0.0
        start = 0
        for end in range(len(stops)):
            if not stops[end].ends_block:
                continue
            # Each block starts a stream, so that all policies' draws stay in step.
            start_stream(self.stream, seed, run, stops[end].t, POSTERIOR_DRAWS)
            _fill_gaps(self, totals[end], means)
            so_far = before_block
            for stop in range(start, end + 1):
                so_far = before_block
                for arm in range(len(self.gaps)):
                    earlier = totals[start - 1, arm, 0] if start else 0.0
                    so_far += (totals[stop, arm, 0] - earlier) * self.gaps[arm]
                if stops[stop].checkpoint != NO_CHECKPOINT:
                    regrets[stops[stop].checkpoint] = so_far
            before_block = so_far
            start = end + 1


def estimator_of(truth: ArmsModel, stops: Records, lanes: int) -> Estimator:
    arms = len(truth.noise_sd)
    return Estimator(
        totals=np.empty((lanes, len(stops), arms, 2)),
        posteriors=truth.family.posteriors(truth.prior, truth.noise_sd),
        sampler=truth.family.sampler(arms, truth.prior),
        stream=records(1, STREAM)[0],
        draws=draws_per_block(arms, int(stops["t"][-1])),
        gaps=np.zeros(arms),
    )


@inlined
def _fill_gaps(estimator: Estimator, totals: Floats, true_means: Floats) -> None:
    """Find each arm's m_L - m_j + E[max θ - θ_L]."""
    posteriors = estimator.posteriors
    beliefs = posteriors.beliefs
    leader = 0
    for arm in range(len(beliefs)):
        posteriors.set_totals(arm, totals[arm, 0], totals[arm, 1])
        if beliefs[arm].mean > beliefs[leader].mean:
            leader = arm
    if estimator.draws:
        shortfall = _mean_shortfall(estimator, leader)
    else:
        shortfall = _highest(true_means) - true_means[leader]  # They too are a posterior draw.
    for arm in range(len(beliefs)):
        estimator.gaps[arm] = beliefs[leader].mean - beliefs[arm].mean + shortfall


@inlined
def _mean_shortfall(estimator: Estimator, leader: int) -> float:
    _, posteriors, sampler, stream, draws, scores = estimator
    for arm in range(len(scores)):
        sampler.prepare(posteriors, arm)
    total = 0.0
    for _draw in range(draws):
        sampler.fill_scores(posteriors, 0, stream, scores)
        total += sampler.as_mean(_highest(scores)) - sampler.as_mean(scores[leader])
    return total / draws


@inlined
def _highest(values: Floats) -> float:
    highest = values[0]
    for place in range(1, len(values)):
        highest = max(highest, values[place])
    return highest
