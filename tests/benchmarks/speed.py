"""`make bench`: the cost of a pull, on one core, warm, through `ogi.simulate` with one checkpoint.

A *draw* is the time per element of NumPy's standard_normal(10**6), measured around each row, which
cancels the machine's speed. Each figure is the best of a few repeats. Name rows on the command line
to run only those.
"""

import math
import os
import sys
import time
from functools import partial

import numpy as np

import ogi
from ogi.cli.output import Format, show
from ogi.common.tables import Table
from ogi.core.indices import table
from ogi.experiments.spec.study import read_study
from tests.support import ROOT


def optimist(arms, t, rng, width=1.0):
    return arms.mean + width * arms.sd


def by_index(arms, t, rng):
    return arms.index(remaining=arms.horizon - t + 1)


def by_discount(arms, t, rng):
    return arms.index(1 - 1 / (t + 100))


def drifting(rng, arms, horizon):
    return np.linspace(rng.random(arms), rng.random(arms), horizon)


def case(family, policy, runs=20_000, arms=10, horizon=1000, **others):
    policy = policy if isinstance(policy, dict) else {"name": policy}
    sizes = {"arms": arms, "horizon": horizon, "runs": runs, "checkpoints": 1}
    return {"family": family.lower(), "policies": [policy], **sizes, **others}


REPEATS = int(os.environ.get("REPEATS", 3))
BOTH = ("Bernoulli", "Gaussian")
OPEN_BANDIT = {
    "arms": 80,
    "horizon": 10**5,
    "batch": 5000,
    "prior": str(ROOT / "configs" / "open_bandit_priors.csv"),
}
# Each schedule follows a fixed one of the same mean.
SCHEDULES = {
    "batches of 25": {"batch": 25},
    "batches of 10 and 40": {"batch": [10, 40] * 20},
    "delay 20": {"delay": 20},
    "mean delay 20": {"delay": {"mean": 20}},
}
PULLS = [  # The row, its spec, and the target in draws.
    *[
        (
            f"{family} {policy}, as in the figures",
            case(family, policy, 10_000, 3, 5000, checkpoints=100),
            None,
        )
        for family in BOTH
        for policy in ("ogi", "ogi_scaled", "bayes_ucb", "thompson")
    ],
    # One arm is one long streak, so this is the cost of drawing a reward.
    *[(f"{family} reward alone", case(family, "ogi", 100, 1, 10**6), None) for family in BOTH],
    ("Bernoulli OGI(1)", case("bernoulli", "ogi"), 12),
    ("Bernoulli OGI(3)", case("bernoulli", {"name": "ogi", "lookahead": 3}), 50),
    ("Bernoulli Bayes-UCB", case("bernoulli", "bayes_ucb"), 15),
    ("Bernoulli Thompson", case("bernoulli", "thompson"), 25),
    ("Bernoulli IDS", case("bernoulli", "ids", 2000), 65),
    ("Gaussian OGI(1)", case("gaussian", "ogi"), 3),
    ("Gaussian Bayes-UCB", case("gaussian", "bayes_ucb"), 3),
    ("Gaussian Thompson", case("gaussian", "thompson"), 6),
    ("Gaussian IDS", case("gaussian", "ids", 2000), 30),
    *[
        (f"{family} OGI(1), 10^6 steps", case(family, "ogi", 200, horizon=10**6), 1.5)
        for family in BOTH
    ],
    *[
        (f"{family} OGI(1), 1,000 arms", case(family, "ogi", 200, 1000, 10**5), None)
        for family in BOTH
    ],
    *[(f"{family} user's optimist", case(family, optimist), None) for family in BOTH],
    ("Bernoulli UCB1", case("bernoulli", "ucb1"), 5),
    ("Gaussian UCB1", case("gaussian", "ucb1"), 4),
    (
        "Bernoulli Bayes-UCB, 3 arms, 5,000 steps",
        case("bernoulli", "bayes_ucb", 4000, 3, 5000),
        4.5,
    ),
    *[(f"{family} top-two", case(family, "top_two"), None) for family in BOTH],
    *[
        (f"{family} empirical Bayes", case(family, "empirical_bayes", 10_000), 300)
        for family in BOTH
    ],
    ("Gaussian Thompson, 1,000 arms", case("gaussian", "thompson", 4, 1000, 10**4), None),
    ("Bernoulli Thompson, 1,000 arms", case("bernoulli", "thompson", 4, 1000, 10**4), None),
    ("Bernoulli IDS, 3 arms, 5,000 steps", case("bernoulli", "ids", 2000, 3, 5000), 10),
    ("Gaussian IDS, 3 arms, 5,000 steps", case("gaussian", "ids", 2000, 3, 5000), 6),
    ("Bernoulli OGI(1), open_bandit", case("bernoulli", "ogi", 20, **OPEN_BANDIT), 50),
    ("Bernoulli Bayes-UCB, open_bandit", case("bernoulli", "bayes_ucb", 20, **OPEN_BANDIT), 50),
    *[
        (f"{family} {name}", case(family, name), 20)
        for name in ("knowledge_gradient", "kl_ucb", "gittins_approx")
        for family in BOTH
    ],
    *[
        (
            f"Bernoulli OGI(1), 3 arms, delay {delay}",
            case("bernoulli", "ogi", 400, 3, 5000, delay=delay),
            None,
        )
        for delay in (0, 5, 10)
    ],
    ("Bernoulli uniform", case("bernoulli", "uniform"), None),
    *[
        (f"Bernoulli {policy}, {name}", case("bernoulli", policy, **schedule), None)
        for policy in ("ogi", "thompson")
        for name, schedule in SCHEDULES.items()
    ],
    ("Bernoulli Thompson, delay 25", case("bernoulli", "thompson", delay=25), 40),
    ("Bernoulli Thompson, 3 plays", case("bernoulli", "thompson", plays=3), 40),
    (
        "Bernoulli Thompson, a changing world",
        case("bernoulli", "thompson", 5000, world=drifting),
        40,
    ),
    *[(f"{family} scaled OGI", case(family, "ogi_scaled"), None) for family in (*BOTH, "Poisson")],
    ("Poisson OGI(1)", case("poisson", "ogi"), 12),
    ("Bernoulli finite horizon, with tables", case("bernoulli", "finite_horizon", 40_000), 25),
    ("Gaussian finite horizon, with tables", case("gaussian", "finite_horizon", 40_000), 15),
    (
        "Bernoulli finite horizon, open_bandit",
        case("bernoulli", "finite_horizon", 400, **OPEN_BANDIT),
        10,
    ),
    ("Bernoulli user's OGI(1)", case("bernoulli", by_discount, 2048), None),
    ("Bernoulli user's arms.index", case("bernoulli", by_index, 4096), None),
]
_SHAPES, _STATES = np.random.default_rng(0).uniform(1, 1000, (2, 10**6)), np.tril_indices(101)
INDICES = [  # The row, its call, and the target in seconds.
    ("Bernoulli Gittins index, 0.99", partial(ogi.bernoulli_index, 1, 1, 0.99, math.inf), 0.02),
    ("Bernoulli Gittins index, 0.999", partial(ogi.bernoulli_index, 1, 1, 0.999, math.inf), 1),
    ("Gaussian Gittins index, 0.99", partial(ogi.gaussian_index, 0, 1, 0.99, math.inf), 0.02),
    ("Gaussian Gittins index, 0.999", partial(ogi.gaussian_index, 0, 1, 0.999, math.inf), 1),
    (
        "Gaussian Gittins index, sd 0.1, 0.99",
        partial(ogi.gaussian_index, 0, 0.1, 0.99, math.inf),
        0.02,
    ),
    (
        "Gaussian Gittins index, sd 0.1, 0.999",
        partial(ogi.gaussian_index, 0, 0.1, 0.999, math.inf),
        1,
    ),
    (
        "Bernoulli Gittins table, 100 pulls",
        partial(ogi.bernoulli_index, 1 + _STATES[1], 1 + _STATES[0] - _STATES[1], 0.99, math.inf),
        5,
    ),
    (
        "Bernoulli finite-horizon index, 1,000 left",
        partial(ogi.bernoulli_index, 1, 1, remaining=1000),
        0.02,
    ),
    (
        "Gaussian finite-horizon index, 1,000 left",
        partial(ogi.gaussian_index, 0, 1, remaining=1000),
        0.2,
    ),
    ("Bernoulli OGI(1), 10^6 states", partial(ogi.bernoulli_index, *_SHAPES, 0.99), 5),
]


