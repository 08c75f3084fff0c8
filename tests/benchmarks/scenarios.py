"""These tests of four arms are driven day by day through `ogi.next_batch`, as an analyst would.

`python -m tests.benchmarks.scenarios TESTS [NAME...]` prints how often the advice was falsely sure,
how often its lifts were covered, how wide their intervals were, and its regret. A name such as
`steady:both` splits by another of the RULES.
"""

import sys
import warnings

import numpy as np
import pandas as pd

import ogi

DAYS, VISITORS, ARMS = 14, 2500, 4
DAY = np.arange(DAYS)
SALE = np.where((DAY >= 3) & (DAY < 6), 2.0, 1.0)
LEVELS = {
    "steady": np.ones(DAYS),
    "sale": SALE,
    "sale, equal arms": SALE,
    "weekends": np.where(DAY % 7 >= 5, 1.4, 1.0),
    "ageing": 1.8 * 0.9**DAY,
    "lag": np.ones(DAYS),
    "trend up": 0.75 * 1.04**DAY,
    "trend down": 1.3 * 0.96**DAY,
}
RULES = {
    "": {},
    "both": {"min_share": 0.1},
    "winner": {"goal": "winner"},
    "even": {"min_share": 1 / ARMS},
}


def table_of(visitors, conversions):
    days, arms = np.nonzero(visitors)
    columns = {"day": days, "arm": arms, "visitors": visitors[days, arms]}
    return pd.DataFrame(columns | {"conversions": conversions[days, arms]})


def one_test(name, rng, split_options, **options):
    """Return the test's results, and its pulls by day and arm."""
    rates = 0.04 * np.exp(0.15 * rng.standard_normal(ARMS) * ("equal" not in name))
    visitors, due, seen = np.zeros((3, DAYS, ARMS), int)
    split = np.full(ARMS, VISITORS // ARMS)
    sure_of = None
    for day in DAY:
        visitors[day] = split
        due[day] = rng.binomial(split, rates * LEVELS[name][day])
        arriving = rng.binomial(due, 0.25 if name == "lag" else 1.0)
        seen += arriving
        due -= arriving
        table = table_of(visitors, seen)
        advice = ogi.next_batch(
            table, VISITORS, max(DAYS - day - 1, 1) * VISITORS, **options, **split_options
        ).sort_values("arm")
        split = advice.pulls_next.to_numpy()
        if sure_of is None and advice.p_best.max() > 0.95:
            sure_of = advice.p_best.argmax()
    verdict = ogi.verdict(table, **options)[1:]
    lifts = rates[1:] / rates[0] - 1
    results = {
        "regret": (visitors * LEVELS[name][:, None] * (rates.max() - rates)).sum(),
        "falsely sure": sure_of is not None and ("equal" in name or sure_of != rates.argmax()),
        "lifts covered": ((verdict.lift_low <= lifts) & (lifts <= verdict.lift_high)).mean(),
        "interval width": (verdict.lift_high - verdict.lift_low).mean(),
    }
    return results, visitors


def measure(name, tests, **options):
    name, _, rule = name.partition(":")
    with warnings.catch_warnings(action="ignore", category=ogi.OgiWarning):
        results = pd.DataFrame(
            [
                one_test(name, np.random.default_rng(test), RULES[rule], **options)[0]
                for test in range(tests)
            ]
        )
    return results.mean().to_dict() | {"regret's se": results.regret.sem()}


if __name__ == "__main__":
    for name in sys.argv[2:] or LEVELS:
        results = measure(name, int(sys.argv[1]))
        print(name, *(f"{key} {value:.3f}" for key, value in results.items()), sep="; ", flush=True)
