"""`python -m tests.benchmarks.posterior_regret` measures the bias, the variance and the coverage.

Coverage is the share of small samples, drawn from many runs, whose 95% interval holds their mean.
"""

import numpy as np
import pandas as pd

import ogi
from ogi.common.estimates import estimate
from tests.support import DATA

LONG = {"arms": 3, "horizon": 5000, "checkpoints": 1, "seed": 1}
POLICIES = ["thompson", "ogi", "ids", "bayes_ucb"]
NAMES = {"ogi3": {"name": "ogi", "lookahead": 3}}


def sampler(arms, t, rng):
    return arms.sample(rng)


def finals(table):
    return table.pivot(index="run", columns="policy", values=table.columns[-1])


def with_differences(regrets):
    differences = regrets.drop(columns="Thompson").sub(regrets["Thompson"], axis=0)
    return regrets.join(differences.add_suffix(" - Thompson"))


def coverage(values, runs, is_skewed):
    samples = np.random.default_rng(0).choice(values, (runs, 10_000))
    low, high = estimate([samples], is_skewed).interval
    return np.mean((low <= values.mean()) & (values.mean() <= high))


def print_bias():
    exact = pd.read_csv(DATA / "exact_regret.csv")
    exact = pd.concat(
        [exact, pd.read_csv(DATA / "finite_horizon_regret.csv").assign(policy="finite_horizon")]
    )
    errors = []
    for row in exact.itertuples():
        spec = {"family": "bernoulli", "arms": 2, "horizon": row.horizon, "checkpoints": 1}
        spec["prior"] = {"alpha": row.alpha, "beta": row.beta}
        policies = [NAMES.get(row.policy, row.policy)]
        found = ogi.simulate(spec | {"policies": policies}, runs=200_000).summary().iloc[0]
        errors.append((found["mean"] - row.regret) / found.se)
    print(f"{len(errors)} exact regrets: the worst is off by {np.abs(errors).max():.1f} se")
    for name, changes in {
        "a delay": {"delay": 10},
        "a wrong prior": {"policies": [{"name": "ogi", "prior": {"alpha": 8, "beta": 2}}]},
        "a user's policy": {"policies": [sampler]},
    }.items():
        spec = {"family": "bernoulli", "arms": 3, "horizon": 100, "policies": ["ogi"]} | changes
        results = ogi.simulate(spec | {"checkpoints": 1}, runs=10**6)
        errors = results.posterior_regret.posterior_regret - results.regret.regret
        print(
            f"{name}: {results.regret.regret.mean():.3f}, "
            f"off by {errors.mean():.4f} ± {errors.sem():.4f}"
        )


def print_coverage():
    wide = {"family": "gaussian", "prior": {"sd": 10}, "horizon": 100_000, "runs": 20_000}
    wide["policies"] = ["thompson", "ogi", "ogi_scaled", "bayes_ucb", "ucb1", "greedy"]
    usual = [
        {"family": family, "policies": POLICIES, "runs": 10_000}
        for family in ("gaussian", "bernoulli", "poisson")
    ]
    for changes in [wide, *usual]:
        results = ogi.simulate(LONG | changes)
        real = with_differences(finals(results.regret))
        posterior = with_differences(finals(results.posterior_regret))
        columns = {
            "variance cut": real.var() / posterior.var(),
            "sample regret covers": real.apply(coverage, args=(250, True)),
            "posterior regret covers": posterior.apply(coverage, args=(250, True)),
        }
        print(f"\n{changes}, 250 runs\n{pd.DataFrame(columns).round(3).to_string()}", flush=True)


if __name__ == "__main__":
    print_bias()
    print_coverage()
