import numpy as np


def shop(rng, arms, horizon):
    """From 2% to 3% of visitors buy, and their orders are lognormal with a mean of 60."""
    buying_rates = np.array([0.02, 0.022, 0.025, 0.03])
    buys = rng.random((horizon, arms)) < buying_rates
    revenue = np.zeros(buys.shape)
    revenue[buys] = 60 * rng.lognormal(-(0.8**2) / 2, 0.8, buys.sum())
    return 60 * buying_rates, revenue