def seconds(work, repeats=3):
    best = math.inf
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        best = min(best, time.perf_counter() - started)
    return best


def draw_nanoseconds():
    return seconds(lambda: np.random.default_rng().standard_normal(10**6), 10) * 1e3


def pull_row(name, spec, target):
    setting = read_study(spec).experiments[0].setting
    ogi.simulate(spec, runs=1, jobs=1)

    def from_empty_tables():
        table._shared_table.cache_clear()
        ogi.simulate(spec, jobs=1)

    before = draw_nanoseconds()
    cost = seconds(from_empty_tables, REPEATS) / (spec["runs"] * setting.pulls) * 1e9
    draw = min(before, draw_nanoseconds())
    verdict = "" if target is None else "met" if cost / draw <= target else "MISSED"
    measured = {
        "pull": name,
        "ns": cost,
        "draws": cost / draw,
        "target": target and float(target),
        "verdict": verdict,
    }
    return measured | {"draw, ns": draw}


def index_row(name, work, target):
    taken = seconds(work)
    return {
        "index": name,
        "seconds": taken,
        "target": float(target),
        "verdict": "met" if taken <= target else "MISSED",
    }


if __name__ == "__main__":
    styles = {"ns": ",.1f", "draws": ".2f", "draw, ns": ".1f", "seconds": ".4f"}
    for measure, rows in ((pull_row, PULLS), (index_row, INDICES)):
        if chosen := [
            row for row in rows if not sys.argv[1:] or any(word in row[0] for word in sys.argv[1:])
        ]:
            show(Table([measure(*row) for row in chosen], styles=styles), Format.table)
            print()
