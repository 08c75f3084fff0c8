"""The rest of ogi reaches Gaussian arms through this class."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from ogi.common import limits
from ogi.common.types import Floats, Records
from ogi.common.validation import Reward, Sd, checked
from ogi.core.compiler.jit import records
from ogi.core.families.distribution import Distribution, Parameters
from ogi.core.families.family import ArmsModel, Family
from ogi.core.families.gaussian import formulas
from ogi.core.families.gaussian.brackets import chord_brackets
from ogi.core.families.gaussian.hierarchy import IdentityLink, NormalHierarchy
from ogi.core.families.gaussian.posteriors import BELIEF, NormalParameters, NormalPosteriors
from ogi.core.families.gaussian.solver import TABLE_SPEC, GaussianSolver
from ogi.core.indices.exact import ExactIndices
from ogi.core.indices.floors import bonus_floor
from ogi.core.indices.index import Index, Trend
from ogi.core.indices.linear import hoeffding_index, linear_index
from ogi.core.indices.memo import ZSolver, state_memo
from ogi.core.indices.schedule import KlBudget, Schedule, TailChance
from ogi.core.posteriors import Totals


class NormalDistribution(Distribution):
    title = "Normal"
    draws = formulas.NormalMeans()
    parameters = NormalParameters
    mean: Reward = 0.0
    sd: Sd = 1.0

    @property
    def support(self) -> tuple[float, float]:
        return -limits.LARGEST_REWARD, limits.LARGEST_REWARD

    def __str__(self) -> str:
        return f"N({self.mean:g}, sd {self.sd:g})"


def _rising(solver: ZSolver) -> Index:
    """z never falls, and nor does the sd times the weight."""
    return linear_index(solver, with_prior=True, floor=bonus_floor())


class Gaussian(Family):
    """Rewards are normal with a known sd, and so are beliefs."""

    name = "gaussian"
    distribution = NormalDistribution
    link = IdentityLink()
    table_spec = TABLE_SPEC
    reward_range = (-limits.LARGEST_REWARD, limits.LARGEST_REWARD)
    whole_rewards = False
    has_noise_sd = True
    shown_fields = {"noise_sd": "noise_sd"}

    def posteriors(self, prior: Parameters, noise_sd: Floats) -> NormalPosteriors:
        beliefs = records(len(noise_sd), BELIEF)
        beliefs["prior_mean"] = prior.mean
        beliefs["prior_weight"] = (noise_sd / prior.sd) ** 2
        beliefs["noise_sd"] = noise_sd
        return NormalPosteriors(beliefs)

    def rewards(self, noise_sd: Floats) -> formulas.NormalRewards:
        return formulas.NormalRewards(np.array(noise_sd))

    def parameters(self, beliefs: Records) -> Parameters:
        return NormalParameters(beliefs["mean"], beliefs["noise_sd"] / np.sqrt(beliefs["weight"]))

    def quantile(self, beliefs: Records, q: ArrayLike) -> Floats:
        mean, sd = self.parameters(beliefs)
        return mean + sd * special.ndtri(q)

    def sample(self, beliefs: Records, rng: np.random.Generator) -> Floats:
        mean, sd = self.parameters(beliefs)
        return mean + sd * rng.standard_normal(mean.shape)

    def states(self, first: ArrayLike, second: ArrayLike, noise_sd: ArrayLike) -> ExactIndices:
        sds = limits.SMALLEST_SD, limits.LARGEST_REWARD
        mean = checked("mean", first, *self.reward_range)
        sd = checked("sd", second, *sds)
        weight = (checked("noise sd", noise_sd, *sds) / sd) ** 2
        return ExactIndices(GaussianSolver(), weight, np.ones(()), weight, mean, sd)

    def table_rows(self, prior: Parameters, pulls: int) -> tuple[dict[str, Any], Totals]:
        """Each state keeps the prior's mean. At any other mean, add the difference to its index."""
        counts = np.arange(pulls + 1)
        return {"pulls": counts}, Totals(counts.astype(float), counts * prior.mean)

    def hierarchy(self, noise_sd: Floats) -> NormalHierarchy:
        return NormalHierarchy(noise_sd**2, np.sqrt(np.mean(noise_sd**2, keepdims=True)))

    def divergence(self, means: Floats, other: float | Floats, noise_sd: Floats) -> Floats:
        return 0.5 * ((other - means) / noise_sd) ** 2

    def natural_density(self, prior: Parameters, q: Floats, noise_sd: float) -> Floats:
        """The natural parameter is the mean over the noise variance."""
        return np.exp(-0.5 * special.ndtri(q) ** 2) / np.sqrt(2.0 * np.pi) * noise_sd**2 / prior.sd

    def mirrored(self, arms: ArmsModel) -> ArmsModel:
        prior = NormalParameters(-arms.prior.mean, arms.prior.sd)
        return arms._replace(prior=prior, totals=Totals(arms.totals.pulls, -arms.totals.reward))

    def scaled_index(self, schedule: Schedule) -> Index:
        """At the same odds the bonus times the weight rises as the weight's square root."""
        formula = formulas.ScaledIndex(state_memo(formulas.ScaledZ(schedule)))
        return Index(
            formula,
            Trend.RISING,
            bonus_floor(power=0.5),
            brackets=partial(chord_brackets, schedule),
        )

    def solved_index(self, schedule: Schedule, max_depth: float) -> Index | None:
        if max_depth == 1:
            return _rising(formulas.NormalZ(False, schedule=schedule))
        return None

    def quantile_index(self, chance: TailChance) -> Index:
        return _rising(formulas.NormalZ(True, chance=chance))

    def kl_index(self, budget: KlBudget) -> Index:
        """Between normal distributions the KL is (q - average)² / 2σ², which gives UCB1's bound."""
        return hoeffding_index(2.0, budget)

    def sampler(self, arms: int, prior: Parameters | None) -> formulas.NormalSampler:
        return formulas.NormalSampler(*np.zeros((2, arms)))
