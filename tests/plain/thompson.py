"""Thompson sampling under any batches and random delays, with random numbers of its own."""

import numpy as np


def regrets(means, horizon, runs, sizes=(1,), mean_delays=0):
    """Return each run's regret on Bernoulli arms. The last size repeats."""
    rng = np.random.default_rng(1)
    means = np.array(means)
    ends = set(np.cumsum([*sizes, *[sizes[-1]] * horizon]).tolist())
    chances = 1 / (1 + np.broadcast_to(mean_delays, len(means)))
    arriving = np.zeros((horizon + 2, runs, len(means), 2), np.int16)
    arrived = np.ones((runs, len(means), 2))
    known = arrived.copy()
    regret = np.zeros(runs)
    for t in range(1, horizon + 1):
        arms = rng.beta(known[..., 0], known[..., 1]).argmax(axis=1)
        regret += means.max() - means[arms]
        has_failed = rng.random(runs) >= means[arms]
        due = np.minimum(t + rng.geometric(chances[arms]) - 1, horizon + 1)
        arriving[due, np.arange(runs), arms, has_failed.astype(int)] += 1
        arrived += arriving[t]
        if t in ends:
            known = arrived.copy()
    return regret
