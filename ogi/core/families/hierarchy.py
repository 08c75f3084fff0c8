"""A hierarchy says how a family's arms are drawn from one law, so that it can be fitted."""

from typing import Protocol

from ogi.common.types import Floats
from ogi.core.compiler.jit import compiled
from ogi.core.posteriors import Totals


class Hierarchy(Protocol):
    """The law is given by its centre, and by its spread on the family's natural scale."""

    @property
    def median_spread(self) -> float:
        """The spread has a log-normal hyperprior, and this is its median."""

    @property
    def log_spread_sd(self) -> float:
        """This is the sd of the spread's logarithm under the hyperprior."""

    def prior_with(self, centre: float, spread: float) -> tuple[float, float]:
        """Return the two parameters of the law with this centre and spread."""

    def log_evidence(self, centre: float, spread: float, totals: Totals) -> float:
        """Return the log chance of the totals under that law, up to terms that no law changes."""

    def pooled(self, spread: float, totals: Totals) -> tuple[float, float]:
        """Return the likeliest centre at this spread, and its precision on the natural scale."""


@compiled
def pooled_counts(totals: Totals, prior_weight: float) -> tuple[float, float]:
    """Sum the arms' pulls and rewards, each worth less as far as arms differ by more than luck."""
    pulls = reward = 0.0
    for arm in range(len(totals.pulls)):
        worth = prior_weight / (prior_weight + totals.pulls[arm])
        pulls += worth * totals.pulls[arm]
        reward += worth * totals.reward[arm]
    return pulls, reward


@compiled
def total_of(values: Floats) -> float:
    """Sum the values. This compiles much sooner than the array's own method."""
    total = 0.0
    for k in range(len(values)):
        total += values[k]
    return total
