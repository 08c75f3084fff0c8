"""A problem is what an agent knows of its task before the first pull.

It comes from a spec's setting, or from real counts.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import Any

from ogi.common.types import Floats
from ogi.core.batches import Batches, batches_of
from ogi.core.families.distribution import Parameters
from ogi.core.families.family import ArmsModel, Family
from ogi.core.posteriors import Totals


@dataclass(frozen=True, kw_only=True)
class Problem:
    """A problem holds no true mean, so a policy may read all of it."""

    family: Family
    prior: Parameters
    noise_sd: Floats  # Of each arm, as the agent assumes it.
    history: Totals  # Before the first step.
    horizon: int
    first_batches: tuple[int, ...] = ()  # Their sizes.
    batch: int = 1  # The size of every batch after those.
    delay: int = 0
    mean_delays: tuple[float, ...] = ()  # If delays are random: one mean, or one for each arm.
    plays: int = 1
    forgetting: float = 0.0
    # Whether a pull whose reward is not yet known counts as a reward equal to the mean.
    counts_pending: bool = True
    min_share: float = 0.0
    fits_prior: bool = False  # Whether the prior is fitted again as the counts grow.
    fits_noise: bool = False  # Whether the noise sds are estimated from the rewards.
    refit: float = 1.0  # Both are fitted again once the known pulls have grown by this factor.
    is_live: bool = False  # A live bandit's rewards may come at any time, and in any order.

    @property
    def arms(self) -> int:
        return len(self.noise_sd)

    @property
    def refits(self) -> bool:
        return self.fits_prior or self.fits_noise

    @cached_property
    def steps(self) -> range:
        """The steps as a policy numbers them, going on from the history."""
        start = round(self.history.pulls.sum())
        return range(start + 1, start + self.horizon + 1)

    @cached_property
    def batches(self) -> Batches:
        return batches_of(self.first_batches, self.batch)

    @property
    def has_batches(self) -> bool:
        return self.batch > 1 or bool(self.first_batches)

    @cached_property
    def batch_sizes(self) -> tuple[int, ...]:
        """Each size that a batch has, even if the horizon cuts it short."""
        return (*self.first_batches, self.batch)

    def batch_around(self, t: int) -> range:
        """Return the steps of the batch that holds step t, as if there were no horizon."""
        if not self.first_batches:  # Python asks this at every step of a user's policy.
            start = t - (t - 1) % self.batch
            return range(start, start + self.batch)
        before, last = self.batches.around(t)
        return range(before + 1, last + 1)

    def ends_batch(self, t: int) -> bool:
        if not self.first_batches:
            return t % self.batch == 0
        return t == 0 or self.batch_around(t)[-1] == t

    @property
    def has_late_rewards(self) -> bool:
        """Whether a reward may become known after later pulls, in the middle of a batch."""
        return self.delay > 0 or bool(self.mean_delays) or self.is_live

    @property
    def usual_delay(self) -> int:
        """The delay that an agent plans for. If delays are random, it is their mean."""
        return round(fmean(self.mean_delays)) if self.mean_delays else self.delay

    @property
    def shows_pending(self) -> bool:
        """Whether the policy's beliefs ever include pending pulls."""
        return self.counts_pending and (self.has_batches or self.has_late_rewards)

    @property
    def model(self) -> ArmsModel:
        """The posteriors before the first step."""
        return ArmsModel(self.family, self.prior, self.history, self.noise_sd)

    def with_fitted_prior(self) -> "Problem":
        prior = self.family.fitted_prior(self.history, self.noise_sd)
        return replace(self, prior=prior, fits_prior=True)


def problem_of(model: ArmsModel, **others: Any) -> Problem:
    family, prior, history, noise_sd = model
    return Problem(family=family, prior=prior, history=history, noise_sd=noise_sd, **others)


def share_refusal(problem: Problem, name: str) -> str | None:
    """Say so if the least shares add up to more than a batch.

    `name` is the user's word for the option.
    """
    if problem.min_share * problem.arms > 1.0 + 1e-9:
        return (
            f"{name} {problem.min_share:g} for each of {problem.arms:,} arms is more than the "
            "whole batch"
        )
    return None
