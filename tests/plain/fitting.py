"""The fitted prior by brute force: Bayes' rule on a fine grid of centres and spreads, with SciPy's
distributions.
"""

import numpy as np
from scipy import special, stats


def fitted_moments(family, pulls, reward):
    """Return the posterior means of the arms' centre and spread. Gaussian rewards have sd 1."""
    median, width = (0.15, 1.5) if family == "gaussian" else (0.3, 1.0)
    z = np.linspace(-4, 5, 91)[:, None, None]
    spread = median * np.exp(width * z)
    average = reward.sum() / pulls.sum()
    offset = np.linspace(-6, 6, 601)[:, None]
    if family == "gaussian":
        centre = average + offset
        log_chance = stats.norm.logpdf(reward / pulls, centre, np.sqrt(spread**2 + 1 / pulls))
    elif family == "bernoulli":
        centre = special.expit(special.logit(average) + offset)
        shapes = 1 / ((1 - centre) * spread**2), 1 / (centre * spread**2)
        log_chance = stats.betabinom.logpmf(reward, pulls, *shapes)
    else:
        centre = average * np.exp(offset)
        log_chance = stats.nbinom.logpmf(reward, spread**-2, 1 / (1 + pulls * centre * spread**2))
    weights = special.softmax(log_chance.sum(axis=2, keepdims=True) - z**2 / 2)
    return (weights * centre).sum(), (weights * spread).sum()
