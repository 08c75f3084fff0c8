"""`python -m tests.benchmarks.doubts TESTS [WORD ...]` measures asking and holding back.

Each case runs for rates, counts and amounts, with 2 arms and with 4. The last arm is the one that
differs, and a verdict is *sure* if a P(best) passes 97.5%.
"""

import itertools
import sys
import warnings
from functools import partial

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import ogi
from ogi.advice.answers import answered
from ogi.advice.verdict import judge
from ogi.common.option_groups import ModelOptions, VerdictOptions
from tests.benchmarks.units import factors

MIX, RATES = np.array([0.5, 0.3, 0.2]), np.array([0.02, 0.05, 0.2])
DAY = np.arange(28)


def table_of(rng, family, key, pulls, means, unit="visitors"):
    """Draw a row for each arm and each value of `key`. The arrays are by arm and value."""
    pulls, means = np.broadcast_arrays(np.asarray(pulls, int), means)
    arm, value = np.indices(pulls.shape)
    if family == "gaussian":  # An amount varies as a count does.
        sds = np.sqrt(means * rng.chisquare(np.maximum(pulls - 1, 1)) / np.maximum(pulls - 1, 1))
        counts = {"mean": rng.normal(means, np.sqrt(means / np.maximum(pulls, 1))), "sd": sds}
    elif family == "poisson":
        counts = {"events": rng.poisson(pulls * means)}
    else:
        counts = {"conversions": rng.binomial(pulls, np.minimum(means, 1))}
    columns = {"arm": arm, key: value, unit: pulls} | counts
    return pd.DataFrame({name: cells.ravel() for name, cells in columns.items()})[pulls.ravel() > 0]


def last(arms, usual, other):
    return np.array([usual] * (arms - 1) + [other])


def split(rng, mixes, visitors=10_000):
    return np.array([rng.multinomial(visitors, mix) for mix in mixes])


def sessions_of(rng, users):
    """Each user has several sessions, and a few have very many."""
    return np.vectorize(lambda n: np.ceil(rng.lognormal(0.5, 1.2, n)).sum())(users)


def randomised(rng, family, arms, values, lift=0.0):
    mix, rates = MIX, RATES
    if values > 3:
        mix, rates = np.full(values, 1 / values), 0.05 * factors(rng, 0.5, values)
    pulls = split(rng, [mix] * arms, 10_000 if values < 1000 else 20_000)
    return table_of(rng, family, "kind", pulls, last(arms, rates, rates * (1 + lift)))


def in_sessions(rng, family, arms):
    pulls = sessions_of(rng, split(rng, [MIX] * arms, 3000))
    return table_of(rng, family, "kind", pulls, RATES, "sessions")


def noisy_values(rng, family, arms, values):
    return table_of(rng, family, "kind", 20_000, rng.lognormal(-3, 0.1, (arms, values)))


def uneven_mix(rng, family, arms):
    return table_of(rng, family, "kind", split(rng, last(arms, MIX, [0.4, 0.3, 0.3])), RATES)


def outcome(rng, family, arms):
    pulls = split(rng, last(arms, [0.6, 0.4], [0.45, 0.55]))
    return table_of(rng, family, "kind", pulls, last(arms, [0.001, 0.1], [0.001, 0.09]))


def opposed(rng, family, arms):
    pulls = split(rng, [[0.5, 0.5]] * arms)
    return table_of(rng, family, "kind", pulls, last(arms, [0.1, 0.1], [0.14, 0.07]))


