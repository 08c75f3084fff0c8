"""Calibration when arms also move by themselves from day to day.

`python -m tests.benchmarks.noisy_days TESTS even|next [FAMILY...]` runs tests of four arms for each
noise sd, with from 600 to 50,000 visitors an arm a day. It judges them after 4 days and after 14.
In half of the tests the arms are equal. Under `next`, `ogi next` makes the splits after day 1.
"""

import sys

import numpy as np
import pandas as pd

from ogi.advice.split import decide
from ogi.advice.verdict import judge
from ogi.common.option_groups import SplitOptions, VerdictOptions
from ogi.core.families.registry import FAMILIES
from ogi.core.posteriors import Totals
from ogi.inference.counts import Counts, Periods
from ogi.inference.joint_posterior import Posterior
from ogi.inference.priors import Given

ARMS, DAYS = 4, 14
CENTRES = {"bernoulli": np.log(0.04 / 0.96), "poisson": np.log(0.04), "gaussian": 5.0}


def rewards_of(family, rng, pulls, means):
    if family.name == "gaussian":
        return rng.normal(pulls * means, np.sqrt(pulls))
    return rng.binomial(pulls, means) if family.is_binary else rng.poisson(pulls * means)


def posterior_of(family, pulls, reward):
    days = np.arange(len(pulls), dtype=float)
    periods = Periods(list(map(str, days)), days, Totals(pulls, reward))
    counts = Counts(
        family=family,
        names=list("ABCD"),
        totals=Totals(pulls.sum(axis=0), reward.sum(axis=0)),
        periods=periods if len(days) > 1 else None,
    )
    return Posterior(counts, Given(None, [1.0] if family.has_noise_sd else None), False)


def one_test(family, noise_sd, are_equal, is_adaptive, rng):
    """Yield the results after 4 days and after 14."""
    visitors = int(np.exp(rng.uniform(np.log(600), np.log(50_000))))
    points = CENTRES[family.name] + 0.15 * rng.standard_normal(ARMS) * (not are_equal)
    lifts = family.link.mean_at(points[1:]) / family.link.mean_at(points[0]) - 1
    pulls, reward = np.zeros((2, DAYS, ARMS))
    split = np.full(ARMS, visitors)
    for day in range(1, DAYS + 1):
        means = family.link.mean_at(rng.normal(points, noise_sd))
        pulls[day - 1] = split
        reward[day - 1] = rewards_of(family, rng, split, means)
        if not is_adaptive and day not in (4, DAYS):
            continue
        posterior = posterior_of(family, pulls[:day], reward[:day])
        if day in (4, DAYS):
            _, low, high = judge(posterior, VerdictOptions()).gaps[:, 1:]
            if are_equal:
                yield {"days": day, "falsely sure": posterior.summary["p_best"].max() > 0.95}
            else:
                yield {"days": day, "covered": ((low <= lifts) & (lifts <= high)).mean()}
        if is_adaptive and day < DAYS:
            request = SplitOptions(batch=ARMS * visitors, remaining=(DAYS - day) * ARMS * visitors)
            decision = decide(posterior, request)
            split[decision.order] = [record["pulls_next"] for record in decision.records]


def measure(family, noise_sd, tests, is_adaptive):
    rng = np.random.default_rng(0)
    results = [
        result
        for test in range(tests)
        for result in one_test(FAMILIES[family], noise_sd, test % 2, is_adaptive, rng)
    ]
    return pd.DataFrame(results, dtype=float).groupby("days").mean()


if __name__ == "__main__":
    for family in sys.argv[3:] or CENTRES:
        for noise_sd in (0.05, 0.15, 0.3):
            table = measure(family, noise_sd, int(sys.argv[1]), sys.argv[2] == "next")
            cells = [
                f"{days:.0f} days {key} {value:.1%}" for (days, key), value in table.stack().items()
            ]
            print(family, noise_sd, *cells, sep="; ", flush=True)
