"""A *link* is the scale on which a period's level and an arm's effect add up."""

from typing import Protocol

from ogi.common.types import Floats
from ogi.core.families.distribution import Parameters


class Link(Protocol):
    """Each family's link is its natural parameter, so one Newton's method serves them all."""

    longest_step: float  # Newton's method goes no further than this at once.

    def of(self, means: Floats) -> Floats:
        """Return these means on the link's scale."""

    def mean_at(self, points: Floats) -> Floats:
        """Return the means at these points of the link's scale."""

    def of_counts(self, pulls: Floats, reward: Floats) -> Floats:
        """Estimate a point from counts, in a way that stays finite when there are few."""

    def cumulant(self, points: Floats) -> Floats:
        """Return the b with log likelihood = reward · point - pulls · b, at a noise sd of 1."""

    def slope(self, means: Floats) -> Floats:
        """Return the cumulant's second derivative, which is also a reward's variance."""

    def bend(self, means: Floats) -> Floats:
        """Return the cumulant's third derivative."""

    def law(self, means: Floats, weights: Floats, noise_sd: Floats) -> Parameters:
        """Return the conjugate laws that have these means and are worth this many pulls."""
