"""What a policy may know about an arm, and what each family must offer."""

from typing import Protocol

from ogi.numerics.compilation import Record, Records, fields, inlined

# One layout serves both families. `weight` is how many observations the posterior is worth, the prior's included.
# Inside a batch, `pulls` and `reward` may count pending pulls, each as a reward equal to the posterior mean.
BELIEF = fields(
    mean="f8",
    weight="f8",
    pulls="f8",
    reward="f8",
    alpha="f8",
    beta="f8",
    prior_alpha="f8",
    prior_beta="f8",
    prior_mean="f8",
    prior_weight="f8",
    noise_sd="f8",
)
NEGLIGIBLE_FALL = 32.0  # A posterior's support ends where its log density has fallen this far: 8 sd for a normal.


class Posteriors(Protocol):
    """Beliefs about all the arms of one run. It never holds the true means."""

    @property
    def beliefs(self) -> Records: ...

    def learn(self, arm: int, pulls: float, reward: float) -> None:
        """Make the arm's belief its posterior after these totals."""

    def posterior_sd(self, arm: int) -> float: ...

    def reward_variance(self, arm: int) -> float:
        """Of one reward, were the posterior mean true."""

    def draw_mean(self, stream: Record, first: float, second: float) -> float:
        """A true mean from the family's conjugate law with these two parameters."""

    def draw_reward(self, stream: Record, arm: int, mean: float) -> float: ...

    # Quadrature works on an unbounded axis: the mean itself for Gaussian arms, its logit for Bernoulli ones.

    def bulk(self, arm: int) -> tuple[float, float]:
        """Where on the axis the density changes fastest, and over what width."""

    def support(self, arm: int) -> tuple[float, float]: ...

    def mean_at(self, point: float) -> float: ...

    def features(self, point: float, origin: float) -> tuple[float, float]:
        """Two numbers in which every posterior's log density at `point` is linear."""

    def log_density_terms(self, arm: int, origin: float) -> tuple[float, float, float]:
        """The constant, and the coefficients of the two features."""

    def mass_below(self, arm: int, point: float, density: float) -> float: ...

    def stein_factor(self, arm: int) -> float:
        """The v with E[(θ - mean); θ above a point] = v · the density on the axis at that point."""


@inlined
def alike(one: Record, other: Record) -> bool:
    """Whether no policy could tell two arms apart."""
    same_posterior = one.mean == other.mean and one.weight == other.weight and one.beta == other.beta
    return same_posterior and one.pulls == other.pulls and one.reward == other.reward and one.noise_sd == other.noise_sd
