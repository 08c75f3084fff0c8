"""`make bench`: the cost of a pull, on one core, warm, through `ogi.simulate` with one checkpoint.

A *draw* is the time per element of NumPy's standard_normal(10**6), measured around each row, which cancels the
machine's speed. Each figure is the best of a few repeats. Name rows on the command line to run only those.
"""

import math
import sys
import time
from functools import partial

import numpy as np

import ogi
from ogi.cli.output import Format, show
from ogi.families.priors import priors
from ogi.numerics.compilation import call, records
from ogi.numerics.streams import REWARDS, STREAM, start_stream
from ogi.spec.study import read_study
from ogi.tables import Table
from tests.plain import loop, policies


def optimist(arms, t, rng, width=1.0):
    return arms.mean + width * arms.sd


OGI, OGI3 = {"name": "ogi"}, {"name": "ogi", "lookahead": 3}
PULLS = [  # The row, its policy, arms, horizon, runs, and the target in draws.
    ("Bernoulli OGI(1)", OGI, 10, 1000, 20_000, 12),
    ("Bernoulli OGI(3)", OGI3, 10, 1000, 20_000, 50),
    ("Bernoulli Bayes-UCB", {"name": "bayes_ucb"}, 10, 1000, 20_000, 15),
    ("Bernoulli Thompson", {"name": "thompson"}, 10, 1000, 20_000, 25),
    ("Bernoulli IDS", {"name": "ids"}, 10, 1000, 2000, 250),
    ("Gaussian OGI(1)", OGI, 10, 1000, 20_000, 3),
    ("Gaussian Bayes-UCB", {"name": "bayes_ucb"}, 10, 1000, 20_000, 3),
    ("Gaussian Thompson", {"name": "thompson"}, 10, 1000, 20_000, 6),
    ("Gaussian IDS", {"name": "ids"}, 10, 1000, 2000, 250),
    ("Bernoulli OGI(1), 10^6 steps", OGI, 10, 10**6, 200, 1.5),
    ("Gaussian OGI(1), 10^6 steps", OGI, 10, 10**6, 200, 1.5),
    ("Bernoulli OGI(1), 1,000 arms", OGI, 1000, 10**5, 200, None),
    ("Gaussian OGI(1), 1,000 arms", OGI, 1000, 10**5, 200, None),
    ("Bernoulli user's optimist", {"name": optimist}, 10, 1000, 20_000, None),
    ("Gaussian user's optimist", {"name": optimist}, 10, 1000, 20_000, None),
]
_SHAPES, _STATES = np.random.default_rng(0).uniform(1, 1000, (2, 10**6)), np.tril_indices(101)
INDICES = [  # The row, its call, and the target in seconds.
    ("Bernoulli Gittins index, 0.99", partial(ogi.bernoulli_index, 1, 1, 0.99, math.inf), 0.02),
    ("Bernoulli Gittins index, 0.999", partial(ogi.bernoulli_index, 1, 1, 0.999, math.inf), 1),
    ("Gaussian Gittins index, 0.99", partial(ogi.gaussian_index, 0, 1, 0.99, math.inf), 0.02),
    ("Gaussian Gittins index, 0.999", partial(ogi.gaussian_index, 0, 1, 0.999, math.inf), 1),
    ("Gaussian Gittins index, sd 0.1, 0.99", partial(ogi.gaussian_index, 0, 0.1, 0.99, math.inf), 0.02),
    ("Gaussian Gittins index, sd 0.1, 0.999", partial(ogi.gaussian_index, 0, 0.1, 0.999, math.inf), 1),
    (
        "Bernoulli Gittins table, 100 pulls",
        partial(ogi.bernoulli_index, 1 + _STATES[1], 1 + _STATES[0] - _STATES[1], 0.99, math.inf),
        5,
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


def _draw_rewards(arms, stream, count):
    start_stream(stream, 0, 0, 0, REWARDS)
    total = 0.0
    for _ in range(count):
        total += arms.draw_reward(stream, 0, 0.5)
    return total


def floor_nanoseconds(setting):
    return seconds(lambda: call(_draw_rewards, priors(setting), records(1, STREAM)[0], 10**7)) * 100


def plain_nanoseconds(setting, policy):
    """On fewer runs, and for the slowest on fewer steps."""
    parameters = {key: value for key, value in policy.items() if key != "name"}
    runs, steps = (1, 200) if policy["name"] == "ids" else (20, 1000) if not parameters else (10, 300)
    means = np.random.default_rng(0).random((runs, setting.arms))
    plain = partial(getattr(policies, policy["name"]), **parameters)
    return (
        seconds(lambda: loop.play(setting.model_copy(update={"horizon": steps}), plain, means), 1)
        / (runs * steps)
        * 1e9
    )


def pull_row(name, policy, arms, horizon, runs, target):
    family = name.split()[0].lower()
    spec = {"family": family, "arms": arms, "horizon": horizon, "runs": runs, "checkpoints": 1, "policies": [policy]}
    setting = read_study(spec).experiments[0].setting
    ogi.simulate(spec, runs=1, jobs=1)
    before = draw_nanoseconds()
    cost = seconds(lambda: ogi.simulate(spec, jobs=1)) / (runs * horizon) * 1e9
    draw = min(before, draw_nanoseconds())
    plain = round(plain_nanoseconds(setting, policy)) if horizon == 1000 and target else None
    verdict = "" if target is None else "met" if cost / draw <= target else "MISSED"
    measured = {"pull": name, "ns": cost, "draws": cost / draw, "target": target and float(target), "verdict": verdict}
    return measured | {"plain NumPy, ns": plain, "floor, ns": floor_nanoseconds(setting), "draw, ns": draw}


def index_row(name, work, target):
    taken = seconds(work)
    return {"index": name, "seconds": taken, "target": float(target), "verdict": "met" if taken <= target else "MISSED"}


if __name__ == "__main__":
    styles = {"ns": ",.1f", "draws": ".2f", "floor, ns": ".1f", "draw, ns": ".1f", "seconds": ".4f"}
    for measure, rows in ((pull_row, PULLS), (index_row, INDICES)):
        if chosen := [row for row in rows if not sys.argv[1:] or any(word in row[0] for word in sys.argv[1:])]:
            show(Table([measure(*row) for row in chosen], styles=styles), Format.table)
            print()
