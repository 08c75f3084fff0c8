"""Measure OGI beyond the three built-in models: `python -m tests.benchmarks.any_rewards [RUNS]`."""

import sys
import time
from functools import partial

import numpy as np
from scipy import stats

import ogi


def seconds(function):
    times = []
    for _ in range(3):
        start = time.process_time()
        function()
        times.append(time.process_time() - start)
    return min(times)


def print_speeds():
    rng = np.random.default_rng(0)
    posteriors = stats.t(*rng.uniform([3, -1, 0.1], [200, 1, 2], (100_000, 3)).T)
    draws = rng.normal(size=(1000, 4000))
    for discount in (0.9, 0.999):
        index = seconds(partial(ogi.optimistic_index, posteriors, discount))
        ratio = index / seconds(partial(posteriors.isf, 1 - discount))
        print(f"100,000 Student's t posteriors at {discount}: {ratio:.0f} calls of isf")
    ratio = seconds(partial(ogi.optimistic_index, draws, 0.99)) / seconds(partial(np.sort, draws))
    print(f"1,000 sets of 4,000 draws: {ratio:.1f} sorts")


def pooled_thompson(arms, t, rng):
    """The rival: Thompson sampling with a flat prior and one pooled sample sd."""
    pulls = np.maximum(arms.known_pulls, 1)
    average = arms.known_reward / pulls
    deviations = np.maximum(arms.known_squares - pulls * average**2, 0).sum(axis=1, keepdims=True)
    sd = np.sqrt(deviations / np.maximum((pulls - 1).sum(axis=1, keepdims=True), 1))
    is_ready = (sd > 0) & (pulls.min(axis=1, keepdims=True) >= 3)
    draws = average + sd / np.sqrt(pulls) * rng.standard_normal(average.shape)
    return np.where(is_ready, draws, -arms.known_pulls)


def latency(rng, arms, horizon):
    means = np.array([800, 850, 900, 1000])
    return -means, -means * rng.lognormal(-(0.5**2) / 2, 0.5, (horizon, arms))


SETTINGS = {
    "latency": {"arms": 4, "horizon": 5000, "world": latency},
    "revenue": {"arms": 4, "horizon": 20_000, "world": "configs/revenue_world.py:shop"},
    "far from 0": {"arms": 10, "horizon": 1000, "truth": {"mean": 500, "sd": 40}, "noise_sd": 40},
    "unequal sds": {"horizon": 1000, "noise_sd": [0.25, 0.5, 1, 2, 4]},
}


def print_regrets(runs):
    fitted = [
        {"name": name, "noise_sd": "fitted"} for name in ("empirical_bayes", "ogi", "thompson")
    ]
    for name, setting in SETTINGS.items():
        spec = {"family": "gaussian", "checkpoints": 1, "policies": [pooled_thompson, *fitted]}
        regrets = (
            ogi.simulate(spec | setting, runs=runs).regret.groupby("policy", observed=True).regret
        )
        table = regrets.agg(["mean", "sem"]).assign(p95=regrets.quantile(0.95))
        print(f"\n{name}\n{table.round(1).to_string()}", flush=True)


if __name__ == "__main__":
    print_speeds()
    print_regrets(int(sys.argv[1]) if sys.argv[1:] else 2000)
