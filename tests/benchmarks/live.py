"""`python -m tests.benchmarks.live` times a `Bandit` beside plain NumPy Thompson sampling."""

import time

import numpy as np

import ogi

STEPS = 20_000
MEANS = np.linspace(0.1, 0.6, 10).tolist()


class PlainThompson:
    def __init__(self):
        self.rng = np.random.default_rng(0)
        self.alpha, self.beta = np.ones((2, len(MEANS)))

    def choose(self, among=None):
        if among is None:
            return self.rng.beta(self.alpha, self.beta).argmax()
        return among[self.rng.beta(self.alpha[among], self.beta[among]).argmax()]

    def update(self, arm, reward):
        self.alpha[arm] += reward
        self.beta[arm] += 1 - reward


def microseconds(bandit, *among):
    """Return the mean and the greatest time of a choice with its update."""
    times = []
    for draw in np.random.default_rng(0).random(STEPS).tolist():
        started = time.perf_counter()
        arm = bandit.choose(*among)
        bandit.update(arm, draw < MEANS[arm])
        times.append(time.perf_counter() - started)
    return f"{1e6 * np.mean(times):.1f} µs, slowest {1e6 * max(times):,.0f}"


if __name__ == "__main__":
    print("plain NumPy:", microseconds(PlainThompson()))
    for policy in ("ogi", "thompson", "finite_horizon", "finite_horizon"):
        print(f"{policy}:", microseconds(ogi.Bandit(len(MEANS), policy, horizon=STEPS, seed=0)))
    among = [0, 2, 3, 5, 6, 8, 9]
    print("plain NumPy, among 7:", microseconds(PlainThompson(), among))
    for policy in ("ogi", "thompson"):
        print(f"{policy}, among 7:", microseconds(ogi.Bandit(len(MEANS), policy, seed=0), among))
