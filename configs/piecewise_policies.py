"""Baselines for Bernoulli arms whose means change, written as users' policies.

Below, n is an arm's pulls and μ its average reward, among those that the policy remembers. K is the
number of arms, T the horizon, and `changes` the number of changes that the policy expects.
"""

import numpy as np
from scipy import special


def new_rewards(arms):
    """Yield each reward that has just arrived, as its runs, their arms and their rewards."""
    for pulled, rewards in zip(arms.new_arms.T, arms.new_rewards.T, strict=True):
        runs = np.flatnonzero(pulled >= 0)
        yield runs, pulled[runs], rewards[runs]


class SlidingWindowUcb:
    """Pull the highest μ + sqrt(ξ · ln min(t, τ) / n), from the last τ rewards.

    By default τ = 2 · sqrt(T · ln T / changes).

    Garivier and Moulines (2011), "On upper-confidence bound policies for switching bandit
    problems".
    """

    def __init__(self, changes=1, window=None, xi=0.6):
        self.changes, self.window, self.xi = changes, window, xi

    def __call__(self, arms, t, rng):
        if t == 1:
            self.pulls, self.reward = np.zeros((2, *arms.mean.shape))
            usual = 2 * np.sqrt(arms.horizon * np.log(arms.horizon) / self.changes)
            self.window = self.window or max(int(usual), 1)
            self.received = np.zeros(len(arms.mean), int)
            # For each run, rings of the arms and the rewards in its window.
            self.old_arms = np.zeros((len(arms.mean), self.window), int)
            self.old_rewards = np.zeros(self.old_arms.shape)
        for arrival in new_rewards(arms):
            self.remember(*arrival)
        pulls = np.maximum(self.pulls, 1)
        bounds = self.bounds(self.reward / pulls, np.log(min(t, self.window)) / pulls)
        return np.where(self.pulls == 0, np.inf, bounds)

    def remember(self, runs, pulled, rewards):
        slots = runs, self.received[runs] % self.window
        self.pulls[runs, self.old_arms[slots]] -= self.received[runs] >= self.window
        self.reward[runs, self.old_arms[slots]] -= self.old_rewards[slots]
        self.pulls[runs, pulled] += 1
        self.reward[runs, pulled] += rewards
        self.old_arms[slots] = pulled
        self.old_rewards[slots] = rewards
        self.received[runs] += 1

    def bounds(self, average, budget):
        return average + np.sqrt(self.xi * budget)


class SlidingWindowKlUcb(SlidingWindowUcb):
    """Pull the highest q with n · KL(μ ‖ q) <= ln min(t, τ), from the last τ rewards.

    This is the same window with the bound of KL-UCB, as in Besson (2019), "Multi-players bandit
    algorithms for Internet of Things networks".
    """

    def bounds(self, average, budget):
        """Newton's method comes down to u = -ln(1 - q), in which the KL is convex."""
        average = np.clip(average, 1e-9, 1 - 1e-9)
        target = budget + 1e-9 + special.entr(average) + special.entr(1 - average)
        u = target / (1 - average)
        for _ in range(8):
            q = -np.expm1(-u)
            u -= ((1 - average) * u - average * np.log(q) - target) / (1 - average / q)
        return -np.expm1(-u)


class MonitoredUcb:
    """Play UCB1, and start afresh when the halves of an arm's last w rewards differ by over b.

    A share γ of the steps take the arms in turn, so that a change of any arm is seen. The defaults
    are b = sqrt(w / 2 · ln(2 K T²)) and γ = sqrt(changes · K · (2 b + 3 sqrt(w)) / (2 T)).

    Cao, Wen, Kveton and Xie (2019), "Nearly optimal adaptive procedure with change detection for
    piecewise-stationary bandit".
    """

    def __init__(self, changes=1, w=150, b=None, gamma=None):
        self.changes, self.w, self.b, self.gamma = changes, w, b, gamma

    def start(self, runs, count, horizon):
        self.b = self.b or np.sqrt(self.w / 2 * np.log(2 * count * horizon**2))
        cost = 2 * self.b + 3 * np.sqrt(self.w)
        gamma = self.gamma or np.sqrt(self.changes * count * cost / (2 * horizon))
        self.cycle = max(int(count / gamma), count)
        self.restarted = np.zeros((runs, 1), int)
        self.pulls = np.zeros((runs, count), int)
        self.sums = np.zeros((runs, count, self.w + 1))  # A ring of each arm's last running sums.

    def sum_after(self, runs, pulled, pulls):
        return self.sums[runs, pulled, pulls % (self.w + 1)]

    def __call__(self, arms, t, rng):
        count = arms.mean.shape[1]
        if t == 1:
            self.start(len(arms.mean), count, arms.horizon)
        for runs, pulled, rewards in new_rewards(arms):
            n = self.pulls[runs, pulled] = self.pulls[runs, pulled] + 1
            total = self.sum_after(runs, pulled, n - 1) + rewards
            self.sums[runs, pulled, n % (self.w + 1)] = total
            middle = self.sum_after(runs, pulled, n - self.w // 2)
            first = self.sum_after(runs, pulled, n - self.w)
            alarmed = runs[(n >= self.w) & (abs(total - 2 * middle + first) > self.b)]
            self.restarted[alarmed] = t - 1
            self.pulls[alarmed] = self.sums[alarmed] = 0

        steps = t - self.restarted
        pulls = np.maximum(self.pulls, 1)
        places = self.pulls[..., None] % (self.w + 1)
        totals = np.take_along_axis(self.sums, places, axis=2)[..., 0]
        bounds = np.where(
            self.pulls == 0, np.inf, totals / pulls + np.sqrt(2 * np.log(steps) / pulls)
        )
        turn = (steps - 1) % self.cycle
        return np.where(turn < count, turn == np.arange(count), bounds)
