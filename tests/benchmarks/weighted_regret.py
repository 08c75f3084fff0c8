"""`python -m tests.benchmarks.weighted_regret [bias] [coverage] [cut] [harm]` measures it.

Coverage is the share of samples of 250 runs, drawn from many, whose 95% interval holds their mean.
Each policy has the estimate that its pilot chose.
"""

import math
import sys
import time
import warnings

import numpy as np
import pandas as pd

import ogi
from tests.benchmarks.posterior_regret import coverage, finals, sampler, with_differences

POLICIES = ["thompson", "ogi", "ogi_scaled", "bayes_ucb", "ucb1", "greedy"]
INSTANCES = [  # The family, the means, the steps and the runs.
    ("gaussian", [0.5, 0, -0.5], 5000, 20_000),
    ("bernoulli", [0.9, 0.8], 5000, 10_000),
    ("bernoulli", [0.1, 0.05, 0.05, 0.02, 0.02, 0.01], 2000, 10_000),
    ("gaussian", [1, 0.98, 0], 2000, 20_000),
    ("poisson", [2, 1.5, 1], 2000, 10_000),
    ("gaussian", [1, 1, 0], 2000, 10_000),
]


def round_robin(arms, t, rng):
    return -arms.pulls


def simulated(family, means, horizon, runs, policies, **others):
    spec = {"family": family, "means": means, "horizon": horizon, "checkpoints": 1, "seed": 1}
    return ogi.simulate(spec | {"policies": policies} | others, runs=runs)


def best_estimates(results):
    regrets = finals(results.regret)
    if "weighted" in set(results.summary().estimate):
        regrets.update(finals(results.weighted_regret))
    return regrets


def print_bias():
    for name, changes in {
        "a delay": {"delay": 10},
        "a batch": {"batch": 10},
        "a user's policy": {"policies": [sampler]},
    }.items():
        case = {"family": "bernoulli", "means": [0.8, 0.4], "horizon": 300, "policies": ["ogi"]}
        plain = simulated(**case | changes, runs=10**6, estimate="sample", seed=2).summary().iloc[0]
        found = simulated(**case | changes, runs=10**5).summary().iloc[0]
        error = (found["mean"] - plain["mean"]) / np.hypot(found.se, plain.se)
        print(f"{name}: {found.estimate} {found['mean']:.4f}, off by {error:.1f} se", flush=True)


def print_coverage():
    for family, means, horizon, runs in INSTANCES:
        results = simulated(family, means, horizon, runs, POLICIES)
        plain = with_differences(finals(results.regret))
        best = with_differences(best_estimates(results))
        columns = {
            "estimate": results.summary().set_index("policy").estimate,
            "variance cut": plain.var() / best.var(),
            "plain covers": plain.apply(coverage, args=(250, True)),
            "covers": best.apply(coverage, args=(250, True)),
        }
        print(f"\n{family} {means}\n{pd.DataFrame(columns).round(3).to_string()}", flush=True)


def print_cut():
    """The plain variance lies in rare runs, so it takes many to measure."""
    for family, means, horizon, _ in INSTANCES[:2]:
        row = simulated(family, means, horizon, 300_000, ["ogi"]).summary().iloc[0]
        print(f"{family} {means}: OGI(1)'s variance is cut by {(row.sample_se / row.se) ** 2:.1f}")


def print_harm():
    """Print the variance and the time with the pilot, as multiples of those without twins."""
    many = np.random.default_rng(0).normal(size=100).tolist()
    for means, horizon, runs, policies in [
        ([0.5, 0, -0.5], 5000, 4000, ["ogi", "thompson", "uniform", round_robin]),
        ([1, 0.98, 0], 2000, 4000, ["greedy"]),
        (many, 2000, 1000, ["ogi", "thompson", "ucb1", "uniform"]),
    ]:
        for policy in policies:
            seconds = {"sample": math.inf, "best": math.inf}
            for estimate in 4 * list(seconds):
                started = time.process_time()
                results = simulated("gaussian", means, horizon, runs, [policy], estimate=estimate)
                seconds[estimate] = min(seconds[estimate], time.process_time() - started)
            row = results.summary().iloc[0]
            print(
                f"{len(means)} arms, {row.policy}: {row.estimate}, "
                f"variance {(row.se / row.sample_se) ** 2:.2f}, "
                f"time {seconds['best'] / seconds['sample']:.2f}",
                flush=True,
            )


if __name__ == "__main__":
    warnings.simplefilter("ignore", ogi.OgiWarning)
    for measure in (print_bias, print_coverage, print_cut, print_harm):
        if not sys.argv[1:] or measure.__name__.removeprefix("print_") in sys.argv:
            measure()
