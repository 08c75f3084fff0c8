import numpy as np


def one_best(rng, arms, horizon, gap):
    return np.where(np.arange(arms) == 0, 0.0, -gap)
