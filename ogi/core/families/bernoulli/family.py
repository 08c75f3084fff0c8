"""The rest of ogi reaches Bernoulli arms through this class."""

import math
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from ogi.common import limits
from ogi.common.types import Floats, Records
from ogi.common.validation import Shape, checked
from ogi.core.compiler.jit import records
from ogi.core.families.bernoulli import formulas
from ogi.core.families.bernoulli.draws import BernoulliDraws, OddsSampler
from ogi.core.families.bernoulli.hierarchy import BetaHierarchy, LogitLink
from ogi.core.families.bernoulli.one_step_brackets import one_step_brackets
from ogi.core.families.bernoulli.posteriors import BELIEF, BetaParameters, BetaPosteriors
from ogi.core.families.bernoulli.quantile_brackets import quantile_brackets
from ogi.core.families.bernoulli.quantile_floor import quantile_floor
from ogi.core.families.bernoulli.solver import MOST_UNSTRIDED_ODDS, TABLE_SPEC, BernoulliSolver
from ogi.core.families.distribution import Distribution, Parameters
from ogi.core.families.family import ArmsModel, Family
from ogi.core.indices.exact import ExactIndices
from ogi.core.indices.floors import bonus_floor
from ogi.core.indices.index import Index
from ogi.core.indices.schedule import KlBudget, Schedule, TailChance
from ogi.core.posteriors import Totals

DEEPEST_SOLVED = 32  # Policies with a deeper lookahead read a table.


class BetaDistribution(Distribution):
    title = "Beta"
    draws = BernoulliDraws()
    parameters = BetaParameters
    alpha: Shape = 1.0
    beta: Shape = 1.0

    @property
    def support(self) -> tuple[float, float]:
        return 0.0, 1.0


def _one_step_index(schedule: Schedule, is_scaled: bool) -> Index:
    # A failure multiplies θ by an independent factor of mean w/(w + 1), and a success does so to
    # 1 - θ. By Jensen's inequality the factor's spread only adds to E[(θ - λ)+], so at the same
    # odds the bonus times w never falls.
    index = formulas.rising_index(formulas.OneStep(schedule, is_scaled))
    brackets = partial(one_step_brackets, schedule, is_scaled)
    return index._replace(floor=bonus_floor(power=float(is_scaled)), brackets=brackets)


def _beta_quantile(alpha: Floats, beta: Floats, q: ArrayLike) -> Floats:
    """SciPy 1.17 is wrong when a shape is exactly 1000, so that moves by its last bit."""
    alpha, beta = (
        np.where(shape == 1000.0, np.nextafter(shape, 0.0), shape) for shape in (alpha, beta)
    )
    return special.betaincinv(alpha, beta, q)


class Bernoulli(Family):
    """Rewards are 0 or 1, and beliefs are Beta distributions."""

    name = "bernoulli"
    distribution = BetaDistribution
    link = LogitLink()
    table_spec = TABLE_SPEC
    reward_range = (0.0, 1.0)
    whole_rewards = True
    shown_fields = {"alpha": "alpha", "beta": "beta"}

    def posteriors(self, prior: Parameters, noise_sd: Floats) -> BetaPosteriors:
        beliefs = records(len(noise_sd), BELIEF)
        beliefs["prior_alpha"], beliefs["prior_beta"] = prior
        return BetaPosteriors(beliefs)

    def rewards(self, noise_sd: Floats) -> BernoulliDraws:
        return BernoulliDraws()

    def parameters(self, beliefs: Records) -> Parameters:
        return BetaParameters(beliefs["alpha"], beliefs["beta"])

    def quantile(self, beliefs: Records, q: ArrayLike) -> Floats:
        return _beta_quantile(beliefs["alpha"], beliefs["beta"], q)

    def sample(self, beliefs: Records, rng: np.random.Generator) -> Floats:
        return np.asarray(rng.beta(beliefs["alpha"], beliefs["beta"]))

    def states(
        self, first: ArrayLike, second: ArrayLike, noise_sd: ArrayLike = 1.0
    ) -> ExactIndices:
        shapes = limits.SMALLEST_SHAPE, limits.LARGEST_SHAPE
        alpha = checked("alpha", first, *shapes)
        beta = checked("beta", second, *shapes)
        return ExactIndices(BernoulliSolver(), alpha, beta, alpha + beta)

    def table_rows(self, prior: Parameters, pulls: int) -> tuple[dict[str, Any], Totals]:
        total, successes = np.tril_indices(pulls + 1)
        names = {"successes": successes, "failures": total - successes}
        return names, Totals(total.astype(float), successes.astype(float))

    def hierarchy(self, noise_sd: Floats) -> BetaHierarchy:
        return BetaHierarchy()

    def divergence(self, means: Floats, other: float | Floats, noise_sd: Floats) -> Floats:
        return special.rel_entr(means, other) + special.rel_entr(1.0 - means, 1.0 - other)

    def natural_density(self, prior: Parameters, q: Floats, noise_sd: float) -> Floats:
        alpha, beta = prior
        x = _beta_quantile(alpha, beta, q)
        y = _beta_quantile(beta, alpha, 1.0 - q)  # 1 - x, with all its digits.
        log_density = special.xlogy(alpha, x) + special.xlogy(beta, y) - special.betaln(alpha, beta)
        return np.exp(log_density)

    def mirrored(self, arms: ArmsModel) -> ArmsModel:
        prior = BetaParameters(alpha=arms.prior.beta, beta=arms.prior.alpha)
        failures = arms.totals.pulls - arms.totals.reward
        return arms._replace(prior=prior, totals=Totals(arms.totals.pulls, failures))

    def scaled_index(self, schedule: Schedule) -> Index:
        return _one_step_index(schedule, is_scaled=True)

    def solved_index(self, schedule: Schedule, max_depth: float) -> Index | None:
        if max_depth == 1:
            return _one_step_index(schedule, is_scaled=False)
        if max_depth <= DEEPEST_SOLVED:
            return formulas.rising_index(formulas.ManySteps(schedule, int(max_depth)))
        return None

    def table_revision(self, max_depth: float, most_odds: float) -> int:
        if max_depth == math.inf and most_odds > MOST_UNSTRIDED_ODDS:
            return 2
        return 1

    def quantile_index(self, chance: TailChance) -> Index:
        index = formulas.rising_index(formulas.Quantile(chance))
        floor = quantile_floor(chance, index.floor)
        brackets = partial(quantile_brackets, chance)
        return index._replace(floor=floor, brackets=brackets, is_in_means=False)

    def quantile_index_as_means(self, indices: Floats) -> Floats:
        return special.expit(indices)

    def kl_index(self, budget: KlBudget) -> Index:
        return formulas.rising_index(formulas.KlBound(budget), with_prior=False)

    def sampler(self, arms: int, prior: Parameters | None) -> OddsSampler:
        return OddsSampler(prior is None or bool(np.min(prior) < 1.0), np.zeros((arms, 2)))
