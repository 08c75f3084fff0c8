"""IDS skips its quadrature on the steps whose uniform draw already settles the pull.

Let the *leader* be the arm with the highest mean, Δ its shortfall, and the gap its lead over the
next mean. Mixing the leader into the best mixture cannot lower the ratio, so that mixture's
shortfall is at most 2Δ, and it pulls another arm with a chance of at most Δ / gap. A draw above
that bound pulls the leader, whatever the mixture is.

Δ is the mean of a convex, falling function of the leader's θ. So it falls as the leader's mean
rises, and as its weight does. A bound that is worked out for a lower mean thus lasts until the mean
falls below that, or another arm changes.
"""

import math
from typing import Annotated, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BeforeValidator

from ogi.common.types import Record
from ogi.core.compiler.jit import compiled, compiled_methods, inlined, struct, unsigned
from ogi.core.families import quadrature
from ogi.core.numerics.streams import uniform
from ogi.core.policies.config import Policy, PolicyConfig
from ogi.core.policies.ids.terms import Terms, best_mixture, weigh_arms
from ogi.core.policies.selection.scoreboard import highest
from ogi.core.posteriors import Posteriors, are_alike
from ogi.core.problem import Problem

MOST_ARMS = 1000  # A step costs arms² integrals.
_Information = Annotated[Literal["kl", "variance"], BeforeValidator(lambda text: str(text).lower())]
_NO_BOUND = 2.0
# For the quadrature's error in Δ.
_RELATIVE_MARGIN = 1.02
_ABSOLUTE_MARGIN = 1e-6
# These steer when a bound is worked out, and how much lower its mean is. They never change a pull.
_WORTHWHILE = 0.6
_STALE = 0.6
_LEEWAY = 1.5


@compiled_methods
class InformationRatio(NamedTuple):
    """Policy that draws from the best mixture of two arms."""

    terms: Terms
    skips: bool
    state: Record
    changed: NDArray[np.bool_]  # The arms whose rows of the grid are out of date.

    def reset(self, posteriors: Posteriors) -> None:
        self.state.has_grid = self.state.has_mixture = False
        self.state.bound = _NO_BOUND

    def choose(self, posteriors: Posteriors, t: int, stream: Record) -> int:
        state = self.state
        draw = uniform(stream)
        leader = unsigned(self.state.leader)
        if draw >= state.bound and posteriors.beliefs[leader].mean >= state.least_mean:
            return leader
        if not state.has_mixture:
            _find_mixture(self.terms, state, self.changed, posteriors, self.skips)
        if draw < state.high_gain_chance:
            arm = state.high_gain
        else:
            arm = state.low_shortfall
        for other in range(len(self.changed)):  # Rounding must not favour one of two equal arms.
            self.terms.scratch[other] = are_alike(posteriors, other, arm)
        return highest(self.terms.scratch, stream)

    def update(self, posteriors: Posteriors, arm: int) -> None:
        self.changed[arm] = True
        self.state.has_mixture = False
        if arm != self.state.leader:
            self.state.bound = _NO_BOUND


@compiled
def _find_mixture(
    terms: Terms, state: Record, changed: NDArray[np.bool_], posteriors: Posteriors, skips: bool
) -> None:
    for arm in range(len(changed)):
        if state.has_grid and changed[arm]:
            state.has_grid = quadrature.still_fits(terms.grid, posteriors, arm)
    if not state.has_grid:
        quadrature.lay_grid(terms.grid, posteriors)
    for arm in range(len(changed)):
        if changed[arm] and state.has_grid:
            quadrature.tabulate(terms.grid, posteriors, arm, arm)
        changed[arm] = False
    state.has_grid = state.has_mixture = True
    leader = weigh_arms(terms, posteriors)
    mixture = best_mixture(terms.shortfalls, terms.gains)
    state.low_shortfall, state.high_gain, state.high_gain_chance = mixture
    if leader != state.leader or posteriors.beliefs[leader].mean < state.least_mean:
        state.leader = leader
        state.bound = _NO_BOUND
    if skips:
        changed[leader] = _renew_bound(terms, state, posteriors, leader)


@inlined
def _renew_bound(terms: Terms, state: Record, posteriors: Posteriors, leader: int) -> bool:
    """Renew the bound if a much lower one is in sight.

    Return whether it did, which leaves the leader's row of the grid wrong.
    """
    belief = posteriors.beliefs[leader]
    gap = math.inf
    for arm in range(len(terms.chances)):
        if arm != leader:
            gap = min(gap, belief.mean - posteriors.beliefs[arm].mean)
    chance = terms.shortfalls[leader] / gap
    if not chance + _ABSOLUTE_MARGIN < min(_WORTHWHILE, _STALE * state.bound):
        return False
    # The mean wanders about this far in the 1 / chance steps that will pass before the next
    # quadrature anyway.
    sd = posteriors.posterior_sd(leader)
    pulls = belief.pulls
    reward = belief.reward
    fall = min(_LEEWAY * sd / math.sqrt(1.0 + chance * belief.weight), 0.3 * gap, sd)
    posteriors.set_totals(leader, pulls, reward - fall * belief.weight)
    quadrature.retabulate(terms.grid, posteriors, leader)
    state.least_mean = belief.mean
    shortfall = quadrature.shortfall(terms.grid, posteriors, leader)
    state.bound = _RELATIVE_MARGIN * shortfall / (gap - fall) + _ABSOLUTE_MARGIN
    posteriors.set_totals(leader, pulls, reward)
    return True


def information_ratio(arms: int, use_kl: bool, skips: bool = True) -> InformationRatio:
    """Make the policy. Without `skips`, it does its quadrature at every step."""
    state = struct(
        low_shortfall="i8",
        high_gain="i8",
        high_gain_chance="f8",
        leader="i8",
        bound="f8",
        least_mean="f8",
        has_grid="?",
        has_mixture="?",
    )
    terms = Terms(
        use_kl=use_kl,
        grid=quadrature.empty_grid(arms),
        chances=np.zeros(arms),
        overlaps=np.zeros((arms, arms)),
        shortfalls=np.zeros(arms),
        gains=np.zeros(arms),
        scratch=np.zeros(arms),
    )
    return InformationRatio(terms, skips and arms > 1, state, np.zeros(arms, bool))


class Ids(PolicyConfig):
    """The mixture of two arms with the least shortfall² per information about the best arm."""

    title = "IDS"
    seconds_to_compile = 5.0
    has_scores = False
    needs_every_arm = True
    counts_pending = False
    information: _Information | None = None

    def _information(self, problem: Problem) -> Literal["kl", "variance"]:
        return self.information or ("kl" if problem.family.is_binary else "variance")

    def resolved(self, problem: Problem) -> PolicyConfig:
        return Ids(information=self._information(problem))

    def build(self, problem: Problem) -> Policy:
        return information_ratio(problem.arms, self._information(problem) == "kl")

    def revision(self, problem: Problem) -> int:
        return 2

    def refusal(self, problem: Problem) -> str | None:
        if not problem.family.is_binary and self.information == "kl":
            return (
                f"information: kl is for Bernoulli arms; {problem.family.title} arms use variance"
            )
        if problem.plays > 1:
            return "it mixes single arms, so it needs plays: 1"
        if problem.arms > MOST_ARMS:
            return f"it can take {MOST_ARMS:,} arms at most"
        return None

    def nanoseconds_per_pull(self, problem: Problem) -> float:
        return 10.0 + (30.0 + 3.0 * problem.arms**2) / problem.batch + 5.0 * problem.arms
