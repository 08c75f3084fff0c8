"""Common baselines for Bernoulli arms, written as users' policies.

Each gets the posteriors of many runs at once, and returns a score for each run and arm. The arm
with the highest score is pulled, and ties are broken at random. Below, n is an arm's pulls, μ its
average reward, K the number of arms and T the horizon.
"""

import numpy as np
from scipy import special


def averages(arms):
    return arms.known_reward / np.maximum(arms.known_pulls, 1e-300)


def untried_first(arms, scores):
    return np.where(arms.known_pulls == 0, np.inf, scores)


def imed(arms, t, rng):
    """Pull the arm with the least n · KL(μ ‖ the best μ) + ln n.

    Honda and Takemura (2015), "Non-asymptotic analysis of a new bandit algorithm for semi-bounded
    rewards".
    """
    pulls = np.maximum(arms.known_pulls, 1e-300)
    average = averages(arms)
    best = average.max(axis=1, keepdims=True)
    divergence = special.rel_entr(average, best) + special.rel_entr(1 - average, 1 - best)
    return untried_first(arms, -(pulls * divergence + np.log(pulls)))


def perturbed_history(arms, t, rng, a=1.1):
    """Add ⌈a · n⌉ fair coin flips to each arm's rewards, and pull the highest average.

    Kveton, Szepesvári, Ghavamzadeh and Boutilier (2019), "Perturbed-history exploration in
    stochastic multi-armed bandits".
    """
    flips = np.ceil(a * arms.known_pulls).astype(int)
    rewards = arms.known_reward + rng.binomial(flips, 0.5)
    return untried_first(arms, rewards / np.maximum(arms.known_pulls + flips, 1e-300))


def softmax(arms, t, rng, temperature=0.1):
    """Draw an arm with a probability in proportion to exp(μ / temperature), after one pull of each.

    It is also called Boltzmann exploration.

    Sutton and Barto (1998), "Reinforcement Learning: An Introduction", section 2.3.
    """
    return untried_first(arms, drawn_with(averages(arms) / temperature, rng))


def ucb_v(arms, t, rng, zeta=1.2, c=1.0):
    """Pull the highest μ + sqrt(2 V E / n) + 3 c E / n, where V = μ (1 - μ) and E = ζ ln t.

    Audibert, Munos and Szepesvári (2009), "Exploration-exploitation tradeoff using variance
    estimates in multi-armed bandits".
    """
    average = averages(arms)
    exploration = zeta * np.log(t) / np.maximum(arms.known_pulls, 1e-300)
    bonus = np.sqrt(2 * average * (1 - average) * exploration) + 3 * c * exploration
    return untried_first(arms, average + bonus)


class ExploreThenCommit:
    """Pull each arm m times, and then keep to the arm whose average was highest.

    Lattimore and Szepesvári (2020), "Bandit Algorithms", chapter 6.
    """

    def __init__(self, m=10):
        self.m = m
        self.final_scores = None

    def __call__(self, arms, t, rng):
        if self.final_scores is None:
            if (arms.pulls < self.m).any():
                return -arms.pulls
            tie_breaks = 1e-9 * rng.random(arms.mean.shape)
            self.final_scores = averages(arms) + tie_breaks
        return self.final_scores


def drawn_with(log_chances, rng):
    """Return scores whose highest is a draw from these probabilities (the Gumbel-max trick)."""
    return log_chances + rng.gumbel(size=log_chances.shape)


class Draws:
    """Draws arms, and keeps each step's probabilities until all of its rewards have come."""

    def __init__(self):
        self.chances = {}
        self.awaited = {}

    def draw(self, t, chances, rng):
        self.chances[t] = chances
        self.awaited[t] = len(chances)
        return drawn_with(np.log(chances), rng)

    def rewarded(self, arms):
        """Yield the new rewards step by step: their (runs, arms), themselves and their chances."""
        for step in np.unique(arms.new_steps[arms.new_steps > 0]):
            runs, places = np.nonzero(arms.new_steps == step)
            cells = runs, arms.new_arms[runs, places]
            yield cells, arms.new_rewards[runs, places], self.chances[step][cells]
            self.awaited[step] -= len(runs)
            if not self.awaited[step]:
                del self.chances[step], self.awaited[step]


