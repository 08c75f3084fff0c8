import numpy as np
from scipy import stats

import ogi


def normal_gamma(rng, arms, horizon):
    """Each arm's precision is Gamma(2, rate 1), and its mean is N(0, 1 / precision)."""
    sds = 1 / np.sqrt(rng.gamma(2, 1, arms))
    means = rng.normal(0, sds)
    return means, rng.normal(means, sds, (horizon, arms))


def student(arms, t, rng, rule):
    """Under that normal-gamma prior, the posterior of an arm's mean is Student's t."""
    weight = 1 + arms.known_pulls
    mean = arms.known_reward / weight
    shape = 2 + arms.known_pulls / 2
    rate = 1 + (arms.known_squares - weight * mean**2) / 2
    posterior = stats.t(2 * shape, mean, np.sqrt(rate / (shape * weight)))
    if rule == "thompson":
        return posterior.rvs(random_state=rng)
    if rule == "bayes_ucb":
        return posterior.isf(1 / max(t, 2))
    return ogi.optimistic_index(posterior, discount=1 - 1 / (t + 100))
