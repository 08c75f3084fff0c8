import numpy as np


def headlines(rng, arms, horizon):
    """A story has a click rate near 1.3%, and its headlines' rates scatter round that."""
    rate = min(rng.lognormal(np.log(0.013), 0.7), 0.5)
    return rng.beta(1450 * rate, 1450 * (1 - rate), arms)
