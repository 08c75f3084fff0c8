"""A prior fitted to the arms' own counts, which treats them as draws from one law (empirical Bayes).

With few arms the spread is barely identified, and its likeliest value is often 0, which would stop all learning. So it
is averaged over a weak log-normal hyperprior, which each family states.
"""

import numpy as np

from ogi.families.family import Family
from ogi.numerics.compilation import Floats

_HYPER_Z = np.linspace(-5.0, 7.0, 49)[:, None]  # Where the hyperprior is weighed, in its own sds.


def fitted_prior(family: Family, totals: Floats, noise_sd: Floats) -> Floats:
    """The law's two parameters, from a row of pulls and a row of summed rewards."""
    (median, width), (pulls, reward) = family.usual_spread, totals
    if not pulls.any():
        return family.prior_with(np.array([0.5]), np.array([median]), noise_sd)[:, 0]
    spreads = median * np.exp(width * _HYPER_Z)
    centres, precisions = family.pooled(pulls, reward, spreads, noise_sd)
    evidence = family.log_evidence(family.prior_with(centres, spreads, noise_sd), pulls, reward, noise_sd)
    # The centre has a flat prior, and is integrated out by Laplace's method.
    log_weights = evidence.sum(axis=1, keepdims=True) - 0.5 * np.log(precisions) - 0.5 * _HYPER_Z**2
    weights = np.exp(log_weights - log_weights.max()).ravel()
    centre, spread = (weights @ values / weights.sum() for values in (centres, spreads))
    return family.prior_with(centre, spread, noise_sd)[:, 0]


def pooled_counts(pulls: Floats, reward: Floats, prior_weight: Floats) -> tuple[Floats, Floats]:
    """The pulls and the reward of all the arms, each worth less as far as arms differ for more than luck."""
    worth = prior_weight / (prior_weight + pulls)
    return (worth * pulls).sum(axis=-1, keepdims=True), (worth * reward).sum(axis=-1, keepdims=True)
