"""`python -m tests.benchmarks.service [RUNS]` measures the figures of docs/bandit.md."""

import sys
import tempfile
import warnings
from collections import defaultdict, deque
from pathlib import Path

import numpy as np

import ogi
from tests.support import saved_by_page

RATES = [0.02, 0.021, 0.022, 0.03]
STEPS = 40_000
RECIPE = {"name": "ogi", "lookahead": "inf"}
POLICIES = {"thompson": "thompson", "ogi": "ogi", "ogi, lookahead inf": RECIPE}


def mean_and_error(values):
    return f"{np.mean(values):.1f} ± {np.std(values, ddof=1) / len(values) ** 0.5:.1f}"


def regret_of(on_request, on_conversion, run, mean_delay):
    """Serve requests whose conversions come after exponential delays."""
    rng = np.random.default_rng(run)
    draws = rng.random(STEPS).tolist()
    delays = rng.exponential(mean_delay, STEPS).astype(int).tolist()
    due = defaultdict(list)
    earned = 0.0
    for step in range(STEPS):
        arm = on_request(step)
        earned += RATES[arm]
        if draws[step] < RATES[arm]:
            due[step + delays[step]].append(arm)
        for converted in due.pop(step, ()):
            on_conversion(step, converted)
    return STEPS * max(RATES) - earned


def play_recipe(bandit, run, mean_delay):
    def on_request(step):
        arm = bandit.choose()
        bandit.update(arm, 0)
        return arm

    return regret_of(on_request, lambda step, arm: bandit.update(arm, 1, pulls=0), run, mean_delay)


def burst_on_a_bad_new_arm(bandit):
    bandit.add_arm("bad")
    count = 0
    for _ in range(5000):
        arm = bandit.choose()
        bandit.update(arm, 0)
        count += arm == "bad"
    return count


def play_workers(shared_bandit, run, folder):
    """Four workers take requests in turn, and a conversion goes to whichever is next."""
    workers = [shared_bandit(Path(folder, f"{run}.db"), list("0123")) for _ in range(4)]
    return regret_of(
        lambda step: int(workers[step % 4].on_request()),
        lambda step, arm: workers[step % 4].on_conversion(str(arm)),
        run,
        mean_delay=50,
    )


def warns(bandit, reward_of, steps, delay=0):
    waiting = deque()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for _ in range(steps):
            waiting.append(bandit.choose())
            if len(waiting) > delay:
                arm = waiting.popleft()
                reward = reward_of(arm)
                if reward is not None:
                    bandit.update(arm, reward)
    return bool(caught)


def cases_of(run):
    """The family, the rewards, the steps and the delay of each case."""
    rng = np.random.default_rng(run)
    rates, means, counts = rng.random(4), rng.normal(size=4), rng.exponential(size=4)
    return {
        "right: Bernoulli": ("bernoulli", lambda arm: rng.random() < rates[arm], 3000, 0),
        "right: late by 600": ("bernoulli", lambda arm: rng.random() < rates[arm], 3000, 600),
        "right: Gaussian": ("gaussian", lambda arm: rng.normal(means[arm]), 3000, 0),
        "right: Poisson": ("poisson", lambda arm: rng.poisson(counts[arm]), 3000, 0),
        "latency": ("gaussian", lambda arm: -rng.lognormal(6.6, 0.5), 1000, 0),
        "revenue": (
            "gaussian",
            lambda arm: (rng.random() < RATES[arm]) * rng.lognormal(3.8, 0.8),
            1000,
            0,
        ),
        "late zeros": ("bernoulli", lambda arm: rng.random() < RATES[arm] or None, 1000, 50),
    }


def print_warning_rates(runs):
    fired = defaultdict(list)
    for run in range(runs):
        for name, (family, *case) in cases_of(run).items():
            fired[name].append(warns(ogi.Bandit(4, family=family, seed=run), *case))
    for name, flags in fired.items():
        print(f"{name}: warned in {sum(flags):,} of {runs:,} runs")


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 200
    for name, policy in POLICIES.items():
        for mean_delay in (50, 2000):
            bandits = [ogi.Bandit(4, policy, seed=run) for run in range(runs)]
            regrets = [play_recipe(bandit, run, mean_delay) for run, bandit in enumerate(bandits)]
            bursts = [burst_on_a_bad_new_arm(bandit) for bandit in bandits[:50]]
            burst = f"a new arm gets {np.mean(bursts):.0f} of a burst, and at most {max(bursts)}"
            print(
                f"{name}, delay {mean_delay}: regret {mean_and_error(regrets)}; {burst}", flush=True
            )
    recipe = {}
    exec(saved_by_page("bandit.md", "shared_bandit.py"), recipe)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        regrets = [play_workers(recipe["SharedBandit"], run, folder) for run in range(runs)]
    print(f"four workers: regret {mean_and_error(regrets)}", flush=True)
    print_warning_rates(5 * runs)
