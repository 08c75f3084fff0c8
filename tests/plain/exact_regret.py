"""The exact regret of a policy on two Bernoulli arms with fixed means."""

from collections import defaultdict

import numpy as np


def exact_regret(chance_of_first, means, horizon):
    """Sum over every state: each arm's successes and failures.

    `chance_of_first(states, t)` gives the chance of pulling arm 0 in each of (n, 2, 2) states.
    """
    chances = {((0, 0), (0, 0)): 1.0}
    regret = 0.0
    for t in range(1, horizon + 1):
        following = defaultdict(float)
        of_first = chance_of_first(np.array(list(chances)), t)
        for (state, chance), first in zip(chances.items(), of_first, strict=True):
            for arm, pulled in enumerate([chance * first, chance * (1 - first)]):
                if not pulled:
                    continue
                regret += pulled * (max(means) - means[arm])
                successes, failures = state[arm]
                for counts, share in [
                    ((successes + 1, failures), means[arm]),
                    ((successes, failures + 1), 1 - means[arm]),
                ]:
                    following[(*state[:arm], counts, *state[arm + 1 :])] += pulled * share
        chances = following
    return regret
