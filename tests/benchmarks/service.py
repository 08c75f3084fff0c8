"""`python -m tests.benchmarks.service [RUNS]` measures the figures of docs/bandit.md."""

import sys
from collections import defaultdict, deque

import numpy as np
from joblib import Parallel, delayed

import ogi
from tests.benchmarks.scaled import latency, revenue

STEPS = 20_000
RATES = [[0.02, 0.021, 0.022, 0.03], [0.45, 0.48, 0.5, 0.55], [0.9, 0.93, 0.95]]
NEVER = STEPS
DELAYS = {  # Of a failure's report, and of a success's.
    "prompt": (0, 0),
    "only successes": (NEVER, 0),
    "only successes, 300 late": (NEVER, 300),
    "failures 2,000 late": (2000, 0),
    "all 50 late": (50, 50),
    "all 2,000 late": (2000, 2000),
}


def counts(rng, arms, horizon):
    means = np.array([40, 41, 42, 44])
    return means, rng.poisson(means, (horizon, arms))


WORLDS = [(latency, "gaussian", 5000), (revenue, "gaussian", 20_000), (counts, "poisson", 3000)]


def regret_of_reports(run, rates, delays, steps=STEPS):
    bandit = ogi.Bandit(len(rates), seed=run)
    due = defaultdict(list)
    earned = 0.0
    for step, draw in enumerate(np.random.default_rng(run).random(steps).tolist()):
        arm = bandit.choose()
        earned += rates[arm]
        success = draw < rates[arm]
        due[step + delays[success]].append((arm, success))
        for report in due.pop(step, ()):
            bandit.update(*report)
    return steps * max(rates) - earned


def regret_of_amounts(run, world, family, steps, pending, policy="ogi_scaled"):
    means, rewards = world(np.random.default_rng(run), 4, steps)
    bandit = ogi.Bandit(4, policy, family, seed=run)
    waiting = deque()
    pulls = [0] * 4
    for paid in rewards.tolist():
        arm = bandit.choose()
        pulls[arm] += 1
        waiting.append((arm, paid[arm]))
        if len(waiting) > pending:
            bandit.update(*waiting.popleft())
    return (means.max() - means) @ pulls


def is_falsely_sure(run, family, pulls_per_report):
    rng = np.random.default_rng(run)
    size = 2, 400
    rewards = {
        None: rng.random(size) < 0.1,
        "gaussian": rng.normal(900, 300, size),
        "poisson": rng.poisson(40, size),
    }[family]
    bandit = ogi.Bandit(2, family=family, seed=run)
    for totals in rewards.reshape(2, -1, pulls_per_report).sum(axis=2).T.tolist():
        for arm, total in enumerate(totals):
            bandit.update(arm, total, pulls=pulls_per_report if pulls_per_report > 1 else None)
    return bandit.summary().p_best.max() > 0.99


def with_new_arm(run, ratio, policy="ogi_scaled", rates=(0.018, 0.02, 0.022), delay=2000):
    """Add an arm, at `ratio` times the best rate, to a bandit that has served 20,000 requests.

    Return its share of the next 2,000, and whether it has the highest mean after 20,000.
    """
    bandit = ogi.Bandit(len(rates), policy, seed=run)
    rates = [*rates, ratio * max(rates)]
    waiting = deque()
    chosen = []
    for step, draw in enumerate(np.random.default_rng(run).random(2 * STEPS).tolist()):
        if step == STEPS:
            bandit.add_arm(len(rates) - 1)
        chosen.append(bandit.choose())
        waiting.append((chosen[-1], draw < rates[chosen[-1]]))
        if len(waiting) > delay:
            bandit.update(*waiting.popleft())
    share = chosen[STEPS : STEPS + 2000].count(len(rates) - 1) / 2000
    return share, bandit.summary()["mean"].argmax() == len(rates) - 1


def regret_of_forgetting(run, forgetting):
    """Two arms at 2% and 3% change places every 25,000 requests."""
    bandit = ogi.Bandit(2, seed=run, forgetting=forgetting)
    worse_pulls = 0
    for step, draw in enumerate(np.random.default_rng(run).random(100_000).tolist()):
        arm = bandit.choose()
        is_worse = arm == step // 25_000 % 2
        worse_pulls += is_worse
        bandit.update(arm, draw < (0.02 if is_worse else 0.03))
    return 0.01 * worse_pulls


def mean_of(function, runs, *arguments):
    values = Parallel(-1)(delayed(function)(run, *arguments) for run in range(runs))
    return f"{np.mean(values):,.4g} ± {np.std(values, ddof=1) / runs**0.5:.2g}"


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 400
    for family in (None, "gaussian", "poisson"):
        shares = [mean_of(is_falsely_sure, runs, family, size) for size in (1, 20, 100)]
        print(f"{family}: falsely sure on reports of 1, 20 and 100 pulls:", *shares, flush=True)
    for world in WORLDS:
        for pending in (0, 10):
            both = [
                mean_of(regret_of_amounts, runs, *world, pending, policy)
                for policy in ("ogi_scaled", "thompson")
            ]
            print(
                f"{world[0].__name__}, {pending} pending: {both[0]}, Thompson {both[1]}", flush=True
            )
    for name, delays in DELAYS.items():
        cells = [mean_of(regret_of_reports, runs, rates, delays) for rates in RATES]
        print(name, *cells, sep=" | ", flush=True)
    for ratio in (0.5, 1, 2):
        found = Parallel(-1)(delayed(with_new_arm)(run, ratio) for run in range(runs))
        shares, leads = np.transpose(found)
        words = (
            f"takes {shares.mean():.0%}, at most {shares.max():.0%}; leads in {leads.mean():.1%}"
        )
        print(f"a new arm {ratio} times as good {words}", flush=True)
    for forgetting in (0, 0.00005, 0.0002, 0.001, 0.01):
        print(f"forgetting {forgetting}: {mean_of(regret_of_forgetting, runs // 4, forgetting)}")
