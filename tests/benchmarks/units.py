"""`python -m tests.benchmarks.units [TESTS] [ROW ...]` measures the verdict on dependent rows.

Half of the tests have two equal arms, and are falsely sure if a P(best) passes 97.5%. In the other
half the arms differ, and the 95% interval should hold the true lift.
"""

import itertools
import sys
from functools import partial

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import ogi

RATE = 0.05
ARMS = ["A", "B"]


def table_of(rng, family, labels, pulls, means):
    """Draw rows of counts. An amount has an sd of 0.2."""
    if family == "gaussian":
        sds = 0.2 * np.sqrt(rng.chisquare(pulls - 1) / (pulls - 1))
        counts = {"n": pulls, "mean": rng.normal(means, 0.2 / np.sqrt(pulls)), "sd": sds}
    elif family == "poisson":
        counts = {"exposure": pulls, "events": rng.poisson(pulls * means)}
    else:
        counts = {"trials": pulls, "successes": rng.binomial(pulls, np.minimum(means, 1))}
    return pd.DataFrame(labels | counts)


def factors(rng, sd, size):
    """Lognormal, with a mean of 1."""
    return rng.lognormal(-0.5 * sd**2, sd, size)


def segments(rng, family, ratios, days=0, count=3, noise=0.0):
    day, arm, segment = np.indices((max(days, 1), 2, count)).reshape(3, -1)
    mixes = rng.dirichlet(np.full(count, 3.0), 2)
    pulls = 2 + rng.poisson(20_000 / max(days, 1) * mixes[arm, segment])
    means = RATE * ratios[arm] * factors(rng, 0.6, count)[segment]
    means *= factors(rng, noise, (max(days, 1), 2))[day, arm]
    labels = {"arm": np.take(ARMS, arm), "device": [f"kind {one}" for one in segment]}
    return table_of(rng, family, labels | ({"day": day} if days else {}), pulls, means)


def clusters(rng, family, ratios, count, sd):
    arm = np.repeat([0, 1], count)
    pulls = 2 + rng.poisson(2000 * factors(rng, 0.5, len(arm)))
    means = RATE * ratios[arm] * factors(rng, sd, len(arm))
    return table_of(rng, family, {"arm": np.take(ARMS, arm)}, pulls, means)


def visitors(rng, family, ratios, sd=0.8):
    visits = rng.geometric(0.1, 600)
    visitor = np.repeat(np.arange(600), visits)
    arm = visitor % 2
    means = 2 * RATE * ratios[arm] * factors(rng, sd, 600)[visitor]
    outcomes = {
        "bernoulli": {"converted": rng.random(len(arm)) < means},
        "poisson": {"events": rng.poisson(means)},
        "gaussian": {"value": rng.normal(means, 0.2)},
    }[family]
    return pd.DataFrame({"user_id": visitor, "arm": np.take(ARMS, arm)} | outcomes)


def first_day(rng, family, ratios):
    labels = {"arm": ARMS, "date": "2026-04-06"}
    return table_of(rng, family, labels, np.full(2, 40_000), RATE * ratios * factors(rng, 0.1, 2))


def orders(rng, family, ratios, sd):
    counts = rng.binomial(10_000, 0.03 * ratios)
    revenue = [50 * factors(rng, sd, count).sum() for count in counts]
    return pd.DataFrame({"arm": ARMS, "n": 10_000, "orders": counts, "value": revenue})


ROWS = {
    "3 segments": segments,
    "14 segments, 14 noisy days": partial(segments, days=14, count=14, noise=0.1),
    **{
        f"{count} clusters, sd {sd}": partial(clusters, count=count, sd=sd)
        for count, sd in [(4, 0.15), (4, 0.5), (12, 0.15), (50, 0.5)]
    },
    "returning visitors": visitors,
    "first day": first_day,
    **{f"orders, σ {sd}": partial(orders, sd=sd) for sd in (0.8, 1.6)},
    **{f"{count} independent rows": partial(clusters, count=count, sd=0) for count in (4, 12)},
    "independent visits": partial(visitors, sd=0),
}


def one_test(make, family, seed, is_independent):
    """Return whether it is falsely sure or else covers, and its width over that of pooled rows."""
    rng = np.random.default_rng(seed)
    ratios = np.array([1, rng.lognormal(0, 0.2) if seed % 2 else 1])
    table = make(rng, family, ratios)
    value_column = "value" if "orders" in table else None
    segment = "device" if "device" in table else None
    row = ogi.verdict(table, cumulative=False, value_column=value_column, segment=segment).iloc[1]
    width = row.lift_high - row.lift_low
    widening = np.nan
    if is_independent and seed % 4 == 0:
        plain = ogi.verdict(pooled(table)).iloc[1]
        widening = width / (plain.lift_high - plain.lift_low)
    if seed % 2:
        # No lift is shown if the control's mean may be 0 or less.
        return np.nan if np.isnan(width) else row.lift_low <= ratios[
            1
        ] - 1 <= row.lift_high, widening
    return max(row.p_best, 1 - row.p_best) > 0.975, widening


def pooled(table):
    if "user_id" in table:
        return table.drop(columns="user_id")
    if "mean" in table:
        table = table.assign(value=table.n * table["mean"]).drop(columns="mean")
        return table.groupby("arm").agg({"n": "sum", "value": "sum", "sd": "mean"})
    return table.groupby("arm").sum()


if __name__ == "__main__":
    tests = int(sys.argv[1]) if sys.argv[1:] else 1000
    for name, family in itertools.product(ROWS, ["bernoulli", "poisson", "gaussian"]):
        is_wanted = not sys.argv[2:] or any(word in name for word in sys.argv[2:])
        if is_wanted and (family == "gaussian" or "orders" not in name):
            case = ROWS[name], family
            found = np.array(
                Parallel(-1)(
                    delayed(one_test)(*case, seed, "indep" in name) for seed in range(2 * tests)
                )
            )
            wider = f", {np.mean(found[::4, 1]) - 1:.1%} wider" if "indep" in name else ""
            words = (
                f"falsely sure {found[::2, 0].mean():.1%}, covered {np.nanmean(found[1::2, 0]):.1%}"
            )
            print(f"{name}, {family}: {words}{wider}", flush=True)