class Exp3:
    """Draw an arm with probability (1 - γ) · softmax(γ · G / K) + γ / K.

    G sums an arm's rewards, each divided by the probability with which the arm was drawn. By
    default γ = sqrt(K ln K / ((e - 1) · T)). It needs one play a step, and no renewals.

    Auer, Cesa-Bianchi, Freund and Schapire (2002), "The nonstochastic multiarmed bandit problem".
    """

    def __init__(self, gamma=None):
        self.gamma = gamma
        self.gains = None
        self.draws = Draws()

    def __call__(self, arms, t, rng):
        runs, count = arms.mean.shape
        if t == 1:
            self.gains = np.zeros((runs, count))
        for cells, rewards, chances in self.draws.rewarded(arms):
            self.gains[cells] += rewards / chances

        gamma = self.gamma or min(1, np.sqrt(count * np.log(count) / ((np.e - 1) * arms.horizon)))
        chances = (1 - gamma) * special.softmax(gamma * self.gains / count, axis=1) + gamma / count
        return self.draws.draw(t, chances, rng)


class TsallisInf:
    """Draw an arm with probability 4 / (η · (L - x))², where η = 2 / sqrt(t).

    L sums an arm's losses, 1 - reward, each divided by the probability with which the arm was
    drawn, and x makes the probabilities add up to 1. It needs one play a step, and no renewals.

    Zimmert and Seldin (2021), "Tsallis-INF: an optimal algorithm for stochastic and adversarial
    bandits", with α = 1/2 and importance-weighted losses.
    """

    def __init__(self):
        self.losses = None
        self.draws = Draws()

    def __call__(self, arms, t, rng):
        if t == 1:
            self.losses = np.zeros(arms.mean.shape)
        for cells, rewards, chances in self.draws.rewarded(arms):
            self.losses[cells] += (1 - rewards) / chances
        return self.draws.draw(t, self.chances(self.losses, 2 / np.sqrt(t)), rng)

    @staticmethod
    def chances(losses, rate):
        """Find x by Newton's method, from where the best arm alone has probability 1."""
        excess = losses - losses.min(axis=1, keepdims=True) + 2 / rate  # L - x.
        while True:
            chances = 4 / (rate * excess) ** 2
            surplus = chances.sum(axis=1, keepdims=True) - 1
            if not surplus.max() > 1e-9:
                return chances
            excess += surplus / (rate * (chances * np.sqrt(chances)).sum(axis=1, keepdims=True))


class SuccessiveElimination:
    """Pull the remaining arms in turn, and drop any whose μ + r is below another's μ - r.

    The radius r = sqrt(ln(4 K n² / δ) / (2 n)) is Hoeffding's bound, so the best arm is dropped
    with a probability below δ.

    Even-Dar, Mannor and Mansour (2006), "Action elimination and stopping conditions for the
    multi-armed bandit and reinforcement learning problems".
    """

    def __init__(self, delta=0.05):
        self.delta = delta
        self.remains = True

    def __call__(self, arms, t, rng):
        count = arms.mean.shape[1]
        pulls = np.maximum(arms.known_pulls, 1)
        radius = np.sqrt(np.log(4 * count * pulls**2 / self.delta) / (2 * pulls))
        average = averages(arms)
        lower_bounds = np.where(self.remains, average - radius, -np.inf)
        self.remains &= average + radius >= lower_bounds.max(axis=1, keepdims=True)
        return np.where(self.remains, -arms.pulls, -np.inf)


def irs_fh(arms, t, rng):
    """Draw each mean and then T - t rewards from it, and pull the highest resulting posterior mean.

    It starts as Thompson sampling and ends as greedy.

    Min, Maglaras and Moallemi (2019), "Thompson sampling with information relaxation penalties".
    """
    steps_left = arms.horizon - t
    successes = rng.binomial(steps_left, arms.sample(rng))
    return (arms.alpha + successes) / (arms.alpha + arms.beta + steps_left)


irs_fh.counts_pending = False  # As in Thompson sampling, a pending pull changes nothing.


def decaying_epsilon_greedy(arms, t, rng, c=0.15, d=0.1):
    """Pull a random arm with probability ε = min(1, c · K / (d² · t)), and else the highest μ.

    d should be at most the gap between the best two arms.

    Auer, Cesa-Bianchi and Fischer (2002), "Finite-time analysis of the multiarmed bandit problem".
    """
    runs, count = arms.mean.shape
    explores = rng.random((runs, 1)) < c * count / (d**2 * t)
    return np.where(explores, 0.0, averages(arms))
