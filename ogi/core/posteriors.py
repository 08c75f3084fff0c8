"""Posteriors are all that a policy may know about the arms of one run, whatever their family."""

from typing import NamedTuple, Protocol

import numpy as np

from ogi.common.types import Floats, Records
from ogi.core.compiler.jit import call, inlined

# Every family's belief starts with these. `weight` is how many observations the posterior is worth,
# the prior's included. `pulls` and `reward` may count pending pulls, each as a reward equal to the
# posterior mean.
COMMON_FIELDS = {"mean": "f8", "weight": "f8", "pulls": "f8", "reward": "f8"}
# A posterior's support ends where its log density has fallen this far: 8 sd for a normal.
NEGLIGIBLE_FALL = 32.0


class Totals(NamedTuple):
    """Each arm's number of pulls and the sum of their rewards."""

    pulls: Floats
    reward: Floats


def no_totals(arms: int) -> Totals:
    return Totals(np.zeros(arms), np.zeros(arms))


class Posteriors(Protocol):
    """The beliefs about one run's arms. They never hold the true means."""

    @property
    def beliefs(self) -> Records:
        """Records that start with COMMON_FIELDS, one for each arm."""

    def set_prior(self, arm: int, first: float, second: float) -> None:
        """Give the arm a prior with these two parameters.

        It takes effect at the next `set_totals`.
        """

    def set_totals(self, arm: int, pulls: float, reward: float) -> None:
        """Make the arm's belief its posterior after these totals."""

    def posterior_sd(self, arm: int) -> float: ...

    def reward_variance(self, arm: int) -> float:
        """Return the variance of one reward, were the posterior mean true."""

    def reward_scale(self, arm: int) -> float:
        """Return the unit of a confidence bound's bonus."""

    def coordinates(self, arm: int) -> tuple[float, float]:
        """Return two positive numbers that fix (index - mean) / sd."""

    def one_step_gain(self, arm: int, rival: float, enough: float) -> float:
        """Return how much one more reward is expected to raise max(the arm's mean, `rival`).

        A gain that is surely below `enough` may be given as 0.
        """

    # Quadrature works on an unbounded axis: the mean itself, or its logit or logarithm.

    def bulk(self, arm: int) -> tuple[float, float]:
        """Return where on the axis the density changes fastest, and over what width."""

    def support(self, arm: int) -> tuple[float, float]:
        """Return the ends of the axis, beyond which the arm's mass is negligible."""

    def mean_at(self, point: float) -> float:
        """Return the arm mean that a point of the axis stands for."""

    def features(self, point: float, origin: float) -> tuple[float, float]:
        """Return two numbers in which every posterior's log density at `point` is linear."""

    def log_density_terms(self, arm: int, origin: float) -> tuple[float, float, float]:
        """Return the constant, and the coefficients of the two features."""

    def mass_below(self, arm: int, point: float, density: float) -> float:
        """Return the arm's mass below a point, given its density there."""

    def stein_factor(self, arm: int) -> float:
        """Return the v with E[(θ - mean); θ > x] = v · the density on the axis at x."""


@inlined
def are_alike(posteriors: Posteriors, arm: int, other: int) -> bool:
    """Tell whether no policy could tell two arms apart."""
    one = posteriors.beliefs[arm]
    two = posteriors.beliefs[other]
    return (
        (one.mean, one.pulls, one.reward) == (two.mean, two.pulls, two.reward)
        and posteriors.coordinates(arm) == posteriors.coordinates(other)
        and posteriors.reward_scale(arm) == posteriors.reward_scale(other)
    )


def _set_all_totals(posteriors: Posteriors, pulls: Floats, reward: Floats, sds: Floats) -> None:
    for arm in range(len(sds)):
        posteriors.set_totals(arm, pulls[arm], reward[arm])
        sds[arm] = posteriors.posterior_sd(arm)


def set_all_totals(posteriors: Posteriors, totals: Totals) -> Floats:
    """Make every arm's belief its posterior after these totals, and return the posterior sds."""
    sds = np.empty(len(totals.pulls))
    pulls = np.array(totals.pulls, float)
    reward = np.array(totals.reward, float)
    call(_set_all_totals, posteriors, pulls, reward, sds)
    return sds
