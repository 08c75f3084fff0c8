"""Draw the arms' means from their whole posterior, for the summaries to count.

The draws are stratified and come in opposite pairs, from a fixed seed. So the same counts always
give the same summaries, and a probability is within about one point of the model's own.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import special

from ogi.common.types import Floats, Mask
from ogi.core.families.family import ArmsModel, Family
from ogi.core.families.hierarchy import Hierarchy
from ogi.core.posteriors import Totals, no_totals
from ogi.inference.counts import Periods
from ogi.inference.link_prior import LinkPrior
from ogi.inference.multilevel import Multilevel, PeriodNoise
from ogi.inference.rare_events import MOST_ARMS, RareEvents

_MOST_DRAWS, _FEWEST_DRAWS = 6000, 600
_MOST_MEANS, _MOST_CELLS = 4 * 10**6, 4 * 10**7
_FEW_EVENTS = 15
_CENTRE_SD = 2.0  # The common level is known this well on the link's scale, which is hardly at all.


@lru_cache(maxsize=4)
def _normals(count: int, width: int) -> Floats:
    half = count // 2
    rng = np.random.default_rng(0)
    sizes = special.ndtri(0.5 + (np.arange(half) + 0.5) / count)
    shuffled = rng.permuted(np.tile(sizes, (width, 1)), axis=1).T
    signed = shuffled * rng.choice([-1.0, 1.0], shuffled.shape)
    return np.stack([signed, -signed], axis=1).reshape(count, width)


def _count(periods: int, arms: int) -> int:
    affordable = min(_MOST_DRAWS, _MOST_MEANS // arms, _MOST_CELLS // (periods * arms))
    return max(affordable, _FEWEST_DRAWS) // 2 * 2


def conjugate_draws(model: ArmsModel) -> Floats:
    """Draw from independent conjugate posteriors. Each row has a mean for every arm."""
    arms = len(model.noise_sd)
    posteriors, _ = model.posteriors()
    return model.family.quantile(posteriors.beliefs, special.ndtr(_normals(_count(1, arms), arms)))


class Fitted(NamedTuple):
    draws: Floats
    quadrature: RareEvents | None = None
    period_noise: PeriodNoise | None = None  # For amounts, its sd is in the rewards' units.


def fit_multilevel(
    model: ArmsModel,
    periods: Periods | None,
    hierarchy: Hierarchy | None,
    degrees_of_freedom: float,
    lasting_share: float,
) -> Fitted:
    """Fit levels and effects, under the hierarchy's hyperprior or else the model's own prior."""
    family = model.family
    has_noise = periods is not None
    if periods is None:
        one_row = Totals(model.totals.pulls[None], model.totals.reward[None])
        periods = Periods(labels=[""], times=np.zeros(1), totals=one_row)
    pulls, reward = periods.totals
    weights = pulls.sum(axis=1) + 1e-300

    # Amounts are measured in typical noise sds from their average, so their units do not matter.
    origin = 0.0
    unit = math.sqrt(np.mean(model.noise_sd**2))
    if family.has_noise_sd:
        origin = float(family.link.of_counts(pulls.sum(), reward.sum()))
    precision = (unit / model.noise_sd) ** 2
    totals = Totals(pulls * precision, (reward - origin * pulls) / unit * precision)

    if hierarchy:
        centre = float(family.link.of_counts(totals.pulls.sum(), totals.reward.sum()))
        prior = LinkPrior(
            centre, _CENTRE_SD, hierarchy.median_spread, hierarchy.log_spread_sd, lasting_share
        )
    else:
        centre, spread = _given_prior(model, origin, unit)
        prior = LinkPrior(centre, min(0.01 * spread, 1.0), spread, 0.0)

    count = _count(*pulls.shape)
    is_rare = _has_few_events(family, model.totals)
    if hierarchy and not has_noise and is_rare.any() and len(is_rare) <= MOST_ARMS:
        quadrature = RareEvents(family.link, model.totals, prior)
        return Fitted(quadrature.draw_means(_normals(count, 1 + len(is_rare))), quadrature)
    multilevel = Multilevel(
        family.link, totals, periods.times, weights / weights.sum(), prior, has_noise
    )
    draws = multilevel.draw_means(_normals(count, multilevel.width), is_rare)
    if degrees_of_freedom < math.inf:
        draws = _with_uncertain_sd(draws, degrees_of_freedom)
    period_noise = multilevel.period_noise()
    return Fitted(origin + unit * draws, None, period_noise._replace(sd=unit * period_noise.sd))


def _has_few_events(family: Family, totals: Totals) -> Mask:
    """Tell which arms are so near an end of their range that their posterior is far from normal."""
    low, high = family.reward_range
    pulls, reward = totals
    nearest = np.minimum(reward - low * pulls, high * pulls - reward)
    return (nearest < _FEW_EVENTS) & (pulls > 0) & (not family.has_noise_sd)


def _given_prior(model: ArmsModel, origin: float, unit: float) -> tuple[float, float]:
    """Return the mean and sd of the normal on the link's scale with the same middle two thirds."""
    before, _ = model._replace(totals=no_totals(len(model.noise_sd))).posteriors()
    quantiles = model.family.quantile(before.beliefs[:1], special.ndtr(np.array([-1.0, 1.0])))
    low, high = model.family.link.of((quantiles - origin) / unit)
    spread = float(np.clip((high - low) / 2.0, 1e-6, 1e4))
    return (low + high) / 2.0, spread


def _with_uncertain_sd(draws: Floats, degrees_of_freedom: float) -> Floats:
    """Turn normal draws into Student's t, keeping antithetic pairs together."""
    pairs = len(draws) // 2
    orders = (0.5 + np.arange(pairs) * (math.sqrt(5.0) - 1.0) / 2.0) % 1.0
    scales = np.sqrt(
        degrees_of_freedom / (2.0 * special.gammaincinv(degrees_of_freedom / 2.0, orders))
    )
    means = draws.mean(axis=0)
    return means + (draws - means) * np.repeat(scales, 2)[:, None]


def quantiles_of(draws: Floats, orders: Floats) -> Floats:
    """Return each column's quantiles. Sorting is quicker here than NumPy's own function."""
    places = np.minimum(orders * len(draws), len(draws) - 1).astype(int)
    return np.sort(draws, axis=0)[places]


def counted_p_best_and_loss(merits: Floats) -> tuple[Floats, float]:
    """Count how often each arm is best, and return the loss of the arm with the highest mean.

    A chance too small for the draws to show is taken from a normal tail, so that it is not 0.
    """
    draws, arms = merits.shape
    by_arm = np.ascontiguousarray(merits.T)
    leads = by_arm[by_arm.mean(axis=1).argmax()] - by_arm
    sds = np.maximum(leads.std(axis=1), 1e-300)
    z = leads.mean(axis=1) / sds
    tails = special.ndtr(-z)
    wins = np.bincount(merits.argmax(axis=1), minlength=arms)
    chances = np.where(wins > 0, wins / draws, np.minimum(tails, 0.5 / draws / arms))

    loss = 0.0 - leads.min(axis=0).mean()
    if loss == 0.0 and arms > 1:
        densities = np.exp(-0.5 * np.minimum(z, 40.0) ** 2) / math.sqrt(2.0 * math.pi)
        loss = max((sds * (densities - z * tails))[z > 0].max(initial=0.0), 0.0)
    return chances / chances.sum(), float(loss)
