"""Each policy as a user would write it: scores from (arms, t, rng)."""

import numpy as np
from scipy import special, stats

from ogi.policies.gittins_approx import brezzi_lai, chick_gans
from tests.plain import indices


def _is_bernoulli(arms):
    return hasattr(arms, "alpha")


def _is_poisson(arms):
    return hasattr(arms, "rate")


def ogi(arms, t, rng, lookahead=1, offset=100):
    discount = 1 - 1 / (t + offset)
    if _is_poisson(arms):
        return indices.poisson_index(arms.shape, arms.rate, discount)
    if not _is_bernoulli(arms):
        return indices.gaussian_index(arms.mean, arms.sd, discount)
    return indices.bernoulli_index(arms.alpha, arms.beta, discount, lookahead) if discount else arms.mean


def bayes_ucb(arms, t, rng):
    chance = 1 / max(t, 2)
    if _is_bernoulli(arms):
        # Minus the log of the distance from 1, rounded so that equal quantiles of different laws tie.
        return -np.log(special.betaincinv(arms.beta, arms.alpha, chance)).round(11)
    if _is_poisson(arms):
        return special.gammainccinv(arms.shape, chance) / arms.rate
    return arms.mean - arms.sd * special.ndtri(chance)


def greedy(arms, t, rng):
    return arms.mean


def ucb1(arms, t, rng):
    pulls, scale = np.maximum(arms.pulls, 1), getattr(arms, "noise_sd", 1.0)
    return np.where(arms.pulls > 0, arms.reward / pulls + scale * np.sqrt(2 * np.log(t) / pulls), np.inf)


def kl_ucb(arms, t, rng):
    if hasattr(arms, "noise_sd"):
        return ucb1(arms, t, rng)
    pulls, bound = np.maximum(arms.pulls, 1), indices.poisson_kl_bound if _is_poisson(arms) else indices.kl_bound
    return np.where(arms.pulls > 0, bound(arms.reward / pulls, np.log(t) / pulls), np.inf)


def knowledge_gradient(arms, t, rng):
    mean = arms.mean
    rival = np.where(np.eye(mean.shape[1], dtype=bool), -np.inf, mean[:, None, :]).max(axis=2)
    if _is_bernoulli(arms):
        weight = arms.alpha + arms.beta + 1
        after = mean * np.maximum((arms.alpha + 1) / weight, rival) + (1 - mean) * np.maximum(
            arms.alpha / weight, rival
        )
        gain = np.where(abs(after - np.maximum(mean, rival)) < 1e-15, 0.0, after - np.maximum(mean, rival))
    elif _is_poisson(arms):
        shape, rate, rewards = arms.shape[..., None], arms.rate[..., None], np.arange(400)
        crossing = ((shape + rewards) / (rate + 1) - rival[..., None]) * np.where(mean > rival, -1, 1)[..., None]
        gain = (stats.nbinom.pmf(rewards, shape, rate / (rate + 1)) * np.maximum(crossing, 0)).sum(axis=-1)
    else:
        drift = arms.sd**2 / np.hypot(arms.sd, arms.noise_sd)
        z = -abs(mean - rival) / drift
        gain = drift * (z * stats.norm.cdf(z) + stats.norm.pdf(z))
    return mean + (arms.horizon - t) * gain


def thompson(arms, t, rng):
    return rng.beta(arms.alpha, arms.beta) if _is_bernoulli(arms) else rng.normal(arms.mean, arms.sd)


def ids(arms, t, rng):
    scores = np.zeros(arms.mean.shape)
    for run in range(len(scores)):
        if _is_bernoulli(arms):
            _, shortfalls, _, gains = indices.ids_terms("bernoulli", arms.alpha[run], arms.beta[run], 100)
        else:
            _, shortfalls, gains, _ = indices.ids_terms("gaussian", arms.mean[run], arms.sd[run], 100)
        _, one, other, chance = indices.least_ratio(shortfalls, gains)
        scores[run, other if rng.random() < chance else one] = 1
    return scores


def gittins_approx(arms, t, rng):
    is_normal = hasattr(arms, "noise_sd")
    variance = arms.noise_sd**2 if is_normal else arms.mean * (1 - arms.mean * _is_bernoulli(arms))
    bonus = np.vectorize(chick_gans if is_normal else brezzi_lai)
    return arms.mean + arms.sd * bonus(arms.sd**2 / variance / -np.log(1 - 1 / (t + 100)))
