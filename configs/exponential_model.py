from scipy import stats

import ogi


def exponential(rng, arms, horizon):
    """Each arm pays exponential rewards, at a rate that is Gamma(3, rate 2)."""
    means = 1 / rng.gamma(3, 1 / 2, arms)
    return means, rng.exponential(means, (horizon, arms))


def inverse_gamma(arms, t, rng, rule):
    """Under that prior, the posterior of an arm's mean is inverse gamma."""
    posterior = stats.invgamma(3 + arms.known_pulls, scale=2 + arms.known_reward)
    if rule == "thompson":
        return posterior.rvs(random_state=rng)
    if rule == "bayes_ucb":
        return posterior.isf(1 / max(t, 2))
    return ogi.optimistic_index(posterior, discount=1 - 1 / (t + 100))
