import numpy as np


def seasons(rng, arms, horizon, period):
    season = np.arange(horizon) // period
    return rng.random((season[-1] + 1, arms))[season]
