"""The rest of ogi reaches Poisson arms through this class."""

from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, model_validator
from scipy import special

from ogi.common import limits
from ogi.common.types import Floats, Records
from ogi.common.validation import Shape, checked
from ogi.core.compiler.jit import records
from ogi.core.families.distribution import Distribution, Parameters
from ogi.core.families.family import ArmsModel, Family
from ogi.core.families.gaussian.family import Gaussian
from ogi.core.families.gaussian.posteriors import NormalParameters
from ogi.core.families.poisson import formulas
from ogi.core.families.poisson.draws import GammaSampler, PoissonDraws
from ogi.core.families.poisson.hierarchy import GammaHierarchy, LogLink
from ogi.core.families.poisson.posteriors import BELIEF, GammaParameters, GammaPosteriors
from ogi.core.families.poisson.solver import TABLE_SPEC, PoissonSolver
from ogi.core.indices.exact import ExactIndices
from ogi.core.indices.floors import bonus_floor
from ogi.core.indices.index import Index, Trend
from ogi.core.indices.memo import state_memo
from ogi.core.indices.schedule import KlBudget, Schedule, TailChance
from ogi.core.posteriors import Totals

SMALLEST_RATE = 1e-9
LARGEST_MEAN = 1e9


class GammaDistribution(Distribution):
    title = "Gamma"
    draws = PoissonDraws()
    parameters = GammaParameters
    shape: Shape = 1.0
    rate: Annotated[float, Field(ge=SMALLEST_RATE, le=limits.LARGEST_SHAPE)] = 1.0

    @model_validator(mode="after")
    def _has_a_mean_in_range(self) -> Self:
        if self.shape / self.rate > LARGEST_MEAN:
            raise ValueError(
                f"shape / rate is {self.shape / self.rate:g}, and the limit is {LARGEST_MEAN:g}"
            )
        return self

    @property
    def support(self) -> tuple[float, float]:
        return 0.0, LARGEST_MEAN

    def __str__(self) -> str:
        return f"Gamma({self.shape:g}, rate {self.rate:g})"


class Poisson(Family):
    """Rewards are counts of events, and beliefs are Gamma distributions."""

    name = "poisson"
    distribution = GammaDistribution
    link = LogLink()
    table_spec = TABLE_SPEC
    reward_range = (0.0, LARGEST_MEAN)
    whole_rewards = True
    shown_fields = {"shape": "alpha", "rate": "weight"}

    def posteriors(self, prior: Parameters, noise_sd: Floats) -> GammaPosteriors:
        beliefs = records(len(noise_sd), BELIEF)
        beliefs["prior_alpha"], beliefs["prior_weight"] = prior
        return GammaPosteriors(beliefs)

    def rewards(self, noise_sd: Floats) -> PoissonDraws:
        return PoissonDraws()

    def parameters(self, beliefs: Records) -> Parameters:
        return GammaParameters(beliefs["alpha"], beliefs["weight"])

    def quantile(self, beliefs: Records, q: ArrayLike) -> Floats:
        return special.gammaincinv(beliefs["alpha"], q) / beliefs["weight"]

    def sample(self, beliefs: Records, rng: np.random.Generator) -> Floats:
        return rng.gamma(beliefs["alpha"]) / beliefs["weight"]

    def states(
        self, first: ArrayLike, second: ArrayLike, noise_sd: ArrayLike = 1.0
    ) -> ExactIndices:
        shape = checked("shape", first, limits.SMALLEST_SHAPE, limits.LARGEST_SHAPE)
        rate = checked("rate", second, SMALLEST_RATE, limits.LARGEST_SHAPE)
        return ExactIndices(PoissonSolver(), shape, rate, rate)

    def table_rows(self, prior: Parameters, pulls: int) -> tuple[dict[str, Any], Totals]:
        """List the states with up to as many events as the table has pulls."""
        made, events = np.divmod(np.arange((pulls + 1) ** 2), pulls + 1)
        possible = (made > 0) | (events == 0)
        names = {"events": events[possible], "pulls": made[possible]}
        return names, Totals(1.0 * made[possible], 1.0 * events[possible])

    def hierarchy(self, noise_sd: Floats) -> GammaHierarchy:
        return GammaHierarchy()

    def divergence(self, means: Floats, other: float | Floats, noise_sd: Floats) -> Floats:
        return special.kl_div(means, other)

    def natural_density(self, prior: Parameters, q: Floats, noise_sd: float) -> Floats:
        x = special.gammaincinv(prior.shape, q)
        return np.exp(special.xlogy(prior.shape, x) - x - special.gammaln(prior.shape))

    def mirrored(self, arms: ArmsModel) -> ArmsModel:
        """No Gamma distribution mirrors another, so these are normal with the same moments."""
        shape, rate = arms.prior
        noise_sd = np.sqrt((shape + arms.totals.reward) / (rate + arms.totals.pulls))
        prior = NormalParameters(shape / rate, noise_sd / np.sqrt(rate))
        return Gaussian().mirrored(ArmsModel(Gaussian(), prior, arms.totals, noise_sd))

    def scaled_index(self, schedule: Schedule) -> Index:
        formula = formulas.RateScaledIndex(state_memo(formulas.OneStep(schedule)), is_scaled=True)
        return Index(formula, Trend.RISING, bonus_floor(power=1.0))

    def solved_index(self, schedule: Schedule, max_depth: float) -> Index | None:
        # Events add an independent Gamma variable to rate · θ. By Jensen's inequality its spread
        # only adds to E[(θ - λ)+], so the bonus times the rate never falls.
        if max_depth == 1:
            formula = formulas.RateScaledIndex(state_memo(formulas.OneStep(schedule)))
            return Index(formula, Trend.RISING, bonus_floor())
        return None

    def quantile_index(self, chance: TailChance) -> Index:
        return Index(formulas.RateScaledIndex(state_memo(formulas.Quantile(chance))), Trend.RISING)

    def kl_index(self, budget: KlBudget) -> Index:
        return Index(formulas.KlBound(budget), Trend.RISING)

    def sampler(self, arms: int, prior: Parameters | None) -> GammaSampler:
        return GammaSampler(prior is None or bool(prior.shape.min() < 1.0), np.zeros(arms))
