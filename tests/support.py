import ctypes
import json
import math
import re
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import yaml

from ogi.core.compiler.jit import call
from ogi.core.engine.loop import play_runs
from ogi.core.posteriors import Totals
from ogi.experiments.runner.tasks import Task
from ogi.experiments.spec.study import read_study

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
BLOCK = re.compile(r"(?:Save this as `(.+?)`:\n\n)?```(\w+)\n(.*?)```", re.DOTALL)
OGI = [sys.executable, "-m", "ogi"]
IS_WINE = sys.platform == "win32" and hasattr(ctypes.CDLL("ntdll"), "wine_get_version")


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def records(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    def refused(self, *phrases):
        return self.status == 2 and all(phrase in self.err for phrase in phrases)


def spec(**changes):
    """A small experiment. A change to None removes the key."""
    small = {
        "name": "small",
        "family": "bernoulli",
        "arms": 3,
        "horizon": 50,
        "runs": 40,
        "policies": ["ogi", "thompson"],
    }
    return {key: value for key, value in (small | changes).items() if value is not None}


def write_spec(folder=Path(), **changes):
    path = Path(folder) / "spec.yaml"
    path.write_text(yaml.safe_dump(spec(**changes), sort_keys=False))
    return path


def experiment(**changes):
    return read_study(spec(**changes)).experiments[0]


def played(one, runs, policy=None):
    """The outcome of an experiment's first series, or of a compiled policy in its place."""
    task = replace(
        Task.whole(one, one.series[0]), runs=runs if isinstance(runs, range) else range(runs)
    )
    return play_runs(task.simulation, policy, task.runs)[0] if policy else task.play()[0]


def problem_of(one):
    return one.series[0].problem(one.setting)


def _fill_indices(formula, posteriors, t, out):
    for arm in range(len(out)):
        out[arm] = formula.index_of(posteriors, arm, t)


def indices_at(problem, formula, totals, t):
    posteriors, _ = problem.model._replace(totals=Totals(*totals)).posteriors()
    out = np.empty(problem.arms)
    call(_fill_indices, formula, posteriors, t, out)
    return out


def reference(name):
    return list(pd.read_csv(DATA / name).itertuples(index=False))


def tables(folder):
    return [pd.read_parquet(Path(folder) / table) for table in ("regret", "arms")]


def same_tables(one, other):
    return all(
        len(left) and left.equals(right)
        for left, right in zip(tables(one), tables(other), strict=True)
    )


def agrees(row, mean, se=0.0):
    """Within 3.5 combined standard errors."""
    return abs(row["mean"] - mean) < 3.5 * math.hypot(row["se"], se)


def run_ogi(*arguments, **options):
    done = subprocess.run(
        [*OGI, *map(str, arguments)], capture_output=True, text=True, timeout=200, **options
    )
    return Outcome(done.returncode, done.stdout, done.stderr)


def wait_until(condition, seconds=45):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


def play(bandit, steps, seed=0):
    rng = np.random.default_rng(seed)
    arms = []
    for _ in range(steps):
        arms.append(bandit.choose())
        bandit.update(arms[-1], rng.random() < 0.4)
    return arms


def page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def saved_by_page(name, file):
    """The text that a page of the manual asks its reader to save as this file."""
    return next(text for saved, _, text in BLOCK.findall(page(name)) if saved == file)