def by_day(rng, family, arms, ratios, levels=1.0, noise=0.0, unit="visitors"):
    """The test is looked at on its last day, or on a random day if the lift is steady."""
    days = len(ratios) if np.ptp(ratios) else rng.integers(3, len(ratios) + 1)
    means = 0.04 * last(arms, np.ones(days), ratios[:days]) * np.resize(levels, len(ratios))[-days:]
    pulls = split(rng, [np.full(arms, 1 / arms)] * days, 20_000 * arms).T
    if unit == "sessions":
        pulls = sessions_of(rng, pulls // 10)
    return table_of(rng, family, "day", pulls, means * factors(rng, noise, means.shape), unit)


def by_next(rng, family, arms):
    means = 0.04 * factors(rng, 0.05, (arms, 1))
    pulls = np.full((arms, 1), 5000)
    table = table_of(rng, family, "day", pulls, means)
    for day in range(1, rng.integers(2, 9)):
        advice = ogi.next_batch(table, 5000 * arms, cumulative=False).sort_values("arm")
        more = table_of(rng, family, "day", advice[["pulls_next"]], means)
        table = pd.concat([table, more.assign(day=day)])
    return table


STEADY = np.full(28, 1.05)
ARRIVED = -np.expm1(-(28 - DAY) / 4)  # The share of each day's conversions that has come by now.
CASES = {
    **{f"{n} randomised values": partial(randomised, values=n) for n in (3, 30, 1000)},
    "power, 3 values": partial(randomised, values=3, lift=0.16),
    "power, 30 values": partial(randomised, values=30, lift=0.18),
    "power, 1000 values": partial(randomised, values=1000, lift=0.13),
    "a column, in sessions": in_sessions,
    **{f"{n} noisy values": partial(noisy_values, values=n) for n in (7, 24)},
    "an uneven mix": uneven_mix,
    "an outcome": outcome,
    "opposed tests": opposed,
    "steady lift, noisy days": partial(by_day, ratios=STEADY, noise=0.1),
    "steady lift, weekly cycle": partial(by_day, ratios=STEADY, levels=[1] * 5 + [1.4] * 2),
    "steady lift, equally late": partial(by_day, ratios=STEADY, levels=ARRIVED),
    "steady lift, in sessions": partial(by_day, ratios=STEADY, unit="sessions"),
    "steady lift, ogi next": by_next,
    "40% falling to 20%": partial(by_day, ratios=np.linspace(1.4, 1.2, 12)),
    "a novelty that reverses": partial(by_day, ratios=0.94 + 0.35 * np.exp(-DAY / 6), noise=0.02),
}


def judged(table, **options):
    model = ModelOptions(cumulative=False, **options)
    return answered(table, model, partial(judge, request=VerdictOptions())).first


def one_test(name, family, arms, seed):
    with warnings.catch_warnings(action="ignore", category=ogi.OgiWarning):
        table = CASES[name](np.random.default_rng(seed), family, arms)
    try:
        verdict = judged(table)
    except ogi.OgiError as error:
        if "depends on" not in str(error):
            raise
        return {"asked": True}
    is_last = verdict.posterior.leader == arms - 1
    found = {
        "sure": verdict.leader["p_best"] > 0.975,
        "stops on the last": verdict.decision == "stop" and is_last,
        "held back": bool(verdict.obstacles),
    }
    if "power" in name:
        found["sure if pooled"] = judged(table, no_segments=True).leader["p_best"] > 0.975
    return found


def measure(name, family, arms, tests):
    results = pd.DataFrame([one_test(name, family, arms, seed) for seed in range(tests)])
    columns = dict.fromkeys(["asked", "sure", "stops on the last", "held back", *results])
    return results.reindex(columns=list(columns)).astype(float).fillna(0.0).mean()


if __name__ == "__main__":
    kinds = list(itertools.product(["bernoulli", "poisson", "gaussian"], [2, 4]))
    for name in CASES:
        if not sys.argv[2:] or any(word in name for word in sys.argv[2:]):
            calls = (delayed(measure)(name, *kind, int(sys.argv[1])) for kind in kinds)
            table = 100 * pd.DataFrame(Parallel(-1)(calls))
            cells = [f"{key} {' '.join(map('{:.1f}'.format, table[key]))}" for key in table]
            print(name, *cells, sep="; ", flush=True)
