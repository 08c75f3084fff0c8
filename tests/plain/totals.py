"""The multilevel model on totals, by brute force: fine grids, and SciPy's distributions."""

import numpy as np
from scipy import special, stats


def exact_summary(family, pulls, reward, lower_is_better=False):
    """Return each arm's mean and P(best), and the least expected loss."""
    pulls, reward = np.array([pulls, reward], float)[..., None]
    if family == "bernoulli":
        centre = special.logit((reward.sum() + 0.5) / (pulls.sum() + 1))
    else:
        centre = np.log((reward.sum() + 0.5) / pulls.sum())
    edges = np.r_[-1e4, centre + np.arange(-24, 12, 0.02), 1e4]
    points = np.clip((edges[1:] + edges[:-1]) / 2, centre - 25, centre + 13)
    if family == "bernoulli":
        means = special.expit(points)
        likelihood = stats.binom.pmf(reward, pulls, means)
    else:
        means = np.exp(points)
        likelihood = stats.poisson.pmf(reward, pulls * means)
    likelihood /= likelihood.max(axis=1, keepdims=True)
    order = slice(None, None, -1 if lower_is_better else 1)

    total, mean, p_best, best = 0.0, 0.0, 0.0, 0.0
    levels = centre + np.arange(-10, 8, 0.1)
    for z in np.arange(-4, 6, 0.4):
        prior = np.diff(special.ndtr((edges - levels[:, None]) / (0.3 * np.exp(z))))
        joint = (prior[:, None] * likelihood)[..., order]
        evidence = joint.sum(axis=2, keepdims=True) + 1e-300
        weights = (
            evidence.prod(axis=1)[:, 0] * stats.norm.pdf(levels, centre, 2) * stats.norm.pdf(z)
        )
        masses = joint / evidence
        worse = masses.cumsum(axis=2) - masses / 2 + 1e-300
        wins = masses * worse.prod(axis=1, keepdims=True) / worse
        total += weights.sum()
        mean += weights @ masses.dot(means[order])
        p_best += weights @ wins.sum(axis=2)
        best += weights @ np.diff(masses.cumsum(axis=2).prod(axis=1), prepend=0).dot(means[order])
    return mean / total, p_best / p_best.sum(), abs(best - mean).min() / total
